#include "catalog/stored_names.hpp"

namespace pgsandbox::catalog {
namespace {

// Each table has a transaction of its own, or the locks of a large schema would not fit.
pg::fragment scan_rows() {
  return pg::raw(R"sql(
      DO $$
      DECLARE
        role text := nullif(current_setting('pgsandbox.role'), '');
        database text := current_setting('pgsandbox.database');
        pattern text := (SELECT string_agg(name || '|' || encode(name::bytea, 'hex'), '|')
                         FROM unnest(ARRAY[role, database]) name);
        superuser boolean := current_setting('is_superuser');
        item record;
        whole text[];
        embedded boolean;
        rewritable jsonb := jsonb_build_object();
        obstacle text;
      BEGIN
        FOR item IN
          SELECT c.oid::regclass AS relation, relkind, relforcerowsecurity AND NOT superuser AS hidden,
                 string_agg(format('CASE WHEN bool_or(%I::text COLLATE "C" = $1) THEN %L END', attname, attname), ', ')
                   FILTER (WHERE attgenerated = '') AS equals,
                 string_agg(format('bool_or(nullif(%I::text COLLATE "C", $1) ~ $2)', attname), ' OR ') AS contains
          FROM pg_class c JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
          WHERE c.oid >= 16384 AND relpersistence <> 't' AND attnum > 0 AND NOT attisdropped
            AND CASE WHEN relkind IN ('r', 'm') AND relispopulated THEN pg_relation_size(c.oid) > 0 END
            AND (typcategory NOT IN ('N', 'D', 'B', 'T') AND t.oid <> 'uuid'::regtype
                 OR 'regrole'::regtype IN (t.oid, typbasetype))
          GROUP BY 1, 2, 3
        LOOP
          IF item.hidden THEN EXECUTE format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', item.relation); END IF;
          EXECUTE format('SELECT array_remove(ARRAY[%s]::text[], NULL), %s FROM ONLY %s', item.equals, item.contains,
                         item.relation) INTO whole, embedded USING role, pattern;
          ROLLBACK;
          IF embedded OR item.relkind = 'm' AND cardinality(whole) > 0 THEN
            obstacle := format('the rows of %s', item.relation);
          END IF;
          IF item.relkind = 'r' AND cardinality(whole) > 0 THEN rewritable := rewritable || jsonb_build_object(item.relation::oid, whole); END IF;
        END LOOP;

        FOR item IN SELECT oid FROM pg_largeobject_metadata WHERE obstacle IS NULL LOOP
          IF EXISTS (SELECT FROM unnest(ARRAY[role, database]) name WHERE position(name::bytea IN lo_get(item.oid)) > 0) THEN
            obstacle := format('large object %s', item.oid);
          END IF;
        END LOOP;
        PERFORM set_config('pgsandbox.columns', nullif(rewritable, jsonb_build_object())::text, false),
                set_config('pgsandbox.obstacle', obstacle, false);
      END $$)sql");
}

}  // namespace

task<stored_names> find_stored_names(pg::connection& inside, std::string database, std::string role) {
  co_await inside.query(
      pg::sql("SET pgsandbox.role = {}; SET pgsandbox.database = {}; SET bytea_output = hex", role, database));
  co_await inside.query(scan_rows());
  const auto rows = co_await inside.query(
      pg::raw("SELECT current_setting('pgsandbox.columns'), current_setting('pgsandbox.obstacle')"));
  co_return stored_names{rows.at(0).text(0), rows.at(0).text(1)};
}

task<bool> has_schema_named(pg::connection& inside, std::string role) {
  const auto found = co_await inside.query(pg::sql("SELECT FROM pg_namespace WHERE nspname = {}", role));
  co_return !found.empty();
}

task<> rewrite_role_name(pg::connection& copy, std::string role_columns, std::string old_role, std::string new_role) {
  if (role_columns.empty()) co_return;
  co_await copy.query(pg::sql(R"sql({} {} {}
      DO $$
      DECLARE
        tables jsonb := current_setting('pgsandbox.columns');
        old_role text := current_setting('pgsandbox.old');
        new_role text := current_setting('pgsandbox.new');
        switch_off text;
        switch_on text;
        updates text;
        leftover text;
      BEGIN
        WITH target(oid) AS (SELECT jsonb_object_keys(tables)::oid),
        switch(relation, kind, name, mode) AS (
          SELECT tgrelid, 'TRIGGER', tgname, tgenabled FROM pg_trigger WHERE NOT tgisinternal
          UNION ALL SELECT ev_class, 'RULE', rulename, ev_enabled FROM pg_rewrite),
        action(relation, "off", "on") AS (
          SELECT relation, format('DISABLE %s %I', kind, name),
                 format('ENABLE %s %s %I', CASE mode WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, kind, name)
          FROM switch WHERE mode <> 'D'
          UNION ALL SELECT oid, 'NO FORCE ROW LEVEL SECURITY', 'FORCE ROW LEVEL SECURITY' FROM pg_class
          WHERE relforcerowsecurity)
        SELECT string_agg(format('ALTER TABLE ONLY %s %s;', relation::regclass, "off"), ''),
               string_agg(format('ALTER TABLE ONLY %s %s;', relation::regclass, "on"), '')
        INTO switch_off, switch_on FROM action WHERE relation IN (TABLE target);

        -- One statement, so that foreign keys hold at its end. In a table of one page every row is written again,
        -- which keeps their order.
        SELECT string_agg(format('t%s AS (UPDATE ONLY %s SET %s WHERE %s)', oid, oid::regclass, assignments,
                                 CASE WHEN pg_relation_size(oid) > 8192 THEN matches ELSE 'true' END), ', '),
               string_agg(format('EXISTS (SELECT FROM ONLY %s t WHERE strpos((t.*)::text, %L) > 0)', oid::regclass, old_role),
                          ' OR ')
        INTO updates, leftover
        FROM (SELECT key::oid AS oid,
                     string_agg(format('%1$I = CASE WHEN %1$I::text = %2$L THEN %3$L ELSE %1$I END', name, old_role, new_role),
                                ', ') AS assignments,
                     string_agg(format('%I::text = %L', name, old_role), ' OR ') AS matches
              FROM jsonb_each(tables), jsonb_array_elements_text(value) name GROUP BY 1) each_table;

        IF current_setting('is_superuser')::boolean THEN SET LOCAL session_replication_role = replica; END IF;
        -- Constraints and indexes may call the user's functions.
        PERFORM set_config('role', new_role, true), set_config('search_path', '"$user", public', true);
        EXECUTE concat(switch_off, 'WITH ', updates, ' SELECT; SET CONSTRAINTS ALL IMMEDIATE');
        EXECUTE 'SELECT ' || leftover INTO leftover;
        IF leftover::boolean THEN RAISE 'a generated column keeps the old role''s name'; END IF;
        EXECUTE coalesce(switch_on, '');
      END $$)sql",
                              pg::bind("columns", role_columns), pg::bind("old", old_role), pg::bind("new", new_role)));
}

}  // namespace pgsandbox::catalog
