// Three sessions share one io_context: one passes, one fails, and one is cancelled once its command has started.
#include <pgsandbox/pgsandbox.hpp>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/io_context.hpp>
#include <iostream>

namespace {

namespace asio = boost::asio;
using pgsandbox::run_status;

class cancel_on_output : public pgsandbox::output_sink {
 public:
  asio::awaitable<bool> write(pgsandbox::stream /*which*/, std::string /*bytes*/) override {
    signal.emit(asio::cancellation_type::terminal);
    co_return true;
  }

  asio::cancellation_signal signal;
};

pgsandbox::session_options running(std::vector<std::string> command) {
  pgsandbox::session_options options;
  options.command = std::move(command);
  options.timeout = std::chrono::seconds{60};
  return options;
}

}  // namespace

int main() {
  asio::io_context context;
  pgsandbox::client client{context.get_executor(), pgsandbox::config::from_environment()};

  int as_expected = 0;
  const auto expect = [&](run_status wanted) {
    return [&as_expected, wanted](const pgsandbox::session_result& result) {
      std::cout << pgsandbox::to_json(result) << '\n';
      if (result.provision_error) std::cerr << result.provision_error->message << '\n';
      if (result.status() == wanted && result.cleanup.deleted) ++as_expected;
    };
  };

  client.async_run(running({"psql", "-c", "create table notes (body text)"}), expect(run_status::succeeded));
  client.async_run(running({"psql", "-c", "select * from notes"}), expect(run_status::child_failed));

  const auto canceller = std::make_shared<cancel_on_output>();
  auto endless = running({"sh", "-c", "echo started; exec sleep 60"});
  endless.output = canceller;
  client.async_run(endless, asio::bind_cancellation_slot(canceller->signal.slot(), expect(run_status::interrupted)));

  context.run();
  return as_expected == 3 ? 0 : 1;
}
