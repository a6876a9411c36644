#include "admin/inspection.hpp"

#include <fmt/ranges.h>

#include "catalog/digest.hpp"
#include "catalog/stored_names.hpp"

namespace pgsandbox {
namespace {

task<> look_for_unlogged(pg::connection& database, inspection& found) {
  const auto rows = co_await database.query(pg::raw(R"(
      SELECT count(*) > 0, coalesce(bool_or(pg_relation_size(oid) > 0), false)
      FROM pg_class WHERE relpersistence = 'u' AND relkind IN ('r', 'S'))"));
  found.has_unlogged_tables = rows.at(0).flag(0);
  found.has_unlogged_data = rows.at(0).flag(1);
}

task<> look_inside(admin_session& admin, const database_ref& sandbox, copy_role role, inspection& found) {
  auto inside = co_await admin.visit(sandbox.database);
  const auto schema = co_await catalog::read_schema(inside, sandbox.role, sandbox.database);
  found.digest = schema.digest;
  const std::string changing_role = role == copy_role::different ? sandbox.role : "";
  const auto names = co_await catalog::find_stored_names(inside, sandbox.database, changing_role);
  found.role_columns = names.role_columns;
  co_await look_for_unlogged(inside, found);
  co_await inside.leave();
  if (schema.mentions_text) found.obstacle = "the schema holds the database's name";
  if (!names.obstacle.empty()) found.obstacle = "the role's or the database's name is in " + names.obstacle;
}

}  // namespace

task<inspection> inspect_database(admin_session& admin, database_ref sandbox, copy_role role) {
  inspection found;
  try {
    co_await look_inside(admin, sandbox, role, found);
  } catch (const pg::error& problem) {
    const bool is_closed = problem.is(pg::sqlstate::wrong_state) || problem.is(pg::sqlstate::no_such_database);
    if (problem.is_shortage() || (problem.is_connection_failure() && !is_closed)) throw;
    found.obstacle = fmt::format("its database cannot be read. {}", problem.what());
  }
  co_return found;
}

task<bool> is_bound_to_generation(admin_session& admin, const inspection& found, std::string generation) {
  if (found.has_unlogged_data || !found.has_unlogged_tables) co_return found.has_unlogged_data;
  co_await admin.query(pg::raw("SELECT"));  // A new generation is known only once we have connected again.
  co_return generation != admin.server().generation;
}

task<std::string> inspect_shared_catalogs(admin_session& admin, database_ref sandbox, bool may_create_databases,
                                          std::vector<std::string> ignored) {
  const auto rows = co_await admin.query(pg::sql(R"(
      WITH own AS (SELECT oid FROM pg_database WHERE datname = {0} OR datname = ANY (string_to_array({4}, ' ')))
      SELECT CASE
        WHEN d.datdba IS DISTINCT FROM r.oid
             OR EXISTS (SELECT FROM pg_database WHERE datdba = r.oid AND oid NOT IN (TABLE own))
          THEN 'set-up created or dropped a database'
        WHEN EXISTS (SELECT FROM pg_auth_members WHERE member = r.oid OR roleid = r.oid AND pg_get_userbyid(member) <> {2})
          THEN 'its role was granted to another, or another to it'
        WHEN rolsuper OR rolcreaterole OR rolreplication OR rolbypassrls OR NOT rolinherit OR rolconnlimit <> -1
             OR rolcreatedb <> {3} OR shobj_description(r.oid, 'pg_authid') IS NOT NULL
          THEN 'its role was altered'
        WHEN EXISTS (SELECT FROM pg_shdepend WHERE refobjid = r.oid AND dbid NOT IN (TABLE own) AND objid NOT IN (TABLE own)
                       AND dbid NOT IN (SELECT oid FROM pg_database WHERE datname ~ '^_pgsandbox_(hollow|blank)_'))
          THEN 'its role has objects or privileges outside its database'
        WHEN EXISTS (SELECT FROM pg_shdepend WHERE refobjid = r.oid AND dbid = d.oid AND (
                       classid = 'pg_user_mapping'::regclass OR deptype = 'a' AND classid IN (
                         'pg_foreign_server'::regclass, 'pg_foreign_data_wrapper'::regclass, 'pg_language'::regclass,
                         'pg_largeobject'::regclass, 'pg_default_acl'::regclass) AND NOT EXISTS (
                           SELECT FROM pg_shdepend o WHERE (o.dbid, o.classid, o.objid, o.refobjid, o.deptype) =
                             (d.oid, pg_shdepend.classid, pg_shdepend.objid, r.oid, 'o'))))
          THEN 'its role has a user mapping, or a grant that cannot be handed on'
        WHEN EXISTS (SELECT FROM pg_prepared_xacts WHERE database = d.datname) THEN 'a transaction is left prepared'
        WHEN EXISTS (SELECT FROM pg_replication_slots WHERE datoid = d.oid) THEN 'it has a replication slot'
        END
      FROM pg_roles r LEFT JOIN pg_database d ON datname = {0} WHERE rolname = {1})",
                                                 sandbox.database, sandbox.role, admin.server().admin_role,
                                                 may_create_databases, fmt::to_string(fmt::join(ignored, " "))));
  co_return rows.empty() ? std::string("set-up dropped its role") : rows.front().text(0);
}

task<string_map> hash_materialized_views(pg::connection& database) {
  const auto views =
      co_await database.query(pg::raw("SELECT schemaname, matviewname FROM pg_matviews WHERE ispopulated"));
  string_map hashes;
  for (const auto& view : views) {
    const auto rows = co_await database.query(pg::sql("SELECT sum(hashtextextended((v.*)::text, 0)) FROM {}.{} v",
                                                      pg::name(view.text(0)), pg::name(view.text(1))));
    hashes[view.text(0) + "." + view.text(1)] = rows.at(0).text(0);
  }
  co_return hashes;
}

}  // namespace pgsandbox
