#pragma once

#include <functional>

#include "store/removal.hpp"

// Cleanup ignores signals, reconnects if it must, and gives up after 30 s or when the login is refused.
namespace pgsandbox::session {

task<> keep_trying(std::function<task<>()> step);

task<store::removal> remove_patiently(store::admin& registry, std::string id);

}  // namespace pgsandbox::session
