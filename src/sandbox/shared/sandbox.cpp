#include "sandbox/shared/sandbox.hpp"

#include "admin/inspection.hpp"
#include "admin/retry.hpp"
#include "admin/roles.hpp"
#include "admin/traits.hpp"
#include "base/errors.hpp"
#include "registry/locks.hpp"
#include "registry/transitions.hpp"
#include "sandbox/shared/removal.hpp"
#include "sandbox/shared/slots.hpp"
#include "sandbox/shared/sweep.hpp"

namespace pgsandbox::shared {
namespace {

/// The row's lock puts those who alter the role in line; otherwise one of them would fail.
pg::fragment lock_row(const registry::record& object) {
  return pg::sql("SELECT FROM pgsandbox.objects WHERE id = {} FOR UPDATE;", object.id);
}

task<> register_and_create(admin_session& admin, registry::record lease, task<> creation) {
  co_await admin.query(pg::sql("{} {}", registry::lock_for_work(lease.id), registry::insert(lease)));
  co_await std::move(creation);
  co_await admin.query(registry::unlock_work(lease.id));
}

task<> remove_patiently(admin_session& admin, std::string id, std::optional<removal>& outcome) {
  const auto step = [&] { return os::store_in(outcome, remove(admin, id)); };
  co_await keep_trying(admin, step);
}

task<> sweep_beside(context& context, admin_session& admin, const os::event& released) {
  const auto report = co_await sweep(admin, &released);
  for (const auto& failed : report.failures) context.inform("while sweeping, " + failed.message);
}

}  // namespace

task<> sandbox::provision(const blueprint& plan) {
  const order wanted{plan, extension_versions()};
  generation_ = server_.generation;
  record_->epoch = server_.epoch;
  co_await hold(*record_);
  auto opened = *record_;
  opened.state = options().cleanup == cleanup_policy::always ? registry::state::temporary : registry::state::lasting;
  auto made = co_await shared::provision(admin_, std::move(opened), wanted);
  record_ = std::move(made.sandbox);
  has_made_slot_ = made.made_slot;
  is_new_ = true;
  is_pristine_ = !record_->details.holds_role_name && (!plan.source || plan.source->details.generation.empty());
  // An extension may fill an unlogged table, which only an image keeps through a crash.
  if (!plan.extensions.empty() && record_->image.empty()) is_pristine_ = false;
}

task<> sandbox::apply_setup() {
  is_pristine_ = false;
  co_return;
}

task<> sandbox::attach(registry::record existing) {
  record_ = std::move(existing);
  generation_ = server_.generation;
  co_return;
}

task<> sandbox::restore_login() {
  if (record_->in_use) co_return;  // A live run's login is left alone.
  const auto verifier = co_await verifier_for(server_, record_->salt);
  co_await admin_.query(pg::sql("{} ALTER ROLE {} LOGIN; {}", lock_row(*record_), pg::name(record_->role),
                                set_password(server_, record_->role, verifier)));
}

task<> sandbox::hold(const registry::record& object) {
  if (server_.run_locks) server_.run_locks->hold(registry::use_lock(object.id));
  co_await admin_.lock_shared(registry::use_lock(object.id));
}

task<> sandbox::begin_use() {
  co_await pgsandbox::sandbox::begin_use();
  const auto& object = *record_;
  // A live run's password has no expiry, since the clock can jump past one, as when a laptop wakes.
  co_await admin_.query(pg::sql("{} {} ALTER ROLE {} VALID UNTIL 'infinity'", lock_row(object),
                                registry::make_lasting(object.id), pg::name(object.role)));
}

task<> sandbox::let_go(const registry::record& object) {
  if (server_.run_locks) server_.run_locks->release(registry::use_lock(object.id));
  co_await admin_.unlock_shared(registry::use_lock(object.id));
}

task<std::optional<timestamp>> sandbox::renew(registry::record object) {
  const auto renewed = registry::first_record(co_await admin_.query(registry::renew(pg::sql("id = {}", object.id))));
  if (!renewed) co_return std::nullopt;
  co_return renewed->expires_at;
}

task<std::string> sandbox::inspect_for_copying() {
  const auto outside = co_await inspect_shared_catalogs(admin_, *record_, record_->may_create_databases);
  const auto inside = co_await inspect_database(admin_, *record_, copy_role::different);
  auto& details = record_->details;
  details.inspected = true;
  details.digest = inside.digest;
  details.role_columns = inside.role_columns;
  const bool is_bound = co_await is_bound_to_generation(admin_, inside, generation_);
  if (is_bound) details.generation = generation_;
  const auto obstacle = outside.empty() ? inside.obstacle : outside;
  co_return obstacle.empty() || !server_.is_ours() ? obstacle : obstacle + "; --private-server caches a whole server";
}

task<registry::record> sandbox::make_template(registry::record built) {
  co_await lock_out(admin_, built);
  built.details.size_bytes = co_await size_of_database(admin_, built.database);
  built.details.traits = co_await read_traits(admin_, built, traits_of::both);

  const auto old_name = pg::name(built.database);
  co_await admin_.query(pg::sql("ALTER DATABASE {} ALLOW_CONNECTIONS false IS_TEMPLATE false", old_name));
  co_await empty_database(admin_, built.database);
  built.database = internal_name("template", built.id);
  // The builder must own no database, or REASSIGN OWNED in a copy would give that away too.
  const auto rows =
      co_await admin_.query(pg::sql("ALTER DATABASE {0} RENAME TO {1}; ALTER DATABASE {1} OWNER TO {2}; {3}", old_name,
                                    pg::name(built.database), pg::name(server_.admin_role), registry::seal(built)));
  co_return registry::all_records(rows).at(0);
}

task<removal> sandbox::destroy(registry::record object) {
  std::optional<removal> outcome;
  co_await remove_patiently(admin_, object.id, outcome);
  // Its slot stays, and with it the working copies of its leases.
  const bool adds_to_cache = !is_new_ || has_made_slot_ || options().pool > 0;
  if (!object.image.empty() && (adds_to_cache || provider_.cache_looks_too_large())) {
    const auto thrown = co_await os::attempt(os::limited(provider_.trim_cache(), os::sleep(std::chrono::seconds(30))));
    if (thrown) context().inform("could not trim the cache. " + to_error(thrown).message);
  }
  co_return outcome.value();
}

task<> sandbox::leave_once(const registry::record& object, std::optional<timestamp>& expiry) {
  const auto databases = co_await admin_.query(
      pg::sql("SELECT FROM pg_database WHERE datname = {} OR datdba = to_regrole(quote_ident({}))", object.database,
              object.role));
  if (databases.empty()) co_return;
  expiry = co_await renew(object);
  if (!expiry) co_return;
  co_await admin_.query(registry::make_lasting(object.id));
  co_await let_go(object);
  // Another run that is using it keeps its login. The expiry is rounded up, since it has a fraction.
  const auto locks = co_await registry::locks_in_use(admin_);
  std::string until = "infinity";
  if (!locks.contains(registry::use_lock(object.id))) until = to_string(*expiry + std::chrono::seconds(1));
  co_await admin_.query(pg::sql("{} ALTER ROLE {} VALID UNTIL {}", lock_row(object), pg::name(object.role), until));
}

task<std::optional<timestamp>> sandbox::leave(registry::record object) {
  std::optional<timestamp> expiry;
  const auto drop_leases = [&] { return remove_unkept_leases(admin_, object.id); };
  const auto set_expiry = [&] { return leave_once(object, expiry); };
  if (options().pool > 0) co_await keep_trying(admin_, drop_leases);
  co_await keep_trying(admin_, set_expiry);
  co_return expiry;
}

task<> sandbox::add_lease(admin_session& admin, registry::record lease, task<> creation) {
  return admin.pinned(register_and_create(admin, std::move(lease), std::move(creation)));
}

task<> sandbox::remove_lease(admin_session& admin, registry::record lease) {
  std::optional<removal> outcome;
  co_await remove_patiently(admin, lease.id, outcome);
}

task<> sandbox::keep_lease(registry::record lease) {
  const auto mark = [&] { return os::discard(admin_.query(registry::make_lasting(lease.id))); };
  co_await keep_trying(admin_, mark);
}

task<> sandbox::maintain(os::event& released) {
  if (!is_new_) co_return;
  // If this fails, later steps only take longer.
  if (record_ && !record_->image.empty()) co_await os::attempt(prepare_reuse(admin_, *record_));
  if (provider_.other.sweep) co_await provider_.other.sweep();
  co_await sweep_beside(context(), admin_, released);
}

}  // namespace pgsandbox::shared
