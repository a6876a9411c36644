#pragma once

#include <map>
#include <optional>

#include "cluster/home.hpp"

namespace pgsandbox::cluster {

/// The folder of each major's `postgres` and `initdb` on this system, not counting what we installed.
task<std::map<int, fs::path>> system_programs(const config& settings);

/// The major that is used when none is asked for.
task<int> default_major(const config& settings);

/// The folder of one major's programs, on the system or in our home.
task<std::optional<fs::path>> find_programs(const config& settings, int major);

/// A client program, such as pg_dump, that can talk to a server of this major.
task<fs::path> find_client(const config& settings, std::string name, int major);

/// Fills `folder` with links to the client programs alone, so that putting it on PATH shadows nothing else.
/// Other runs may be filling it, or using it, meanwhile.
void link_clients(const fs::path& programs, const fs::path& folder);

}  // namespace pgsandbox::cluster
