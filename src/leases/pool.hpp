#pragma once

#include <deque>
#include <list>

#include "leases/factory.hpp"
#include "leases/pool_state.hpp"
#include "os/task_group.hpp"

namespace pgsandbox {

/// Keeps copies of one sandbox ready. What is left of them at the end goes with the sandbox.
class lease_pool {
 public:
  explicit lease_pool(sandbox& original) : sandbox_(original) {}

  task<> prepare() { return sandbox_.context().limit(factory_.prepare()); }

  /// Runs the workers until it is cancelled.
  task<> work();

  /// First come, first served. It may be cancelled.
  task<registry::record> acquire();

  void give_back(registry::record lease);
  task<> keep(registry::record lease);

  const std::vector<std::string>& kept() const noexcept { return kept_; }

  connection_details connection_to(const registry::record& lease);
  task<bool> has_lost_rows() { return factory_.has_lost_rows(); }

 private:
  struct waiter;

  task<> run_worker();
  task<> take_step(admin_session& admin, pool_step step);
  void suspect_role();
  void notify();
  pool_state state() const;

  sandbox& sandbox_;
  lease_factory factory_{sandbox_};
  std::list<waiter*> waiting_;
  std::deque<registry::record> ready_;
  std::deque<registry::record> returned_;
  std::vector<std::string> kept_;
  std::size_t making_ = 0;
  role_state role_ = role_state::clean;
  bool used_since_reset_ = false;
  bool failing_ = false;
  os::condition changed_{sandbox_.context().executor};  ///< For the workers.
};

}  // namespace pgsandbox
