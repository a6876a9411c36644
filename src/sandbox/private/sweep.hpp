#pragma once

#include <pgsandbox/reports.hpp>

#include "sandbox/private/server.hpp"
#include "sandbox/provider.hpp"

namespace pgsandbox::private_server {

/// Whoever starts, stops or removes a sandbox that others can find holds this. It is empty if the sandbox is gone.
task<os::descriptor> lock_for_work(fs::path folder);

/// Whoever reads a sandbox's record to write it back holds this.
task<os::descriptor> lock_record(fs::path folder);

/// Stops the server, frees its slot if it can be rewound, and removes the folder.
task<> remove_sandbox(context& context, server& target, std::string image_id, std::size_t max_free_slots);

/// Removes the sandboxes, of one major or of all, that have expired or whose runs were killed.
task<sweep_report> sweep_sandboxes(context& context, std::optional<int> major, sweep_mode mode);

task<> sweep_beside_run(context& context);

/// They start again when they are next used.
task<> stop_all(context& context, int major);

}  // namespace pgsandbox::private_server
