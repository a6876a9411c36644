#include "pg/error.hpp"

#include <utility>

namespace pgsandbox::pg {
namespace {

std::string hint_for(std::string_view state, std::string otherwise) {
  if (state == sqlstate::disk_full) return "free some disk space; `pgsandbox cleanup-expired` may help";
  if (state == sqlstate::too_many_connections) return "run fewer at once, or raise the server's max_connections";
  if (state == sqlstate::insufficient_privilege)
    return "the admin needs CREATEDB and CREATEROLE; `pgsandbox doctor` checks";
  if (state == "XX001" || state == "XX002" || state == "58P01") {
    return "the server's files are damaged; for a managed cluster, `pgsandbox local reset` starts afresh";
  }
  return otherwise;
}

}  // namespace

error error::from_connecting(std::string state, const std::string& message) {
  if (state.starts_with("28") || state == sqlstate::insufficient_privilege ||
      message.find("fe_sendauth") != std::string::npos) {
    return {errc::postgres_auth_failed, std::move(state), "PostgreSQL refused the admin's login: " + message,
            "check the user and the password in the admin URL, and the server's pg_hba.conf"};
  }
  auto hint = hint_for(state, "check that the server is up, and the admin URL's host, port and database");
  return {errc::postgres_connection_failed, std::move(state), "could not connect to PostgreSQL: " + message,
          std::move(hint)};
}

error error::from_query(std::string state, const std::string& message, bool connection_lost) {
  if (connection_lost) {
    return {errc::postgres_connection_failed, std::move(state), "lost the connection to PostgreSQL: " + message,
            "check that the server is up, and try again"};
  }
  auto hint = hint_for(state, "`pgsandbox doctor` checks the usual causes");
  return {errc::lifecycle_failed, std::move(state), "PostgreSQL said: " + message, std::move(hint)};
}

error error::explained(std::string_view reason, std::string hint) const {
  return {cause().code, state_, cause().message + "; " + std::string{reason}, std::move(hint)};
}

}  // namespace pgsandbox::pg
