#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pg/connection.hpp"

// What is read from the catalog. The digest, the description and the diff are all put together from these.
namespace pgsandbox::catalog {

/// One branch of the query, as SQL. Several may speak of one object, and then their definitions are joined in order.
struct source {
  std::string from;
  std::string_view object;  ///< Its OID, and its column's number or 0.

  /// The values of the row that goes into the digest. Released digests depend on every byte of it.
  std::string line;

  /// Its kind, its name and its table's name. The first source to give them names the object.
  std::string_view identity = "NULL, NULL, NULL";
  std::string definition;

  std::string compared;  ///< What a diff compares, if not all of the line.
};

/// The WITH items that the sources read.
pg::fragment user_objects();

/// An expression of text, less what differs between two databases with one schema.
pg::fragment normalised(const pg::fragment& text, const std::string& role, const std::string& former_role);

std::vector<source> relation_sources(int major);
std::vector<source> routine_and_type_sources();

/// Begins a transaction that the caller must end, and returns the sources that have anything to say in it.
task<std::vector<source>> begin_reading(pg::connection& database);

}  // namespace pgsandbox::catalog
