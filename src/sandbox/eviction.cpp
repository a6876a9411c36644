#include "sandbox/eviction.hpp"

#include <algorithm>
#include <map>

namespace pgsandbox {

eviction_plan choose_evictions(const std::vector<registry::record>& cache, double max_megabytes) {
  const auto is_template = [](const registry::record& each) { return each.kind != registry::kind::slot; };
  const auto newest = std::ranges::find_if(cache, is_template);
  const auto must_stay = [&](const registry::record& each) {
    return each.in_use || (newest != cache.end() && &each == &*newest);
  };
  eviction_plan plan;
  for (const auto& each : cache) plan.megabytes_left += must_stay(each) ? megabytes_of(each) : 0;

  std::map<std::pair<std::string, std::vector<std::string>>, std::size_t> counts;
  bool is_full = false;
  for (const auto& each : cache) {
    const bool too_many =
        is_template(each) && ++counts[{each.details.folder, each.details.setup}] > templates_per_setup;
    if (must_stay(each)) continue;
    is_full = is_full || (!too_many && plan.megabytes_left + megabytes_of(each) > max_megabytes);
    if (too_many || is_full || std::ranges::count(plan.evicted, each.source_id) > 0) {
      plan.evicted.push_back(each.id);
    } else {
      plan.megabytes_left += megabytes_of(each);
    }
  }
  return plan;
}

}  // namespace pgsandbox
