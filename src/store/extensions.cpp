#include "store/extensions.hpp"

namespace pgsandbox::store {
namespace {

std::string install_hint(const server& target, const std::string& name) {
  if (!target.managed()) return "install it on that server; `pgsandbox list-extensions` shows what it has";
  if (name == "vector" && target.major < 18) {
    return fmt::format("use --postgres-version 18, which we install with pgvector, or install postgresql-{}-pgvector",
                       target.major);
  }
  return fmt::format("install it for PostgreSQL {}; `pgsandbox list-extensions` shows what is there", target.major);
}

}  // namespace

task<string_map> available_extensions(admin& registry) {
  const auto rows = co_await registry.query(pg::raw("SELECT name, default_version FROM pg_available_extensions()"));
  string_map versions;
  for (const auto& row : rows) versions[row.text(0)] = row.text(1);
  co_return versions;
}

task<string_map> extension_versions(admin& registry, std::vector<std::string> names) {
  string_map versions;
  if (names.empty()) co_return versions;
  const auto available = co_await available_extensions(registry);
  for (const auto& name : names) {
    if (!available.contains(name)) {
      throw failure{errc::invalid_extensions,
                    fmt::format("extension \"{}\" is not installed for PostgreSQL {}", name, registry.server().major),
                    install_hint(registry.server(), name)};
    }
    versions[name] = available.at(name);
  }
  co_return versions;
}

task<> install_extensions(pg::connection& sandbox, std::string role, std::vector<std::string> names) {
  for (const auto& name : names) {
    const auto statements = pg::sql(R"({} {}
        SET LOCAL search_path = public;
        DO $$
        DECLARE command text := format('CREATE EXTENSION IF NOT EXISTS %I CASCADE', current_setting('pgsandbox.name'));
        BEGIN
          BEGIN
            PERFORM set_config('role', current_setting('pgsandbox.role'), true);
            EXECUTE command;
          EXCEPTION WHEN insufficient_privilege THEN
            EXECUTE command;  -- Leaving the inner block has made us the admin again.
          END;
          -- It installs without being preloaded, and then does not work.
          IF current_setting('pgsandbox.name') = 'pg_stat_statements' THEN PERFORM pg_stat_statements(false); END IF;
        END $$)",
                                    pg::bind("role", role), pg::bind("name", name));
    try {
      co_await sandbox.query(statements);
    } catch (const pg::error& problem) {
      if (problem.is_connection_failure() || problem.is_shortage()) throw;
      throw failure{errc::extension_setup_required,
                    fmt::format("extension \"{}\" could not be installed. {}", name, problem.what()),
                    "it may need a superuser as the admin, or a place in the server's shared_preload_libraries"};
    }
  }
}

task<std::vector<std::string>> privileged_extensions(pg::connection& sandbox, std::string role) {
  const auto rows = co_await sandbox.query(pg::sql(
      "SELECT extname FROM pg_extension WHERE extname <> 'plpgsql' AND pg_get_userbyid(extowner) <> {} ORDER BY oid",
      role));
  co_return pg::first_column(rows);
}

}  // namespace pgsandbox::store
