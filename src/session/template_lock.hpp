#pragma once

#include "session/workspace.hpp"
#include "store/templates.hpp"

namespace pgsandbox::session {

/// Waits for the turn to build or replace a template, however long that takes, and says so. Returns whether it waited.
inline task<bool> lock_template(workspace& space, const store::template_name& name, const char* why_we_wait) {
  for (bool waited = false;; waited = true) {
    const bool locked = co_await space.time.spend(store::try_lock_template(space.registry(), name));
    if (locked) co_return waited;
    if (!waited) space.op.inform(fmt::format("waiting: {}", why_we_wait));
    co_await os::finishes_within(std::chrono::milliseconds(25), space.op.stop->wait());
  }
}

}  // namespace pgsandbox::session
