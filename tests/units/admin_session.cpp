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

}  // namespace

BOOST_FIXTURE_TEST_SUITE(admin_sessions, test::fresh_site)

BOOST_AUTO_TEST_CASE(a_pinned_one_does_not_go_on_without_its_locks) {
  db.start();
  plain_server target;
  target.address = {{{"host", db.folder() / "data"}, {"port", db.port()}, {"user", admin}, {"dbname", "postgres"}}};
  boost::asio::io_context io;
  pgsandbox::admin_session session{io.get_executor(), target};
  const auto backend = [&] {
    const auto query = pgsandbox::pg::raw("SELECT pg_backend_pid()");
    auto rows = boost::asio::co_spawn(io, session.query(query), boost::asio::use_future);
    io.restart();
    io.run();
    return rows.get().at(0).text(0);
  };
  const auto first = backend();
  {
    const pgsandbox::admin_session::pin pinned{session};
    BOOST_TEST(backend() == first);
    db.sql("SELECT pg_terminate_backend(" + first + ")");
    test::await("the backend to end", [&] { return !test::is_running(first); });
    BOOST_CHECK_THROW(backend(), pgsandbox::pg::error);
    BOOST_CHECK_THROW(backend(), pgsandbox::pg::error);
  }
  BOOST_TEST(backend() != first);
}

BOOST_AUTO_TEST_SUITE_END()
