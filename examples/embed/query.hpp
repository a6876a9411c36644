#pragma once

#include <libpq-fe.h>

#include <memory>
#include <pgsandbox/secret.hpp>
#include <stdexcept>
#include <string>

/// Stands for the code under test: runs SQL and returns the first value.
inline std::string query(const pgsandbox::secret& url, const char* sql) {
  const std::unique_ptr<PGconn, decltype(&PQfinish)> connection{PQconnectdb(url.reveal().c_str()), PQfinish};
  const std::unique_ptr<PGresult, decltype(&PQclear)> result{PQexec(connection.get(), sql), PQclear};
  if (PQntuples(result.get()) == 0) throw std::runtime_error{PQerrorMessage(connection.get())};
  return PQgetvalue(result.get(), 0, 0);
}
