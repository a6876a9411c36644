#include "ops/inspection/role_session.hpp"

#include "base/text.hpp"

namespace pgsandbox::ops {
namespace {

using namespace std::chrono_literals;

struct role_session {
  role_login login;
  pg::connection connection;
};

task<bool> try_login(role_session& session) {
  try {
    session.connection = co_await pg::connection::open(session.login.address);
  } catch (const pg::error&) {
    co_return false;
  }
  co_return true;
}

task<> log_in_or_explain(role_session& session) {
  try {
    session.connection = co_await pg::connection::open(session.login.address);
  } catch (const pg::error& problem) {
    const std::string_view message = problem.what();
    throw failure{problem.cause().code,
                  fmt::format("the sandbox's role could not log in{}", message.substr(message.find(':'))),
                  "check the server with `pgsandbox doctor`, or make another sandbox"};
  }
}

task<> renew_expired(sandbox& found) {
  co_await found.context().limit(found.begin_use());
  co_await found.retain();
}

task<role_session> open_session(context& context, sandbox_selector selector) {
  const auto wanted = selector.sandbox + selector.database_id + selector.database_name;
  const auto key = fmt::format("{}\n{}\n{}\n{}\n{}", selector.profile, selector.postgres_version, selector.sandbox,
                               selector.database_id, selector.database_name);
  role_session session;
  if (const auto known = context.logins->find(key); known && known->expires_at > std::chrono::system_clock::now()) {
    session.login = *known;
    const bool is_in = co_await context.limit(try_login(session));
    if (is_in) co_return session;
  }
  const auto look_up = [&](sandbox& found) -> task<> {
    const auto record = *found.record();
    session.login = {role_address(found), record.role, record.details.superuser, record.expires_at};
    // A private sandbox's name, or part of an id, may yet become ambiguous.
    if (wanted == record.id || (wanted == record.database && !record.details.private_server))
      context.logins->remember(key, session.login);
    const bool is_expired = record.expired && !record.in_use;
    if (!is_expired) {
      const bool is_in = co_await context.limit(try_login(session));
      if (is_in) co_return;
    }
    co_await context.limit(found.restore_login());  // The role can change its own password.
    if (is_expired) co_await renew_expired(found);
    co_await context.limit(log_in_or_explain(session));
  };
  co_await with_existing_sandbox(context, selector, look_up, selected::sandbox_or_lease);
  co_return session;
}

task<> terminate_backend(pg::address address, int backend) {
  auto other = co_await pg::connection::open(std::move(address));
  co_await other.query(pg::sql(R"({} SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                                     WHERE pid = {} AND usename = session_user AND datname = current_database())",
                               session_settings(other.server_major()), backend));
}

task<> cancel_and_leave(pg::connection& connection) {
  co_await connection.request_cancel();
  co_await connection.leave();
}

/// The server would finish a statement whose client has hung up.
task<> stop_statement(role_session& session) {
  if (!session.connection.is_busy()) co_return;
  const int backend = session.connection.backend_pid();
  const bool has_left = co_await os::finishes_within(1s, cancel_and_leave(session.connection));
  if (!has_left) co_await os::finishes_within(5s, terminate_backend(session.login.address, backend));
}

task<> time_out(context& context, seconds timeout) {
  co_await os::finishes_within(timeout, context.stop->wait());
  context.throw_if_interrupted();
  throw failure{errc::statement_timeout, fmt::format("the statement was cancelled after {:g} s", timeout.count()),
                "make it cheaper, look for a lock in pg_stat_activity, or raise --timeout-seconds"};
}

std::string hint_for_state(const error& cause, const role_login& login) {
  if (cause.sqlstate == "42501" && cause.message.find("create extension") != std::string::npos)
    return "name it in --extension when you make the sandbox";
  if (!cause.hint.empty()) return cause.hint;
  if (cause.sqlstate == "08P01" || cause.sqlstate == "42P02") return "write values in place of parameters such as $1";
  if (cause.sqlstate == "42601" && cause.message.find("multiple commands") != std::string::npos)
    return "give one statement";
  if (cause.sqlstate == "42P01" || cause.sqlstate == "42703") return "`pgsandbox describe-schema` shows what there is";
  if (cause.sqlstate == pg::sqlstate::shut_down)
    return "the sandbox may have been deleted, or its server stopped; `pgsandbox list-databases` shows those there are";
  if (cause.sqlstate == "25006") return "leave out --readonly to change anything";
  if (cause.sqlstate == "25001") return "send that statement alone, since several run as one transaction";
  if (cause.sqlstate == "42501" && login.address.get("user") != login.owner)
    return "this ran as the command role; `pgsandbox exec` with --as-setup-role is the superuser";
  if (cause.sqlstate == "42501") return "the sandbox's role owns its database, and has no rights beyond it";
  return "correct the SQL; what it had not committed was rolled back";
}

task<std::vector<catalog::object>> read_in(role_session& session, catalog::purpose wanted) {
  co_await session.connection.query(
      pg::sql("SET role = none; {}", session_settings(session.connection.server_major())));
  co_return co_await catalog::read_objects(session.connection, session.login.owner, wanted);
}

}  // namespace

void check_superuser_allowed(const server_options& options, bool is_superuser) {
  if (!is_superuser || options.allow_superuser) return;
  throw failure{errc::superuser_not_allowed, "this sandbox's role is a superuser, whose SQL can run programs",
                "use another sandbox, or ask the user to start this server with --allow-commands"};
}

pg::address role_address(sandbox& target) {
  const auto details = target.connection();
  pg::address address{details.tls};
  address.keywords.insert({{"host", details.host},
                           {"port", std::to_string(details.port)},
                           {"user", details.user},
                           {"password", details.password.reveal()},
                           {"dbname", details.database},
                           {"client_encoding", "UTF8"}});
  const auto& server = target.admin().server();
  if (!server.is_ours()) return address;
  address.keywords["gssencmode"] = "disable";
  // The socket asks for no password, which halves the time to connect. A private server's folder and names can pass
  // to another sandbox, so there the password is what shows that a remembered login still leads to the right one.
  constexpr std::size_t longest_socket_folder = 85;
  const auto& folder = server.data_folder.native();
  if (!target.record()->details.private_server && folder.size() <= longest_socket_folder &&
      folder.find(',') == std::string::npos) {
    address.keywords["host"] = folder;
  }
  return address;
}

task<> with_role_session(context& context, sandbox_selector selector, seconds timeout, session_user body) {
  auto session = co_await open_session(context, selector);
  check_superuser_allowed(selector, session.login.is_superuser);
  error stopped_by;
  try {
    co_await os::limited(body(session.connection), time_out(context, timeout));
    co_return;
  } catch (const failure& problem) {
    auto cause = problem.cause();
    if (cause.code == errc::sql_error) {
      if (cause.message.find("due to statement timeout") != std::string::npos) cause.code = errc::statement_timeout;
      cause.hint = hint_for_state(cause, session.login);
      throw failure{std::move(cause)};
    }
    stopped_by = std::move(cause);
  }
  co_await os::attempt(stop_statement(session));
  throw failure{stopped_by};
}

task<std::vector<catalog::object>> read_objects(context& context, sandbox_selector selector, catalog::purpose wanted) {
  auto session = co_await open_session(context, std::move(selector));
  co_return co_await context.limit(read_in(session, wanted));
}

task<std::vector<catalog::object>> read_objects(sandbox& made, catalog::purpose wanted) {
  role_session session;
  session.login = {role_address(made), made.record()->role};
  co_await made.context().limit(log_in_or_explain(session));
  auto objects = co_await made.context().limit(read_in(session, wanted));
  co_await made.context().limit(session.connection.leave());
  co_return objects;
}

}  // namespace pgsandbox::ops
