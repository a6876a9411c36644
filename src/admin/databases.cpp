#include "admin/databases.hpp"

namespace pgsandbox {

using namespace std::chrono_literals;

task<> create_database(admin_session& admin, std::string name, std::string owner, std::string source) {
  const auto& target = admin.server();
  auto statement = pg::sql("CREATE DATABASE {} TEMPLATE {} ALLOW_CONNECTIONS false", pg::name(name), pg::name(source));
  if (!owner.empty()) statement += pg::sql(" OWNER {}", pg::name(owner));
  // Copying files takes two checkpoints, which are cheap only without fsync. Images need it.
  if (target.major >= 15 && (!target.fsync || target.is_ours())) statement += pg::raw(" STRATEGY file_copy");
  co_await admin.query(statement);
}

pg::fragment open_database(const std::string& name) {
  return pg::sql("REVOKE ALL ON DATABASE {0} FROM PUBLIC; ALTER DATABASE {0} ALLOW_CONNECTIONS true;", pg::name(name));
}

pg::fragment end_sessions(const server& target, const pg::fragment& condition) {
  const auto ours_to_end =
      target.superuser
          ? pg::raw("true")
          : pg::raw("usesysid IN (SELECT oid FROM pg_roles WHERE NOT rolsuper AND pg_has_role(oid, 'USAGE'))");
  return pg::sql("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_get_activity(NULL) WHERE {} AND {};", condition,
                 ours_to_end);
}

pg::fragment is_in_database(const std::string& database) {
  return pg::sql("datid = (SELECT oid FROM pg_database WHERE datname = {})", database);
}

task<> end_sessions_and_wait(admin_session& admin, pg::fragment condition) {
  for (seconds pause = 200us;; pause = std::min<seconds>(pause * 1.5, 20ms)) {
    const auto rows = co_await admin.query(end_sessions(admin.server(), condition));
    if (rows.at(0).number(0) == 0) co_return;
    co_await os::sleep(pause);
  }
}

task<removal> drop_database(admin_session& admin, std::string database) {
  const auto name = pg::name(database);
  // Anyone else would fail on autovacuum with FORCE, so tries without it first.
  bool force = admin.server().superuser;
  bool was_template = false;
  for (;;) {
    const auto drop = pg::sql("DROP DATABASE {} {}", name, force ? pg::raw("WITH (FORCE)") : pg::raw(""));
    const auto problem = co_await admin.try_query(drop);
    if (!problem) {
      ++admin.databases_dropped;
      co_return removal::dropped;
    }
    if (problem->is(pg::sqlstate::no_such_database)) co_return removal::already_absent;
    if (problem->is(pg::sqlstate::wrong_object_type) && !std::exchange(was_template, true)) {
      co_await admin.query(pg::sql("ALTER DATABASE {} IS_TEMPLATE false", name));
    } else if (!problem->is(pg::sqlstate::object_in_use) || std::exchange(force, true)) {
      throw pg::error{*problem};
    }
  }
}

task<std::int64_t> size_of_database(admin_session& admin, std::string database) {
  const auto size = co_await admin.query(pg::sql("SELECT pg_database_size({}::name)", database));
  co_return size.at(0).number(0);
}

task<std::vector<std::string>> databases_owned_by(admin_session& admin, std::string role) {
  co_return pg::first_column(co_await admin.query(
      pg::sql("SELECT datname FROM pg_database WHERE datdba = to_regrole(quote_ident({}))", role)));
}

}  // namespace pgsandbox
