#pragma once

#include "sandbox/lock_file.hpp"
#include "sandbox/private/records.hpp"
#include "sandbox/provider.hpp"

namespace pgsandbox::private_server {

/// A template is the image of a cleanly stopped server.
class provider : public pgsandbox::provider {
 public:
  provider(context& owner, const profile& chosen, const session_options& wanted);

  int major() const override { return rules().postgres_version.value(); }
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

  const private_server_options& options() const noexcept { return options_; }

  /// The options that an image depends on.
  const string_map& fingerprint() const noexcept { return fingerprint_; }

  /// It installs the major if need be.
  task<fs::path> programs();
  fs::path client_programs() const;

  os::byte_locks& use_locks();
  fs::path folder_of_image(const std::string& id) const { return images_folder(*context_.settings) / id; }

  /// Writes its record, retires any other of that name, and evicts.
  task<stored_record> publish_image(stored_record image);

  /// What initdb makes for this locale, with the admin's database. It is held until the provider goes.
  task<stored_record> initial_image();

  /// The same with a role, its database, and these extensions.
  task<stored_record> empty_image(string_map extension_versions, std::vector<std::string> extensions);

  /// How many free slots an image may have.
  std::size_t max_free_slots(const std::string& image_id) const;

 private:
  std::string recipe_of(registry::kind kind) const;
  fs::path lock_file_of(const template_name& name) const;
  task<bool> vouch_for(stored_record& image);
  task<std::optional<stored_record>> find_image(template_name wanted);
  task<stored_record> find_or_build(template_name name, std::function<task<stored_record>()> build);
  task<> remove_image(std::string id);
  task<> evict_images();

  context& context_;
  private_server_options options_;
  bool may_create_databases_;
  string_map fingerprint_;
  std::optional<fs::path> programs_;
  std::optional<os::byte_locks> use_locks_;
  std::map<fs::path, lock_file> template_locks_;
};

bool may_hold_anything(const config& settings, const profile& rules);

double cache_megabytes(const config& settings);

}  // namespace pgsandbox::private_server
