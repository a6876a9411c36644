#pragma once

#include "sandbox/provider.hpp"
#include "sandbox/shared/server.hpp"

namespace pgsandbox::shared {

class provider : public pgsandbox::provider {
 public:
  provider(context& owner, const profile& chosen);

  task<> connect();
  admin_session& admin() noexcept { return admin_; }

  int major() const override { return server_.major; }
  task<string_map> available_extensions(std::vector<std::string> wanted) override;
  std::unique_ptr<pgsandbox::sandbox> new_sandbox(const session_options& options) override;
  task<std::vector<registry::record>> list_sandboxes(std::optional<std::string> only_id) override;
  task<sweep_report> sweep(sweep_mode mode) override;

  task<std::optional<registry::record>> find_template(template_name wanted) override;
  task<std::vector<registry::record>> list_templates() override;
  task<> retire_template(registry::record published) override;
  task<lock_state> try_lock_template(template_name wanted) override;
  task<> show_sign_of_life() override;
  task<> unlock_template(template_name wanted) override;

  /// In one step, retires any template of that name and puts this one in its place. Then it evicts.
  task<registry::record> publish_template(registry::record sealed);

  /// By the sizes that were last recorded, which asks no server.
  bool cache_looks_too_large() const;

  /// Evicts, and removes what it evicted.
  task<> trim_cache();

 private:
  /// Retires templates and free slots until the cache is within its bounds, and returns them.
  task<std::vector<registry::record>> evict();

  task<std::string> home_of(registry::kind kind);
  task<pg::fragment> is_published_as(template_name wanted);
  task<std::int64_t> builder_lock(template_name wanted);
  task<> mark_in_use(std::vector<registry::record>& objects);

  context& context_;
  server server_;
  admin_session admin_;
};

/// Starts a managed cluster if need be.
task<std::unique_ptr<pgsandbox::provider>> connect(context& context, profile rules);

bool may_hold_anything(context& context, const profile& rules);

/// Of all the home's managed clusters, when each last looked.
double cache_megabytes(const config& settings);

}  // namespace pgsandbox::shared
