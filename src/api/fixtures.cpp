#include <pgsandbox/fixtures.hpp>

#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <future>
#include <thread>

#include "os/offload.hpp"

namespace pgsandbox {
namespace {

void throw_if_ours(const session_result& result) {
  for (const auto* cause : {&result.provision_error, &result.command_error, &result.cleanup.error}) {
    if (*cause) throw failure{**cause};
  }
  if (result.status() == run_status::timed_out)
    throw failure{errc::interrupted, "the body timed out", "raise `timeout`"};
  if (result.status() == run_status::interrupted) throw failure{errc::interrupted, "the run was cancelled", ""};
}

task<> noting_exception(task<> work, std::shared_ptr<std::exception_ptr> thrown) {
  *thrown = co_await os::attempt(std::move(work));
  if (*thrown) std::rethrow_exception(*thrown);
}

}  // namespace

task<session_result> with_sandbox(client& owner, session_options options, sandbox_body body) {
  const auto thrown = std::make_shared<std::exception_ptr>();
  const sandbox_body watched = [thrown, body = std::move(body)](connection_details connection) {
    return noting_exception(body(std::move(connection)), thrown);
  };
  auto result = co_await owner.async_with_sandbox(std::move(options), watched, asio::use_awaitable);
  if (*thrown && result.command && result.command->exit_code) std::rethrow_exception(*thrown);
  throw_if_ours(result);
  co_return result;
}

struct scoped_sandbox::state {
  explicit state(config settings) : owner(context.get_executor(), std::move(settings)) {}

  task<> hold(connection_details given) {
    connection = std::move(given);
    held = true;
    settled.set_value();
    co_await released.wait();
    if (!passed) throw failure{errc::lifecycle_failed, "the test failed", ""};
  }

  asio::io_context context;
  client owner;
  connection_details connection;
  session_result result;
  bool held = false;
  std::atomic<bool> passed = true;
  std::promise<void> settled;
  os::latch released;
  std::jthread thread;
};

scoped_sandbox::scoped_sandbox(session_options options, config settings)
    : state_(std::make_unique<state>(std::move(settings))) {
  auto& self = *state_;
  auto settled = self.settled.get_future();
  self.owner.async_with_sandbox(
      std::move(options), [&self](connection_details given) { return self.hold(std::move(given)); },
      [&self](session_result result) {
        self.result = std::move(result);
        if (!self.held) self.settled.set_value();
      });
  self.thread = std::jthread{[&self] { self.context.run(); }};
  settled.wait();
  if (!self.held) throw_if_ours(finish());
}

scoped_sandbox::~scoped_sandbox() { finish(std::uncaught_exceptions() == 0); }

const connection_details& scoped_sandbox::connection() const noexcept { return state_->connection; }

session_result scoped_sandbox::finish(bool passed) {
  if (state_->thread.joinable()) {
    state_->passed = passed;
    state_->released.set();
    state_->thread.join();
  }
  return state_->result;
}

}  // namespace pgsandbox
