#pragma once

#include "sandbox/private/provider.hpp"
#include "sandbox/private/server.hpp"
#include "sandbox/sandbox.hpp"

namespace pgsandbox::private_server {

class sandbox : public pgsandbox::sandbox {
 public:
  sandbox(pgsandbox::context& owner, private_server::provider& from, const session_options& wanted)
      : pgsandbox::sandbox(owner, from, wanted), provider_(from), server_(owner), admin_(owner.executor, server_) {}

  admin_session& admin() override { return admin_; }
  string_map fingerprint() const override;
  bool is_server_killed() const override { return !generation_.empty() && server_.was_killed(); }
  connection_details connection() override;
  std::string visited_database() const override { return ""; }

  task<> attach(registry::record existing) override;
  task<> wake() override;
  task<> restore_login() override;
  task<> begin_use() override;
  task<> apply_setup() override;
  task<> switch_to_command_role() override;
  task<std::string> inspect_for_copying() override;

  task<> add_lease(admin_session& admin, registry::record lease, task<> creation) override;
  task<> remove_lease(admin_session& admin, registry::record lease) override;
  task<> keep_lease(registry::record lease) override;
  task<> maintain(os::event& released) override;

 private:
  task<> provision(const blueprint& plan) override;
  task<> hold(const registry::record& object) override;
  task<> let_go(const registry::record& object) override;
  task<std::optional<timestamp>> renew(registry::record object) override;
  task<registry::record> make_template(registry::record built) override;
  task<registry::record> publish(registry::record sealed) override;
  task<removal> destroy(registry::record object) override;
  task<std::optional<timestamp>> leave(registry::record object) override;

  task<> claim_and_start(const registry::record& image);
  task<> start(const registry::record& object, bool stops_with_us);
  task<> set_logins(const registry::record& object, std::string verifier);
  task<> set_expiry_of_logins(const registry::record& object, std::string until);
  task<> export_log(const registry::record& object);
  task<> change_record(std::function<void(stored_record&)> change);
  task<> record_port();

  private_server::provider& provider_;
  server server_;
  admin_session admin_;
  std::string image_id_;
  std::map<std::string, registry::record> unkept_leases_;
};

}  // namespace pgsandbox::private_server
