#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_future.hpp>

#include "admin/session.hpp"
#include "support/site.hpp"

namespace {

struct plain_server : pgsandbox::server {
  pgsandbox::task<pgsandbox::pg::connection> connect(pgsandbox::pg::fragment /*first_statements*/) override {
    return pgsandbox::pg::connection::open(address);
  }
};

pgsandbox::task<std::string> backend_of(pgsandbox::admin_session& session) {
  const auto rows = co_await session.query(pgsandbox::pg::raw("SELECT pg_backend_pid()"));
  co_return rows.at(0).text(0);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(admin_sessions, test::fresh_site)

BOOST_AUTO_TEST_CASE(a_pinned_one_does_not_go_on_without_its_locks) {
  db.start();
  plain_server target;
  target.address = {{{"host", db.folder() / "data"}, {"port", db.port()}, {"user", admin}, {"dbname", "postgres"}}};
  boost::asio::io_context io;
  pgsandbox::admin_session session{io.get_executor(), target};
  const auto result_of = [&](auto work) {
    auto result = boost::asio::co_spawn(io, std::move(work), boost::asio::use_future);
    io.restart();
    io.run();
    return result.get();
  };
  const auto first = result_of(backend_of(session));
  const auto has_ended = [&] { return !test::is_running(first); };
  const auto lose_connection = [&]() -> pgsandbox::task<> {
    const auto pinned = co_await backend_of(session);
    BOOST_TEST(pinned == first);
    db.sql("SELECT pg_terminate_backend(" + first + ")");
    test::await("the backend to end", has_ended);
    const auto noticed = co_await pgsandbox::os::attempt(pgsandbox::os::discard(backend_of(session)));
    BOOST_REQUIRE(noticed != nullptr);
    BOOST_CHECK_THROW(std::rethrow_exception(noticed), pgsandbox::pg::error);
    co_await backend_of(session);
  };
  BOOST_CHECK_THROW(result_of(session.pinned(lose_connection())), pgsandbox::pg::error);
  BOOST_TEST(result_of(backend_of(session)) != first);
}

BOOST_AUTO_TEST_SUITE_END()
