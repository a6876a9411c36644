#pragma once

#include "sandbox/sandbox.hpp"
#include "sandbox/shared/provider.hpp"
#include "sandbox/shared/provisioning.hpp"

namespace pgsandbox::shared {

class sandbox : public pgsandbox::sandbox {
 public:
  sandbox(pgsandbox::context& owner, shared::provider& from, const session_options& wanted)
      : pgsandbox::sandbox(owner, from, wanted), provider_(from), admin_(from.admin()), server_(server_of(admin_)) {}

  admin_session& admin() override { return admin_; }
  task<> attach(registry::record existing) override;
  task<> restore_login() override;
  task<> begin_use() override;
  task<> apply_setup() override;
  bool is_pristine() const override { return is_pristine_; }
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
  task<registry::record> publish(registry::record sealed) override {
    return provider_.publish_template(std::move(sealed));
  }
  task<removal> destroy(registry::record object) override;
  task<std::optional<timestamp>> leave(registry::record object) override;

  task<> leave_once(const registry::record& object, std::optional<timestamp>& expiry);

  shared::provider& provider_;
  admin_session& admin_;
  server& server_;
  bool is_new_ = false;
  bool is_pristine_ = false;
  bool has_made_slot_ = false;
};

}  // namespace pgsandbox::shared
