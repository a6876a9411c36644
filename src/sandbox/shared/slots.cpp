#include "sandbox/shared/slots.hpp"

#include <fmt/ranges.h>

#include "admin/rewinding.hpp"
#include "base/names.hpp"
#include "catalog/stored_names.hpp"
#include "registry/locks.hpp"
#include "registry/transitions.hpp"
#include "sandbox/eviction.hpp"

namespace pgsandbox::shared {
namespace {

using namespace std::chrono_literals;

pg::fragment starting_sessions(const pg::fragment& among) {
  return pg::sql(R"(
      SELECT pid FROM pg_lock_status() WHERE locktype = 'virtualxid' AND {}
      EXCEPT SELECT pid FROM pg_stat_get_activity(NULL) WHERE state IS DISTINCT FROM 'starting';)",
                 among);
}

/// A session that passed the login check just before the lock-out is not yet listed under its role.
task<> until_starting_sessions_are_listed(admin_session& admin) {
  auto among = pg::raw("true");
  for (;; co_await os::sleep(500us)) {
    const auto starting = co_await admin.query(starting_sessions(among));
    if (starting.empty()) co_return;
    among = pg::sql("pid = ANY ({})", fmt::format("{{{}}}", fmt::join(pg::first_column(starting), ",")));
  }
}

/// Gives a row if the role has nothing outside its image, and the hollow database is young. Autovacuum would try to
/// visit that long before its transaction ids wrap around.
pg::fragment is_as_it_was_made(const registry::record& sandbox) {
  return pg::sql(R"(
      SELECT FROM pg_authid r, pg_database hollow
      WHERE rolname = {0} AND hollow.datname = {1} AND age(hollow.datfrozenxid) < 100000000
        AND rolinherit AND rolconnlimit = -1
        AND NOT (rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication OR rolbypassrls)
        AND (SELECT 1 FROM pg_shdepend WHERE refclassid = r.tableoid AND refobjid = r.oid
               AND dbid <> ALL (ARRAY(SELECT oid FROM pg_database WHERE datname IN ({1}, {2})))
             UNION ALL SELECT 1 FROM pg_auth_members WHERE r.oid IN (roleid, member, grantor)
             UNION ALL SELECT 1 FROM pg_shdescription WHERE objoid = r.oid
             UNION ALL SELECT 1 FROM pg_stat_get_activity(NULL) WHERE usesysid = r.oid LIMIT 1) IS NULL)",
                 sandbox.role, hollow_of(sandbox.image), blank_of(sandbox.image));
}

/// Otherwise it would show the statements of the role's earlier sandboxes.
task<> forget_statements(pg::connection& inside, const std::string& role) {
  const auto commands = co_await inside.query(pg::sql(R"(
      SELECT format('SELECT %s.pg_stat_statements_reset(%s)', extnamespace::regnamespace, quote_ident({})::regrole::oid)
      FROM pg_extension WHERE extname = 'pg_stat_statements' AND current_setting('pg_stat_statements.max', true) <> '')",
                                                      role));
  for (const auto& each : commands) {
    const pg::fragment command{each.text(0)};
    co_await inside.query(command);
  }
}

}  // namespace

std::string slot_recipe(const server& target, const order& plan) {
  if (!can_rewind(target) || plan.may_be_sealed) return "";
  // The cache must have room for the template, an image and a working copy.
  if (plan.source && (plan.source->state != registry::state::published ||
                      3 * megabytes_of(*plan.source) > target.rules.max_cache_megabytes)) {
    return "";
  }
  return fmt::format("{} {} {} {}", target.rules.database_prefix, plan.extensions, plan.extension_versions,
                     plan.source ? plan.source->id : "");
}

std::string role_at_rest(const server& target, const std::string& image) {
  return role_name(target.rules.database_prefix, image);
}

pg::fragment claim_slot(const registry::record& wanted, const pg::fragment& condition) {
  // The last used, so that those made for a crowd can expire.
  return registry::claim(wanted, pg::sql(R"({} AND id = (
        SELECT id FROM pgsandbox.objects
        WHERE CASE WHEN state = 'free' AND recipe = {} AND epoch = {} AND expires_at > now()
              THEN pg_try_advisory_xact_lock_shared(use_lock + 1) END
        ORDER BY used_at DESC LIMIT 1 FOR UPDATE SKIP LOCKED))",
                                         condition, wanted.recipe, wanted.epoch));
}

task<> make_slot(admin_session& admin, registry::record& sandbox, const order& plan) {
  sandbox.details.size_bytes = co_await size_of_database(admin, sandbox.database);
  if (plan.source) sandbox.details.template_id = plan.source->id;
  co_await replace_with_linked(admin, database_of(sandbox), sandbox.role);
}

bool needs_personalising(const registry::record& sandbox) {
  return sandbox.details.holds_role_name || std::ranges::count(sandbox.details.extensions, "pg_stat_statements") > 0;
}

task<> personalise(admin_session& admin, const registry::record& sandbox, const order& plan) {
  auto inside = co_await admin.visit(sandbox.database);
  if (sandbox.details.holds_role_name) {
    const auto old_name = role_at_rest(server_of(admin), sandbox.image);
    const bool has_schema = co_await catalog::has_schema_named(inside, old_name);
    if (has_schema)
      co_await inside.query(pg::sql("ALTER SCHEMA {} RENAME TO {}", pg::name(old_name), pg::name(sandbox.role)));
    co_await catalog::rewrite_role_name(inside, plan.source.value().details.role_columns, old_name, sandbox.role);
  }
  co_await forget_statements(inside, sandbox.role);
  co_await inside.leave();
}

task<> prepare_reuse(admin_session& admin, registry::record sandbox) {
  // A session's first run of these takes twice as long as its second.
  co_await admin.query(pg::sql("{} {}", starting_sessions(pg::raw("true")), is_as_it_was_made(sandbox)));
  co_await make_blank(admin, sandbox.image);
}

task<bool> can_serve_again(admin_session& admin, const registry::record& object) {
  if (object.image.empty() || object.kind != registry::kind::sandbox || object.state == registry::state::creating ||
      object.epoch != server_of(admin).epoch) {
    co_return false;
  }
  if (const auto& source = object.details.template_id; !source.empty()) {
    const auto found =
        co_await admin.query(pg::sql("SELECT FROM pgsandbox.objects WHERE id = {} AND state = 'published'", source));
    if (found.empty()) co_return false;
  }
  const bool all_are_listed = co_await os::finishes_within(1s, until_starting_sessions_are_listed(admin));
  if (!all_are_listed) co_return false;
  const auto clean = co_await admin.query(is_as_it_was_made(object));
  co_return !clean.empty();
}

task<> free_slot(admin_session& admin, const registry::record& sandbox) {
  const auto resting = role_at_rest(server_of(admin), sandbox.image);
  co_await admin.query(pg::sql(R"(
      DELETE FROM pg_db_role_setting WHERE setrole = quote_ident({0})::regrole;
      UPDATE pg_authid SET rolname = {1}, rolpassword = NULL, rolvaliduntil = NULL WHERE rolname = {0}; {2} {3})",
                               sandbox.role, resting, registry::free_slot(sandbox, resting),
                               registry::unlock_work(sandbox.id)));
}

}  // namespace pgsandbox::shared
