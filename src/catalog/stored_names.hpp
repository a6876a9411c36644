#pragma once

#include <string>

#include "pg/connection.hpp"

// Set-up can store its role's or its database's name as data, and a copy has other names. A whole value that is the
// role's name can be rewritten; nothing else can.
namespace pgsandbox::catalog {

struct stored_names {
  std::string role_columns;  ///< JSON: the tables and columns to rewrite. Empty if there are none.
  std::string obstacle;      ///< Where a name is that cannot be rewritten, in words. Empty if nowhere.
};

/// Reads every row that could hold text. It changes nothing, and disconnects nobody. `role` may be empty.
task<stored_names> find_stored_names(pg::connection& inside, std::string database, std::string role);

/// The "$user" in search_path finds such a schema, so it follows the role's name.
task<bool> has_schema_named(pg::connection& inside, std::string role);

/// With triggers and rules off. Doing it twice changes nothing.
task<> rewrite_role_name(pg::connection& copy, std::string role_columns, std::string old_role, std::string new_role);

}  // namespace pgsandbox::catalog
