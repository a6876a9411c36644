#include "store/traits.hpp"

namespace pgsandbox::store {

task<std::string> read_traits(admin& registry, const record& source, role_settings of_role) {
  const auto rows = co_await registry.query(pg::sql(R"(
      SELECT nullif(jsonb_strip_nulls(jsonb_build_object(
        'comment', shobj_description(d.oid, 'pg_database'),
        'connectionLimit', nullif(d.datconnlimit, -1),
        'grants', (SELECT jsonb_agg(jsonb_build_object(
                     'privilege', privilege_type, 'role', CASE WHEN grantee <> 0 THEN pg_get_userbyid(grantee) END))
                   FROM aclexplode(d.datacl) WHERE grantee <> d.datdba),
        'settings', (SELECT jsonb_agg(jsonb_build_object(
                       'ofDatabase', setdatabase <> 0, 'ofRole', setrole <> 0, 'name', split_part(setting, '=', 1),
                       'value', replace(substr(setting, strpos(setting, '=') + 1), r.rolname, '<role>')))
                     FROM pg_db_role_setting, unnest(setconfig) setting
                     WHERE setdatabase = d.oid AND setrole IN (0, r.oid)
                        OR {} AND setdatabase = 0 AND setrole = r.oid))), jsonb_build_object())
      FROM pg_database d, pg_roles r WHERE d.datname = {} AND r.rolname = {})",
                                                    of_role == role_settings::include, source.database, source.role));
  co_return rows.empty() ? std::string() : rows.front().text(0);
}

pg::fragment apply_traits(const std::string& traits, const record& target) {
  if (traits.empty()) return {};
  return pg::sql(R"({} {} {}
      DO $$
      DECLARE
        traits jsonb := current_setting('pgsandbox.traits');
        database text := current_setting('pgsandbox.database');
        role text := current_setting('pgsandbox.role');
        item jsonb;
        subject text;
        value text;
      BEGIN
        EXECUTE format('COMMENT ON DATABASE %I IS %L', database, traits ->> 'comment');
        EXECUTE format('ALTER DATABASE %I CONNECTION LIMIT %s', database, coalesce((traits -> 'connectionLimit')::int, -1));
        FOR item IN SELECT jsonb_array_elements(traits -> 'grants') LOOP
          EXECUTE format('GRANT %s ON DATABASE %I TO %s', substring(item ->> 'privilege', '^[A-Z]+$'), database,
                         coalesce(quote_ident(item ->> 'role'), 'PUBLIC'));
        END LOOP;
        FOR item IN SELECT jsonb_array_elements(traits -> 'settings') LOOP
          subject := CASE WHEN NOT (item -> 'ofRole')::boolean THEN format('DATABASE %I', database)
                          WHEN NOT (item -> 'ofDatabase')::boolean THEN format('ROLE %I', role)
                          ELSE format('ROLE %I IN DATABASE %I', role, database) END;
          value := replace(item ->> 'value', '<role>', role);
          IF item ->> 'name' IN ('search_path', 'temp_tablespaces', 'local_preload_libraries') THEN
            -- As a literal, a list would become one quoted item.
            PERFORM set_config(item ->> 'name', value, true);
            EXECUTE format('ALTER %s SET %I FROM CURRENT', subject, item ->> 'name');
            SET LOCAL search_path = pg_catalog;
          ELSE
            EXECUTE format('ALTER %s SET %I TO %L', subject, item ->> 'name', value);
          END IF;
        END LOOP;
      END $$;)",
                 pg::bind("traits", traits), pg::bind("database", target.database), pg::bind("role", target.role));
}

}  // namespace pgsandbox::store
