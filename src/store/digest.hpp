#pragma once

#include <string>

#include "pg/connection.hpp"

namespace pgsandbox::store {

/// A hash of all that a migration can define in this database. Rows, OIDs and the name of `role` play no part.
task<std::string> schema_digest(pg::connection& database, std::string role);

}  // namespace pgsandbox::store
