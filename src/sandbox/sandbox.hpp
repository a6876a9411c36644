#pragma once

#include <pgsandbox/connection.hpp>
#include <pgsandbox/results.hpp>

#include "admin/rewinding.hpp"
#include "sandbox/provider.hpp"

namespace pgsandbox {

/// What a new sandbox is to hold.
struct blueprint {
  std::optional<registry::record> source;  ///< A template.
  std::vector<std::string> extensions;
  bool may_be_sealed = false;   ///< Into a template.
  bool source_is_held = false;  ///< By another sandbox of ours, so it is whole even if it has been retired.
};

/// A sandbox has its slot's image to itself. Leases share that, or the one of a lease that is nothing but an image.
inline bool owns_image(const registry::record& object) {
  return !object.image.empty() && (object.kind != registry::kind::lease || object.id == object.image);
}

inline linked_database database_of(const registry::record& object) {
  return {object.database, object.image, object.id};
}

/// A copy could not be made, or is not what the template's record promises.
class stale_template : public failure {
 public:
  explicit stale_template(const std::string& reason)
      : failure(errc::lifecycle_failed, reason, "run again; the template will be made anew") {}
};

/// All that a run needs of a database, however it is provided. It stands for at most one sandbox, and one template to
/// copy from. It exists only inside the functions of scope.hpp, which keep both from expiring and remove what is left.
class sandbox {
 public:
  sandbox(const sandbox&) = delete;
  sandbox& operator=(const sandbox&) = delete;
  virtual ~sandbox() = default;

  pgsandbox::context& context() const noexcept { return context_; }
  pgsandbox::provider& provider() const noexcept { return provider_; }
  const session_options& options() const noexcept { return options_; }

  /// Set from before it exists until it is released or sealed.
  const std::optional<registry::record>& record() const noexcept { return record_; }
  const std::optional<registry::record>& source() const noexcept { return source_; }

  /// Its server's when it was made or attached. With any other, a crash has since emptied its unlogged tables.
  const std::string& generation() const noexcept { return generation_; }

  /// As far as the admin's last connection shows.
  bool has_seen_crash() { return !generation_.empty() && generation_ != admin().server().generation; }

  /// Of a server that is its own, and that nobody will start again for the admin to connect to.
  virtual bool is_server_killed() const { return false; }

  /// Checks the options against the profile and the server.
  virtual task<> check_options();
  const std::vector<std::string>& extensions() const noexcept { return extensions_; }

  /// All that a set-up's result depends on besides its inputs and commands.
  virtual string_map fingerprint() const { return extension_versions_; }

  /// Gives it the password of another, so that what redacts one redacts both.
  void share_password_with(const sandbox& other) { salt_ = other.record().value().salt; }

  /// Throws `stale_template`, having removed the bad copy.
  task<> create(blueprint plan);

  /// Stands for one that exists, without owning it.
  virtual task<> attach(registry::record existing) = 0;

  /// Of an attached one: starts its server if that is down.
  virtual task<> wake() { co_return; }

  void open_lease_instead(std::string database) { lease_ = std::move(database); }

  /// Of an attached one: lets its role log in with the password that we derive, whatever has changed it.
  virtual task<> restore_login() = 0;

  /// Of an attached one: keeps sweeps off it.
  task<> protect() { return hold(record_.value()); }

  /// The same, and renews it for as long as its scope lasts. Release it with `retain`.
  virtual task<> begin_use();

  virtual admin_session& admin() = 0;
  virtual connection_details connection();

  /// Where a visit counts as one to the sandbox: its database, or with an empty name any on its server.
  virtual std::string visited_database() const { return record_.value().database; }

  /// After set-up, so that the settings that it changed apply, as they will in a copy.
  virtual task<> apply_setup() { co_return; }

  /// From here on `connection` is the command's, and no longer set-up's.
  virtual task<> switch_to_command_role() { co_return; }

  /// The reverse, for this object alone.
  void act_as_setup_role() { record_.value().details.command_role.clear(); }

  /// Why no copy could stand for it as it is now, in words, or nothing. This must come before `seal`.
  virtual task<std::string> inspect_for_copying() = 0;

  /// Turns it into the template to copy from.
  task<> seal();
  task<> publish_source(template_name as, registry::details facts);

  /// Removes the template if it is ours alone, and otherwise lets go of it.
  task<> release_source();

  /// Whether it is as it was made, holds no name of its own, and has nothing that a crash could take. If so, it equals
  /// its record's image, if that has one.
  virtual bool is_pristine() const { return false; }

  /// Leases are more databases of its role. They are added and removed on connections of the pool's.
  virtual task<> add_lease(admin_session& admin, registry::record lease, task<> creation) = 0;
  virtual task<> remove_lease(admin_session& admin, registry::record lease) = 0;
  virtual task<> keep_lease(registry::record lease) = 0;

  /// Work for later runs, to be done beside the command. Once `released` is set it ends as soon as it can.
  virtual task<> maintain(os::event& released) = 0;

  // Each of these releases it, and none throws.
  task<cleanup_result> remove();
  task<cleanup_result> retain();
  const std::optional<sandbox_identity>& released_identity() const noexcept { return released_identity_; }

  /// For scope.hpp.
  task<> keep_alive();
  task<> abandon();

  std::string input_writes;  ///< How the template inputs stood when they chose its template.

 protected:
  sandbox(pgsandbox::context& owner, pgsandbox::provider& from, session_options wanted);

  /// Turns `record_` into a sandbox that is open.
  virtual task<> provision(const blueprint& plan) = 0;

  /// Marks an object as in use, so that no sweep takes it.
  virtual task<> hold(const registry::record& object) = 0;
  virtual task<> let_go(const registry::record& object) = 0;

  /// Returns the new expiry, unless it is gone.
  virtual task<std::optional<timestamp>> renew(registry::record object) = 0;

  virtual task<registry::record> make_template(registry::record built) = 0;
  virtual task<registry::record> publish(registry::record sealed) = 0;

  /// It finishes whatever a failure left half made or half dropped, and is patient with the server.
  virtual task<removal> destroy(registry::record object) = 0;

  /// Leaves it to its expiry, with only the leases that were kept. Returns that, unless it has been dropped.
  virtual task<std::optional<timestamp>> leave(registry::record object) = 0;

  const string_map& extension_versions() const noexcept { return extension_versions_; }

  std::optional<registry::record> record_;
  std::string generation_;

 private:
  registry::record new_record(const blueprint& plan) const;
  task<> provision_within_quota(const blueprint& plan);
  registry::record release_record();
  task<> renew_both();

  pgsandbox::context& context_;
  pgsandbox::provider& provider_;
  session_options options_;
  std::vector<std::string> extensions_;
  string_map extension_versions_;
  std::string salt_;
  std::string lease_;
  std::optional<registry::record> source_;
  std::optional<sandbox_identity> released_identity_;
  bool owns_source_ = false;
  bool is_owned_ = false;
  bool is_held_ = false;
};

}  // namespace pgsandbox
