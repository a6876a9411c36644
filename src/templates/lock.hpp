#pragma once

#include <functional>

#include "sandbox/sandbox.hpp"

namespace pgsandbox {

enum class template_turn { at_once, after_waiting, holder_stalled };

/// Waits for the turn to build or replace a template, for as long as its holder shows signs of life, and says so.
task<> with_template_lock(sandbox& sandbox, template_name name, std::function<task<>(template_turn)> body);

/// A named template's dump serves all of a profile's providers, which cannot see each other's locks. Take this first.
fs::path lock_path_of_dump(const config& settings, const fs::path& folder);

task<> with_dump_and_template_locks(sandbox& sandbox, fs::path folder, template_name name,
                                    std::function<task<>(template_turn)> body);

}  // namespace pgsandbox
