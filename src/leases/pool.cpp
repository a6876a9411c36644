#include "leases/pool.hpp"

#include "admin/retry.hpp"
#include "base/errors.hpp"
#include "os/platform.hpp"

namespace pgsandbox {

/// A place in the queue, for as long as its coroutine lives.
struct lease_pool::waiter {
  explicit waiter(lease_pool& owner) : pool(owner), place(pool.waiting_.insert(pool.waiting_.end(), this)) {}
  waiter(const waiter&) = delete;
  waiter& operator=(const waiter&) = delete;
  ~waiter() {
    pool.waiting_.erase(place);
    pool.notify();
  }

  lease_pool& pool;
  std::list<waiter*>::iterator place;
  std::optional<error> refusal;
  os::condition turn{pool.sandbox_.context().executor};
};

void lease_pool::notify() {
  changed_.notify_all();
  if (!waiting_.empty()) waiting_.front()->turn.notify_all();  // It wakes the next as it leaves.
}

pool_state lease_pool::state() const {
  return {sandbox_.options().pool, waiting_.size(), making_, ready_.size(), returned_.size(), role_, failing_};
}

task<registry::record> lease_pool::acquire() {
  waiter self{*this};
  failing_ = false;
  notify();
  while (waiting_.front() != &self || ready_.empty() || role_ != role_state::clean) {
    if (self.refusal) throw failure{*self.refusal};
    co_await self.turn.wait();
  }
  auto lease = std::move(ready_.front());
  ready_.pop_front();
  co_return lease;
}

void lease_pool::give_back(registry::record lease) {
  returned_.push_back(std::move(lease));
  suspect_role();
}

task<> lease_pool::keep(registry::record lease) {
  suspect_role();
  co_await sandbox_.keep_lease(lease);
  kept_.push_back(lease.database);
}

void lease_pool::suspect_role() {
  used_since_reset_ = true;
  if (role_ == role_state::clean) role_ = role_state::dirty;
  notify();
}

connection_details lease_pool::connection_to(const registry::record& lease) {
  auto connection = sandbox_.connection();
  connection.database = lease.database;
  return connection;
}

task<> lease_pool::take_step(admin_session& admin, pool_step step) {
  if (step == pool_step::make) {
    ++making_;
    std::optional<registry::record> lease;
    const auto thrown = co_await os::attempt(os::store_in(lease, factory_.make(admin)));
    --making_;
    if (thrown) std::rethrow_exception(thrown);
    ready_.push_back(std::move(*lease));
  } else if (step == pool_step::drop) {
    auto lease = std::move(returned_.front());
    returned_.pop_front();
    // If this fails, the sandbox's own cleanup tries again, and reports.
    if (const auto thrown = co_await os::attempt(factory_.drop(admin, std::move(lease)))) admin.hang_up();
  } else {
    role_ = role_state::resetting;
    used_since_reset_ = false;
    const auto reset = [&] { return factory_.reset_role(admin); };
    const auto thrown = co_await os::attempt(keep_trying(admin, reset));
    role_ = thrown || used_since_reset_ ? role_state::dirty : role_state::clean;
    if (thrown) std::rethrow_exception(thrown);
  }
}

task<> lease_pool::run_worker() {
  admin_session admin{sandbox_.context().executor, sandbox_.admin().server()};
  for (;;) {
    while (next_step(state()) == pool_step::wait) co_await changed_.wait();
    if (const auto thrown = co_await os::attempt(take_step(admin, next_step(state())))) {
      admin.hang_up();
      failing_ = true;
      for (auto* each : waiting_) each->refusal = to_error(thrown);
    }
    notify();
  }
}

task<> lease_pool::work() {
  // Each spends much of its time waiting for a checkpoint, and takes one of the server's connections.
  return os::with_task_group([this](os::task_group& group) {
    const auto count = std::min<std::size_t>(os::platform::available_cpus() + 1, 6);
    for (std::size_t started = 0; started < count; ++started) group.spawn(run_worker());
    return group.join();
  });
}

}  // namespace pgsandbox
