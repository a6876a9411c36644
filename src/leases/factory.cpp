#include "leases/factory.hpp"

#include "admin/inspection.hpp"
#include "admin/roles.hpp"
#include "admin/traits.hpp"
#include "base/crypto.hpp"
#include "base/names.hpp"

namespace pgsandbox {

registry::record lease_factory::new_lease() const {
  const auto& original = sandbox_.record().value();
  registry::record lease;
  lease.id = random_uuid();
  lease.kind = registry::kind::lease;
  lease.state = registry::state::temporary;
  lease.sandbox_id = original.id;
  lease.epoch = original.epoch;
  lease.role = original.role;
  lease.image = image_;
  lease.database = sandbox_name(sandbox_.provider().rules().database_prefix, "lease", lease.id);
  return lease;
}

task<> lease_factory::inspect() {
  auto& admin = sandbox_.admin();
  const auto& original = sandbox_.record().value();
  const auto found = co_await inspect_database(admin, original, copy_role::same);
  if (!found.obstacle.empty()) sandbox_.context().warn("leases will differ from the sandbox: " + found.obstacle);
  crash_would_lose_rows_ = co_await is_bound_to_generation(admin, found, sandbox_.generation());
}

task<> lease_factory::prepare() {
  auto& admin = sandbox_.admin();
  const auto& original = sandbox_.record().value();
  if (sandbox_.is_pristine()) {
    image_ = original.image;
  } else {
    co_await inspect();
  }
  database_traits_ = co_await read_traits(admin, original, traits_of::database);
  login_ = {original.database, sandbox_.connection().user};
  role_traits_ = co_await read_traits(admin, login_, traits_of::role);
  verifier_ = co_await verifier_for(admin.server(), original.salt);

  if (image_.empty()) co_await take_base();
}

task<> lease_factory::take_base() {
  auto& admin = sandbox_.admin();
  const auto original = sandbox_.record().value().database;
  auto base = new_lease();
  if (can_rewind(admin.server())) image_ = base.image = base.id;
  base_ = base.database = image_.empty() ? internal_name("base", base.id) : hollow_of(image_);
  co_await empty_database(admin, original);
  auto copying = image_.empty() ? create_database(admin, base_, "", original) : copy_to_image(admin, original, image_);
  co_await sandbox_.add_lease(admin, base, std::move(copying));
}

task<> lease_factory::create(admin_session& admin, registry::record lease) {
  if (image_.empty()) {
    co_await create_database(admin, lease.database, lease.role, base_);
  } else {
    co_await create_linked(admin, database_of(lease), lease.role);
  }
  co_await admin.query(open_database(lease.database));
  co_await apply_traits(admin, database_traits_, lease);
}

task<registry::record> lease_factory::make(admin_session& admin) {
  const auto lease = new_lease();
  co_await sandbox_.add_lease(admin, lease, create(admin, lease));
  co_return lease;
}

task<> lease_factory::drop(admin_session& admin, registry::record lease) {
  return sandbox_.remove_lease(admin, std::move(lease));
}

task<> lease_factory::reset_role(admin_session& admin) {
  co_await admin.query(
      pg::sql("{} {}", reset_role_settings(login_.role), set_password(admin.server(), login_.role, verifier_)));
  co_await apply_traits(admin, role_traits_, login_);
}

task<bool> lease_factory::has_lost_rows() {
  if (!crash_would_lose_rows_) co_return false;
  co_await sandbox_.admin().connect();
  co_return sandbox_.has_seen_crash();
}

}  // namespace pgsandbox
