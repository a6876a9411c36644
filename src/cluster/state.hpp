#pragma once

#include <optional>
#include <string>

#include "cluster/home.hpp"

namespace pgsandbox::cluster {

/// What we remember of a cluster between runs, in its `cluster.json`.
struct state {
  int version = 1;
  int port = 0;
  std::string boot_id;  ///< Of the machine, when the server was last started.
  std::string epoch;    ///< Changes when the data can no longer be trusted; templates of another epoch are not used.
};

/// Nothing if the file is missing or damaged. Throws if it is from a later release.
std::optional<state> read_state(const fs::path& folder);

task<> write_state(const fs::path& folder, const state& value);

}  // namespace pgsandbox::cluster
