#pragma once

#include <string>
#include <vector>

#include "admin/session.hpp"

namespace pgsandbox {

/// Nobody can connect to it yet. With no `owner`, it is the admin's.
task<> create_database(admin_session& admin, std::string name, std::string owner, std::string source);

/// Lets in its owner and the admin alone.
pg::fragment open_database(const std::string& name);

/// Signals the sessions that match and that we may end, and counts them.
pg::fragment end_sessions(const server& target, const pg::fragment& condition);
pg::fragment is_in_database(const std::string& database);

/// The same, and waits until they are gone. DROP DATABASE would wait for them itself, but in steps of 100 ms.
task<> end_sessions_and_wait(admin_session& admin, pg::fragment condition);

inline task<> empty_database(admin_session& admin, const std::string& database) {
  return end_sessions_and_wait(admin, is_in_database(database));
}

enum class removal { dropped, already_absent };

task<removal> drop_database(admin_session& admin, std::string database);

task<std::int64_t> size_of_database(admin_session& admin, std::string database);

task<std::vector<std::string>> databases_owned_by(admin_session& admin, std::string role);

}  // namespace pgsandbox
