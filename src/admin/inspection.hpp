#pragma once

#include <string>

#include "admin/session.hpp"

// What a sandbox holds that `CREATE DATABASE ... TEMPLATE` and a hand-over would not carry into a copy.
namespace pgsandbox {

struct inspection {
  std::string obstacle;  ///< Why a copy would differ, in words. Empty if it would not.
  std::string digest;
  std::string role_columns;  ///< Where rows hold the role's name.
  bool has_unlogged_tables = false;
  bool has_unlogged_data = false;
};

enum class copy_role { same, different };

task<inspection> inspect_database(admin_session& admin, database_ref sandbox, copy_role role);

/// Whether a crash would take rows from a database that was filled in `generation`, or may have before it was
/// inspected.
task<bool> is_bound_to_generation(admin_session& admin, const inspection& found, std::string generation);

/// Why a copy under another role would differ in what lies outside its database, or nothing. The databases
/// in `ignored` do not count.
task<std::string> inspect_shared_catalogs(admin_session& admin, database_ref sandbox, bool may_create_databases,
                                          std::vector<std::string> ignored = {});

/// The rows of each materialized view, as a hash.
task<string_map> hash_materialized_views(pg::connection& database);

}  // namespace pgsandbox
