#include "admin/session.hpp"

namespace pgsandbox {
namespace {

/// On a full disk a server crashes or refuses sessions without saying why, and cannot write its log either.
pg::error with_likely_cause(const pg::error& problem, const server& target) {
  constexpr std::uintmax_t wal_segment_bytes = std::uintmax_t{16} * 1024 * 1024;
  if (!target.is_ours() || !problem.is_connection_failure()) return problem;
  std::error_code unknown;
  if (std::filesystem::space(target.data_folder, unknown).available >= wal_segment_bytes) return problem;
  return problem.explained(fmt::format("the disk that holds {} is full", target.data_folder.string()),
                           "free some space there, or set another PGSANDBOX_HOME");
}

}  // namespace

pg::fragment session_settings(int major) {
  auto settings = pg::raw(R"(
      SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0;
      SET search_path = pg_catalog; SET default_transaction_read_only = off; SET jit = off;
      SET default_transaction_isolation = 'read committed';)");
  if (major >= 14) settings += pg::raw("SET idle_session_timeout = 0;");
  if (major >= 17) settings += pg::raw("SET transaction_timeout = 0;");
  return settings;
}

pg::fragment begin_generation() {
  return pg::raw(R"(
      CREATE UNLOGGED TABLE IF NOT EXISTS pgsandbox.generation (id uuid NOT NULL);
      INSERT INTO pgsandbox.generation SELECT gen_random_uuid() WHERE NOT EXISTS (TABLE pgsandbox.generation);)");
}

task<> admin_session::connect() {
  if (!connection_.is_open()) co_await query(pg::raw(""));
}

task<pg::rows> admin_session::query(pg::fragment statements) {
  while (busy_) co_await idle_.wait();
  busy_ = true;
  pg::rows result;
  std::exception_ptr thrown;
  try {
    result = co_await run_in_turn(std::move(statements));
  } catch (...) {
    thrown = std::current_exception();
  }
  busy_ = false;
  idle_.notify_all();
  if (thrown) std::rethrow_exception(thrown);
  co_return result;
}

task<pg::rows> admin_session::run_in_turn(pg::fragment statements) {
  try {
    if (!connection_.is_open()) {
      if (pins_ > 0) throw pg::error::from_query("", "it closed between two statements", /*connection_lost=*/true);
      pg::fragment locks;
      for (const auto key : shared_locks_) locks += pg::sql("SELECT pg_advisory_lock_shared({});", key);
      connection_ = co_await server_.connect(std::move(locks));
    }
    if (statements.text.empty()) co_return pg::rows();
    co_return co_await connection_.query(std::move(statements));
  } catch (const pg::error& problem) {
    throw with_likely_cause(problem, server_);
  }
}

task<std::optional<pg::error>> admin_session::try_query(pg::fragment statements) {
  try {
    co_await query(std::move(statements));
  } catch (const pg::error& problem) {
    if (problem.is_connection_failure()) throw;
    co_return problem;
  }
  co_return std::nullopt;
}

task<> admin_session::lock_shared(std::int64_t key) {
  co_await query(pg::sql("SELECT pg_advisory_lock_shared({})", key));
  shared_locks_.insert(key);
}

task<> admin_session::unlock_shared(std::int64_t key) {
  if (shared_locks_.erase(key) > 0 && connection_.is_open()) {
    co_await query(pg::sql("SELECT pg_advisory_unlock_shared({})", key));
  }
}

task<pg::connection> admin_session::visit(std::string database) const {
  auto session = co_await pg::connection::open(server_.address.with("dbname", std::move(database)));
  co_await session.query(pg::sql("SET role = none; {}", session_settings(session.server_major())));
  co_return session;
}

}  // namespace pgsandbox
