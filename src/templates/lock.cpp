#include "templates/lock.hpp"

#include "base/crypto.hpp"
#include "cluster/home.hpp"
#include "os/task_group.hpp"
#include "sandbox/lock_file.hpp"

namespace pgsandbox {
namespace {

using namespace std::chrono_literals;

task<template_turn> wait_for_turn(sandbox& sandbox, std::function<task<lock_state>()> try_lock) {
  auto& context = sandbox.context();
  // Its holder's commands may have no timeout where ours have.
  const auto& options = sandbox.options();
  const auto deadline =
      os::deadline_after(options.provision_timeout + options.timeout.value_or(1e9s) * options.setup.size());
  const auto shown = context.doing("waiting for another run to build the template");
  for (bool waited = false;; waited = true) {
    const auto state = co_await context.limit(try_lock());
    if (state == lock_state::taken) co_return waited ? template_turn::after_waiting : template_turn::at_once;
    if (state == lock_state::holder_stalled || clock::now() > deadline) co_return template_turn::holder_stalled;
    if (!waited) context.inform("waiting: another run is building this template");
    co_await os::finishes_within(25ms, context.stop->wait());
  }
}

task<> show_signs_of_life(provider& holder) {
  for (;;) {
    co_await os::sleep(1s);
    // Cancelling it could hang up, and so free the lock. If it fails, so will the holder's own work.
    co_await os::attempt(os::uncancellable(os::limited(holder.show_sign_of_life(), os::sleep(10s))));
  }
}

task<> show_signs_of_life(const lock_file& held) {
  for (;; held.show_sign_of_life()) co_await os::sleep(1s);
}

}  // namespace

task<> with_template_lock(sandbox& sandbox, template_name name, std::function<task<>(template_turn)> body) {
  const auto try_lock = [&] { return sandbox.provider().try_lock_template(name); };
  const auto turn = co_await wait_for_turn(sandbox, try_lock);
  if (turn == template_turn::holder_stalled) co_return co_await body(turn);
  // After a failure the lock goes with the provider.
  co_await os::beside(body(turn), show_signs_of_life(sandbox.provider()));
  co_await sandbox.context().limit(sandbox.provider().unlock_template(name));
}

fs::path lock_path_of_dump(const config& settings, const fs::path& folder) {
  const auto name = sha256_hex(folder.lexically_relative(settings.home).string()) + ".lock";
  return cluster::make_in_home(settings, "locks") / name;
}

task<> with_dump_and_template_locks(sandbox& sandbox, fs::path folder, template_name name,
                                    std::function<task<>(template_turn)> body) {
  lock_file lock{lock_path_of_dump(*sandbox.context().settings, folder)};
  const auto try_lock = [&]() -> task<lock_state> { co_return lock.try_lock(); };
  const auto turn = co_await wait_for_turn(sandbox, try_lock);
  if (turn == template_turn::holder_stalled) co_return co_await body(turn);
  co_await os::beside(with_template_lock(sandbox, std::move(name), std::move(body)), show_signs_of_life(lock));
}

}  // namespace pgsandbox
