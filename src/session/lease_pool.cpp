#include "session/lease_pool.hpp"

#include "core/child_environment.hpp"
#include "core/json_value.hpp"
#include "core/outcome.hpp"
#include "os/offload.hpp"
#include "os/sockets.hpp"
#include "session/patience.hpp"
#include "store/leases.hpp"

namespace pgsandbox::session {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

// If clients return leases faster than we can drop them, making waits, so that the disk does not fill.
constexpr std::size_t max_undropped = 4;

fs::path socket_parent(const string_map& environment) {
  const fs::path preferred = core::setting(environment, "TMPDIR");
  const bool fits = preferred.is_absolute() && preferred.native().size() + 32 <= os::max_socket_path;
  return fits && fs::is_directory(preferred) ? preferred : "/tmp";
}

/// Reads until the client closes, or closes its writing half as Node does.
/// Anything but a line `keep` is ignored.
task<bool> wants_to_keep(const os::descriptor& socket) {
  constexpr std::size_t longest_line = 64;
  bool keep = false;
  std::string unended;
  for (;;) {
    const auto bytes = co_await os::receive(socket);
    if (bytes.empty()) break;
    auto lines = core::split(unended + bytes, "\n");
    unended = lines.back().substr(0, longest_line);
    lines.pop_back();
    keep = keep || std::ranges::any_of(lines, [](const auto& line) { return core::folded(line) == "keep"; });
  }
  co_return keep || core::folded(unended) == "keep";
}

std::string lease_line(connection_details details, const store::record& lease) {
  details.database = lease.database;
  return core::to_text(string_map{{"url", details.url().reveal()}, {"databaseName", lease.database}});
}

std::string error_line(const error& cause) {
  return core::to_text(string_map{{"error", std::string{to_string(cause.code)}}, {"message", cause.message}});
}

}  // namespace

lease_pool::lease_pool(workspace& space)
    : space_(space),
      maker_(space.op.executor, space.registry().shared_server()),
      dropper_(space.op.executor, space.registry().shared_server()),
      changed_(space.op.executor) {}

task<> lease_pool::open() {
  const auto parent = socket_parent(space_.op.settings->environment);
  co_await space_.time.spend(os::offload(os::temporary_folder::remove_abandoned, parent));
  base_ = co_await space_.time.spend(store::make_lease_base(space_.registry(), *space_.sandbox));
  const auto socket = folder_.emplace(parent).path() / "leases";
  listener_ = os::listen_on(socket);
  fs::permissions(socket, fs::perms::owner_read | fs::perms::owner_write);
  space_.lease_socket = socket;
  workers_.emplace_back(space_.op.executor, accept_clients());
  workers_.emplace_back(space_.op.executor, make_leases());
  workers_.emplace_back(space_.op.executor, drop_leases());
}

task<> lease_pool::accept_clients() {
  for (;;) {
    auto socket = co_await os::accept(listener_);
    if (closing_) co_return;
    if (served_ >= max_leases) {
      os::send_line(socket, error_line({errc::quota_exceeded, "1,000 leases are held; close some first", ""}));
      continue;
    }
    clients_.remove_if([](const client& peer) { return !peer.job.running(); });
    auto& peer = clients_.emplace_back();
    peer.socket = std::move(socket);
    ++served_;
    peer.job = os::job{space_.op.executor, serve(peer)};
  }
}

task<> lease_pool::obtain_lease(client& peer) {
  waiting_.push_back(&peer);
  failing_ = false;
  hand_out();
  while (!peer.lease && !peer.refusal && !closing_) co_await changed_.wait();
  std::erase(waiting_, &peer);
}

task<> lease_pool::serve(client& peer) {
  co_await obtain_lease(peer);
  bool keep = false;
  if (peer.refusal) os::send_line(peer.socket, error_line(*peer.refusal));
  if (peer.lease) {
    os::send_line(peer.socket, lease_line(space_.connection(), *peer.lease));
    keep = co_await wants_to_keep(peer.socket);
    if (!keep) returned_.push_back(peer.lease->id);
  }
  peer.socket = {};
  --served_;
  changed_.notify_all();
  if (!keep) co_return;
  const auto mark = [&] { return store::make_lasting(space_.registry(), peer.lease->id); };
  co_await keep_trying(mark);
  space_.op.inform(
      space_.options.cleanup == cleanup_policy::always
          ? fmt::format("lease {} stays only until the run ends; --cleanup on-success keeps it", peer.lease->database)
          : fmt::format("lease {0} stays while the sandbox does: pgsandbox exec --database-name {1} -- psql {0}",
                        peer.lease->database, space_.sandbox->database));
}

void lease_pool::hand_out() {
  for (; !waiting_.empty() && !ready_.empty(); waiting_.pop_front(), ready_.pop_front()) {
    waiting_.front()->lease = std::move(ready_.front());
  }
  changed_.notify_all();
}

task<> lease_pool::make_leases() {
  for (;;) {
    // After a failure only a new client makes us try again.
    while (failing_ || ready_.size() >= space_.options.pool || returned_.size() > max_undropped)
      co_await changed_.wait();
    try {
      auto lease = co_await store::make_lease(maker_, *space_.sandbox, base_);
      ready_.push_back(std::move(lease));
    } catch (const failure& problem) {
      maker_.hang_up();
      failing_ = true;
      for (auto* peer : std::exchange(waiting_, {})) peer->refusal = problem.cause();
    }
    hand_out();
  }
}

task<> lease_pool::drop_leases() {
  for (;;) {
    while (returned_.empty()) co_await changed_.wait();
    try {
      co_await remove_patiently(dropper_, returned_.front());
    } catch (const failure&) {
      dropper_.hang_up();  // The sandbox's own cleanup tries again, and reports.
    }
    returned_.pop_front();
    changed_.notify_all();
  }
}

task<> lease_pool::close() {
  closing_ = true;
  changed_.notify_all();
  for (const auto& worker : workers_) co_await worker.stop();
  maker_.hang_up();
  dropper_.hang_up();
  // A `keep` that was written just before the command exited is still read.
  for (const auto& peer : clients_) os::shut_down(peer.socket);
  for (const auto& peer : clients_) co_await peer.job.join();
  listener_ = {};
  folder_.reset();
}

}  // namespace pgsandbox::session
