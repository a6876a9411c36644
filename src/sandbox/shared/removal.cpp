#include "sandbox/shared/removal.hpp"

#include "admin/roles.hpp"
#include "registry/locks.hpp"
#include "registry/transitions.hpp"
#include "sandbox/sandbox.hpp"
#include "sandbox/shared/slots.hpp"

namespace pgsandbox::shared {
namespace {

task<> drop_role_and_row(admin_session& admin, const registry::record& object, bool has_own_role) {
  auto statements = registry::unregister(object.id);
  if (has_own_role) statements += pg::sql("DROP ROLE IF EXISTS {};", pg::name(object.role));
  statements += registry::unlock_work(object.id);
  const auto problem = co_await admin.try_query(statements);
  if (!problem) co_return;
  if (!problem->is(pg::sqlstate::dependent_objects)) throw pg::error{*problem};
  co_await drop_belongings(admin, object.role);
  co_await admin.query(statements);
}

task<removal> lock_and_remove(admin_session& admin, std::string id, std::optional<std::string> only_under) {
  const auto family = registry::all_records(co_await admin.query(pg::sql(
      "{} {}", registry::lock_for_work(id), registry::select_where(pg::sql("{} IN (id, sandbox_id, source_id)", id)))));
  const auto object = std::ranges::find(family, id, &registry::record::id);
  if (object == family.end() || (only_under && object->sandbox_id != only_under && object->source_id != only_under)) {
    co_await admin.query(registry::unlock_work(id));
    co_return removal::already_absent;
  }

  bool has_own_role = false;
  if (object->kind != registry::kind::lease) has_own_role = co_await lock_out(admin, *object);
  for (const auto& member : family) {
    if (member.id != id) co_await remove(admin, member.id, id);
  }
  if (!has_own_role) co_await empty_database(admin, object->database);
  const auto database = database_of(*object);
  const auto outcome = co_await drop_linked(admin, database);
  std::optional<bool> reusable;
  co_await os::both(recycle_copy(admin.server(), database), os::store_in(reusable, can_serve_again(admin, *object)));
  if (reusable.value()) {
    co_await free_slot(admin, *object);
    co_return outcome;
  }
  if (owns_image(*object)) co_await drop_image(admin, object->image);
  if (object->may_create_databases) {
    const auto others = co_await databases_owned_by(admin, object->role);
    for (const auto& other : others) co_await drop_database(admin, other);
  }
  co_await drop_role_and_row(admin, *object, has_own_role);
  co_return outcome;
}

}  // namespace

task<removal> remove(admin_session& admin, std::string id, std::optional<std::string> only_under) {
  return admin.pinned(lock_and_remove(admin, std::move(id), std::move(only_under)));
}

task<> remove_unkept_leases(admin_session& admin, std::string sandbox_id) {
  const auto rows = co_await admin.query(
      pg::sql("SELECT id FROM pgsandbox.objects WHERE sandbox_id = {} AND state = 'temporary'", sandbox_id));
  for (const auto& row : rows) co_await remove(admin, row.text(0));
}

}  // namespace pgsandbox::shared
