#include "sandbox/shared/server.hpp"

#include "cluster/postgres.hpp"
#include "config/profile_choice.hpp"
#include "config/profile_rules.hpp"
#include "registry/locks.hpp"
#include "registry/schema.hpp"

namespace pgsandbox::shared {

using namespace std::chrono_literals;

void server::point_at(const cluster::state& current) {
  address = cluster->admin_address(current.port);
  port = current.port;
  epoch = current.epoch;
}

task<> server::locate() {
  if (rules.managed()) {
    cluster.emplace(context_, rules.postgres_version.value());
    auto current = cluster->presumed_state();
    if (!current || current->programs_have_changed()) current = co_await cluster->ensure_running();
    point_at(*current);
    data_folder = cluster->folder() / "data";
    client_programs = cluster->client_programs();
    run_locks.emplace(cluster->folder() / "runs.lock");
    cluster->trim_log();
  } else {
    address = checked_admin_address(rules, context_.settings->environment);
    tls = address.tls_checks();
  }
  // With the admin's password as the key, every machine that shares a server can open any of its sandboxes.
  password_key = secret{address.get("password")};
  if (password_key.reveal().empty()) password_key = co_await cluster::home_secret(*context_.settings);
}

bool server::is_held_by_live_run(const registry::record& object) const {
  return run_locks && run_locks->is_held(registry::use_lock(object.sandbox_id.value_or(object.id)));
}

task<pg::connection> server::open_registry() {
  const auto deadline = os::deadline_after(10s);
  bool may_start = cluster.has_value();
  bool may_create = true;
  for (;;) {
    std::optional<pg::error> refusal;
    try {
      co_return co_await pg::connection::open(address.with("dbname", registry_name(address.get("user"))));
    } catch (const pg::error& problem) {
      if (!problem.is_connection_failure() || problem.is(pg::sqlstate::too_many_connections)) throw;
      refusal = problem;
    }
    if (refusal->is(pg::sqlstate::cannot_connect_now)) {
      if (!cluster && clock::now() > deadline) throw pg::error{*refusal};
      co_await os::sleep(20ms);
    } else if (refusal->has_state() && !refusal->is(pg::sqlstate::shut_down) && std::exchange(may_create, false)) {
      co_await create_registry();
    } else if (std::exchange(may_start, false)) {
      point_at(co_await cluster->ensure_running());
    } else {
      throw pg::error{*refusal};
    }
  }
}

task<> server::create_registry() {
  auto session = co_await pg::connection::open(address);
  const auto backend = co_await session.query(pg::raw("SELECT pg_catalog.pg_backend_pid()"));
  check(session, backend.at(0).number(0));
  co_await registry::create_database(session, registry_name(address.get("user")));
}

task<> server::prepare_registry(pg::connection& session) {
  auto first_use = pg::sql("REVOKE ALL ON DATABASE {} FROM PUBLIC;", pg::name(registry_name(address.get("user"))));
  if (is_ours()) {
    // Sessions get their own errors, and would otherwise fill the log with them.
    first_use += pg::sql(
        "ALTER ROLE ALL SET log_min_messages = panic; ALTER ROLE postgres SET pg_stat_statements.track = none; {}",
        cluster::grants_to_every_role(session.server_major()));
  }
  for (bool waited = false;; waited = true) {
    const bool prepared = co_await registry::prepare_tables(session, first_use);
    if (prepared) co_return;
    if (!waited) context_.inform("waiting: a run of an older pgsandbox is using this server's registry");
    co_await os::sleep(100ms);
  }
}

void server::check(const pg::connection& session, std::int64_t real_backend) const {
  if (real_backend != session.backend_pid()) {
    throw failure{
        errc::invalid_config,
        fmt::format("the admin URL of profile \"{}\" leads to a connection pooler such as PgBouncer, or to a proxy",
                    rules.name),
        "use the server's direct address: pgsandbox needs sessions of its own for locks and DROP DATABASE. "
        "Neon has a proxy at every address, and cannot be used"};
  }
  const int found = session.server_major();
  if (found < oldest_major || found != rules.postgres_version.value_or(found)) {
    throw failure{errc::version_mismatch,
                  fmt::format("the server of profile \"{}\" is PostgreSQL {}, not {}", rules.name, found,
                              rules.postgres_version ? std::to_string(*rules.postgres_version) : "13 or later"),
                  "correct the version, or choose another profile"};
  }
}

task<pg::connection> server::connect(pg::fragment first_statements) {
  auto session = co_await open_registry();
  major = session.server_major();
  // Asking costs a new session a third of a millisecond.
  const auto is_hosted = is_ours() ? pg::raw("false") : pg::raw(R"(
      EXISTS (SELECT FROM pg_namespace WHERE nspname = 'public' AND nspowner >= 16384 AND pg_has_role(nspowner, 'USAGE')))");
  // All in one round trip, which gives no row if the registry needs any work.
  const auto handshake = pg::sql(R"({} {}
      SELECT pg_backend_pid(), current_setting('is_superuser'), current_setting('fsync'), current_user, id, {}
      FROM pgsandbox.format, pgsandbox.generation WHERE version = {})",
                                 session_settings(major), first_statements, is_hosted, registry::format_version);
  pg::rows answer;
  try {
    answer = co_await session.query(handshake);
  } catch (const pg::error& problem) {
    if (!problem.is(pg::sqlstate::no_such_table)) throw;
  }
  if (answer.empty()) {
    co_await prepare_registry(session);
    answer = co_await session.query(handshake);
  }
  const auto& facts = answer.at(0);
  check(session, facts.number(0));
  superuser = facts.text(1) == "on";
  fsync = facts.text(2) == "on";
  admin_role = facts.text(3);
  generation = facts.text(4);
  host_owns_public_schema = facts.flag(5);
  if (!is_ours()) {
    // Most drivers know no `hostaddr`, and would look the name up.
    host = address.get("hostaddr").empty() || tls.contains("hostaddr") ? session.host() : address.get("hostaddr");
    port = session.port();
  }
  co_return session;
}

}  // namespace pgsandbox::shared
