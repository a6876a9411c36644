#include "admin/handover.hpp"

namespace pgsandbox {

namespace {

/// Most relations have no grants, so their owner is one value in each of three catalogs. Writing it there is several
/// times as fast as REASSIGN OWNED, and takes no locks. Nobody else can be in the copy.
pg::fragment rewrite_plain_owners(const std::string& builder, const std::string& heir) {
  return pg::sql(R"(
      SET LOCAL enable_nestloop = off;
      WITH heir AS (SELECT quote_ident({1})::regrole),
      relation AS (
        UPDATE pg_class SET relowner = (TABLE heir)
        WHERE relowner = (SELECT quote_ident({0})::regrole) AND relkind <> 'c' AND relacl IS NULL
          AND oid NOT IN (SELECT attrelid FROM pg_attribute WHERE attacl IS NOT NULL
                          UNION ALL SELECT typrelid FROM pg_type WHERE typacl IS NOT NULL)
        RETURNING oid, reltype),
      row_type AS (
        UPDATE pg_type SET typowner = (TABLE heir)
        WHERE oid IN (SELECT unnest(ARRAY[oid, typarray]) FROM pg_type WHERE oid IN (SELECT reltype FROM relation)))
      UPDATE pg_shdepend SET refobjid = (TABLE heir)
      WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) AND deptype = 'o'
        AND classid = 'pg_class'::regclass AND objid IN (SELECT oid FROM relation))",
                 builder, heir);
}

/// REASSIGN OWNED locks every table and index at once, which a large schema's server may have no room for.
task<> reassign_tables_in_batches(pg::connection& copy, const std::string& builder, const std::string& heir) {
  const auto batches = co_await copy.query(pg::sql(R"(
      SELECT string_agg(command, '') FROM (
        SELECT format('ALTER SCHEMA %I OWNER TO %I;', nspname, {1}), -1 FROM pg_namespace
        WHERE pg_get_userbyid(nspowner) = {0}
        UNION ALL SELECT format('ALTER TABLE %s OWNER TO %I;', oid::regclass, {1}), row_number() OVER () / 50 FROM pg_class
        WHERE relowner = quote_ident({0})::regrole AND relkind IN ('r', 'p', 'v', 'm')) step(command, batch)
      WHERE (SELECT count(*) FROM pg_class) > 2000 GROUP BY batch ORDER BY batch)",
                                                   builder, heir));
  for (const auto& batch : batches) {
    const pg::fragment commands{batch.text(0)};
    co_await copy.query(commands);
  }
}

}  // namespace

task<> give_public_schema(pg::connection& inside, const server& target, std::string role) {
  if (!must_give_public_schema(target)) co_return;
  if (target.major >= 15) role = "pg_database_owner";
  co_await inside.query(pg::sql("ALTER SCHEMA public OWNER TO {}", pg::name(role)));
}

task<> record_public_schema_as_given(pg::connection& inside, const server& target, std::string role) {
  if (target.major >= 15 || !target.superuser) co_return;
  co_await inside.query(pg::sql(R"(
      UPDATE pg_init_privs SET initprivs = ARRAY[format('%1$I=UC/%1$I', {0}), format('=UC/%I', {0})]::aclitem[]
      WHERE classoid = 'pg_namespace'::regclass AND objoid = to_regnamespace('public'))",
                                role));
}

task<> hand_over(pg::connection& copy, const server& target, std::string builder, std::string heir) {
  // On a configured server, a preloaded extension may need to see each change of owner.
  if (target.is_ours()) co_await copy.query(rewrite_plain_owners(builder, heir));
  co_await reassign_tables_in_batches(copy, builder, heir);
  co_await copy.query(pg::sql(R"({} {}
      DO $$
      DECLARE
        builder regrole := quote_ident(current_setting('pgsandbox.builder'))::regrole;
        heir regrole := quote_ident(current_setting('pgsandbox.heir'))::regrole;
        item record;
        command text;
      BEGIN
        -- Schemas first: unless the admin is a superuser, the heir needs CREATE wherever it is given something.
        FOR item IN SELECT nspname FROM pg_namespace WHERE nspowner = builder LOOP
          EXECUTE format('ALTER SCHEMA %I OWNER TO %s', item.nspname, heir);
        END LOOP;
        -- The "$user" in search_path finds this one by its name.
        IF to_regnamespace(builder::text) IS NOT NULL THEN EXECUTE format('ALTER SCHEMA %s RENAME TO %s', builder, heir); END IF;
        EXECUTE format('REASSIGN OWNED BY %s TO %s', builder, heir);

        FOR command IN
          SELECT format('ALTER POLICY %I ON %s TO %s', polname, polrelid::regclass,
                        array_to_string(array_replace(polroles, builder::oid, heir::oid)::regrole[], ', '))
          FROM pg_policy WHERE builder = ANY (polroles)
        LOOP EXECUTE command; END LOOP;

        FOR item IN
          SELECT defaclacl, defaclnamespace = 0 AS replaces_built_in,
                 format('ALTER DEFAULT PRIVILEGES FOR ROLE %s %s', heir,
                        'IN SCHEMA ' || nullif(defaclnamespace, 0)::regnamespace) AS head,
                 CASE defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES' WHEN 'f' THEN 'FUNCTIONS'
                                    WHEN 'T' THEN 'TYPES' WHEN 'n' THEN 'SCHEMAS' ELSE 'LARGE OBJECTS' END AS objects
          FROM pg_default_acl WHERE defaclrole = builder
        LOOP
          IF item.replaces_built_in THEN
            EXECUTE format('%s REVOKE ALL ON %s FROM PUBLIC, %s', item.head, item.objects, heir);
          END IF;
          FOR command IN
            SELECT format('%s GRANT %s ON %s TO %s %s', item.head, privilege_type, item.objects,
                          CASE grantee WHEN 0 THEN 'PUBLIC' WHEN builder THEN heir::text ELSE grantee::regrole::text END,
                          CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
            FROM aclexplode(CASE WHEN cardinality(item.defaclacl) > 0 THEN item.defaclacl END)
          LOOP EXECUTE command; END LOOP;
        END LOOP;

        -- Grants to the builder on what it does not own, such as the public schema.
        FOR command IN
          SELECT format('GRANT %s %s ON %s TO %s %s', a.privilege_type, '(' || o.column_name || ')', o.target, heir,
                        CASE WHEN a.is_grantable THEN 'WITH GRANT OPTION' END)
          FROM pg_shdepend d, LATERAL (
            SELECT 'SCHEMA ' || oid::regnamespace, NULL, nspacl FROM pg_namespace
            WHERE (tableoid, oid) = (d.classid, d.objid)
            UNION ALL SELECT 'TABLE ' || oid::regclass, NULL, relacl FROM pg_class
            WHERE (tableoid, oid, 0) = (d.classid, d.objid, d.objsubid)
            UNION ALL SELECT 'TABLE ' || attrelid::regclass, quote_ident(attname), attacl FROM pg_attribute
            WHERE ('pg_class'::regclass, attrelid, attnum) = (d.classid, d.objid, d.objsubid)
            UNION ALL SELECT 'ROUTINE ' || oid::regprocedure, NULL, proacl FROM pg_proc
            WHERE (tableoid, oid) = (d.classid, d.objid)
            UNION ALL SELECT 'TYPE ' || oid::regtype, NULL, typacl FROM pg_type
            WHERE (tableoid, oid) = (d.classid, d.objid)) o(target, column_name, acl), aclexplode(o.acl) a
          WHERE d.refobjid = builder AND d.deptype = 'a' AND a.grantee = builder
            AND d.dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
        LOOP EXECUTE command; END LOOP;

        EXECUTE format('DROP OWNED BY %s', builder);
      END $$)",
                              pg::bind("builder", builder), pg::bind("heir", heir)));
}

}  // namespace pgsandbox
