#pragma once

#include <functional>
#include <memory>
#include <pgsandbox/reports.hpp>

#include "context/context.hpp"
#include "registry/record.hpp"

namespace pgsandbox {

class sandbox;

struct template_name {
  registry::kind kind = registry::kind::cached;
  std::string name;
};

enum class lock_state { taken, busy, holder_stalled };

enum class sweep_mode { dry_run, thorough };

inline failure quota_exceeded(const profile& rules, const std::string& owner) {
  return {errc::quota_exceeded,
          fmt::format(R"(owner "{}" already has the {} sandboxes that profile "{}" allows)", owner,
                      rules.max_active_databases_per_owner.value_or(0), rules.name),
          "wait for a run to end, or delete one of those that `pgsandbox list-databases` shows"};
}

/// Where one profile's sandboxes and templates are kept.
class provider {
 public:
  provider(const provider&) = delete;
  provider& operator=(const provider&) = delete;
  virtual ~provider() = default;

  const profile& rules() const noexcept { return rules_; }
  virtual int major() const = 0;

  /// Every extension that a sandbox could have, and its version. It first installs those of `wanted` that we can.
  virtual task<string_map> available_extensions(std::vector<std::string> wanted) = 0;

  /// Nothing exists until it is told to create or attach.
  virtual std::unique_ptr<sandbox> new_sandbox(const session_options& options) = 0;

  /// Sandboxes and kept leases, oldest first. With `only_id`, that sandbox and its leases.
  virtual task<std::vector<registry::record>> list_sandboxes(std::optional<std::string> only_id) = 0;

  virtual task<sweep_report> sweep(sweep_mode mode) = 0;

  /// This counts as a use, which keeps a cached template from being evicted.
  virtual task<std::optional<registry::record>> find_template(template_name wanted) = 0;

  /// Newest first.
  virtual task<std::vector<registry::record>> list_templates() = 0;

  /// Nobody finds it from now on, and it is removed once the copies under way are made.
  virtual task<> retire_template(registry::record published) = 0;

  /// Lets one run at a time build or replace a template. A holder that has shown no sign of life for 5 s has stalled.
  virtual task<lock_state> try_lock_template(template_name wanted) = 0;
  virtual task<> show_sign_of_life() = 0;
  virtual task<> unlock_template(template_name wanted) = 0;

  /// A managed profile has two providers, which share its quota and the cache's bound.
  struct sibling {
    std::function<task<std::size_t>(std::string owner)> count_sandboxes;
    std::function<double()> cache_megabytes = [] { return 0.0; };
    std::function<task<>()> sweep;
  } other;

 protected:
  explicit provider(profile chosen) : rules_(std::move(chosen)) {}

 private:
  profile rules_;
};

inline task<std::size_t> count_active(provider& source, std::string owner) {
  const auto all = co_await source.list_sandboxes(std::nullopt);
  co_return static_cast<std::size_t>(std::ranges::count_if(all, [&](const registry::record& each) {
    return each.kind == registry::kind::sandbox && each.owner == owner && !each.expired;
  }));
}

}  // namespace pgsandbox
