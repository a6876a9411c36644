#include "session/patience.hpp"

namespace pgsandbox::session {
namespace {

using namespace std::chrono_literals;

task<> repeat(const std::function<task<>()>& step, std::string& last_problem) {
  for (;;) {
    try {
      co_await step();
      co_return;
    } catch (const pg::error& problem) {
      // The second means that a live run registered a lease while we were removing its sandbox.
      if (!problem.is_connection_failure() && !problem.is(pg::sqlstate::foreign_key_violation)) throw;
      last_problem = problem.what();
    }
    co_await os::sleep(100ms);
  }
}

}  // namespace

task<> keep_trying(std::function<task<>()> step) {
  std::string last_problem = "the server did not answer";
  const bool done = co_await os::finishes_within(30s, repeat(step, last_problem));
  if (!done) throw failure{errc::postgres_connection_failed, "gave up after 30 s: " + last_problem, "check the server"};
}

task<store::removal> remove_patiently(store::admin& registry, std::string id) {
  std::optional<store::removal> outcome;
  const auto step = [&] { return os::store_in(outcome, store::remove(registry, id)); };
  co_await keep_trying(step);
  co_return outcome.value();
}

}  // namespace pgsandbox::session
