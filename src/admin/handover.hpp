#pragma once

#include <string>

#include "admin/server.hpp"

namespace pgsandbox {

/// In a copy of a template, makes `heir` all that `builder` was: owner, grantee, and subject of policies and of
/// default privileges. REASSIGN OWNED alone does only the first. Doing it twice changes nothing.
task<> hand_over(pg::connection& copy, const server& target, std::string builder, std::string heir);

/// From 15 on, the public schema follows the database's owner. Before, only a superuser can give it away.
inline bool must_give_public_schema(const server& target) {
  return target.host_owns_public_schema || (target.major < 15 && target.superuser);
}

task<> give_public_schema(pg::connection& inside, const server& target, std::string role);

/// Or else a dump would grant it to the role by name, and could not be loaded into another sandbox.
task<> record_public_schema_as_given(pg::connection& inside, const server& target, std::string role);

}  // namespace pgsandbox
