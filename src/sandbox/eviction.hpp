#pragma once

#include "registry/record.hpp"

namespace pgsandbox {

inline constexpr std::size_t templates_per_setup = 8;

inline double megabytes_of(const registry::record& object) {
  return static_cast<double>(object.details.size_bytes) / 1e6;
}

struct eviction_plan {
  std::vector<std::string> evicted;  ///< Ids.
  double megabytes_left = 0;
};

/// What must go for the cache to be within its bounds. `cache` has its templates and its free slots, the last used
/// first. The newest template stays, and so does any in use. A slot goes with its template.
eviction_plan choose_evictions(const std::vector<registry::record>& cache, double max_megabytes);

}  // namespace pgsandbox
