#include "catalog/sources.hpp"

#include <algorithm>
#include <iterator>

namespace pgsandbox::catalog {
namespace {

std::vector<source> schemas_and_extensions() {
  return {
      {.from = "namespace",
       .object = "oid, 0",
       .line = "'schema', nspname, pg_get_userbyid(nspowner)",
       .identity = "'schema', quote_ident(nspname), NULL",
       .definition = R"(concat('CREATE SCHEMA ', quote_ident(nspname),
           ' AUTHORIZATION ' || nullif(nspowner, (TABLE us))::regrole))"},
      {.from = "pg_extension",
       .object = "oid, 0",
       .line = "'extension', extname, extversion, extnamespace::regnamespace",
       .identity = "'extension', quote_ident(extname), NULL",
       .definition =
           "format('CREATE EXTENSION %I SCHEMA %s VERSION %L', extname, extnamespace::regnamespace, extversion)"},
  };
}

/// Of a row of pg_default_acl.
constexpr std::string_view default_target = R"(CASE defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES'
    WHEN 'f' THEN 'FUNCTIONS' WHEN 'T' THEN 'TYPES' WHEN 'n' THEN 'SCHEMAS' ELSE 'LARGE OBJECTS' END)";

/// The statements that lead from the privileges that each object starts with to those that it has.
source grant_statements() {
  return {.from = fmt::format(R"((
          SELECT oid, 0 AS number, '' AS opening, NULL AS attribute, relacl AS has,
                 acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner) AS had, oid::regclass::text AS target
          FROM relation WHERE relacl IS NOT NULL
          UNION ALL SELECT attrelid, attnum, '', format(' (%I)', attname), attacl, NULL, attrelid::regclass::text
          FROM pg_attribute WHERE attrelid >= 16384 AND attacl IS NOT NULL AND NOT attisdropped
          UNION ALL SELECT oid, 0, '', NULL, proacl, acldefault('f', proowner), 'ROUTINE ' || oid::regprocedure
          FROM routine WHERE proacl IS NOT NULL
          UNION ALL SELECT oid, 0, '', NULL, typacl, acldefault('T', typowner), 'TYPE ' || oid::regtype
          FROM type WHERE typacl IS NOT NULL
          UNION ALL SELECT oid, 0, '', NULL, nspacl, acldefault('n', nspowner), 'SCHEMA ' || quote_ident(nspname)
          FROM namespace WHERE nspacl IS NOT NULL
          UNION ALL SELECT oid, 0, concat('ALTER DEFAULT PRIVILEGES FOR ROLE ', defaclrole::regrole,
                                          ' IN SCHEMA ' || nullif(defaclnamespace, 0)::regnamespace, ' '), NULL, defaclacl,
                 CASE defaclnamespace WHEN 0 THEN acldefault(replace(defaclobjtype::text, 'S', 's')::"char", defaclrole) END, {}
          FROM pg_default_acl) o, LATERAL (
            SELECT way > 0 AS is_new, grantee, is_grantable,
                   string_agg(concat(privilege_type, attribute), ', ' ORDER BY privilege_type) AS rights
            FROM (SELECT sum(way) AS way, grantee, is_grantable, privilege_type
                  FROM (VALUES (1, has), (-1, had)) v (way, list), aclexplode(CASE WHEN cardinality(list) > 0 THEN list END)
                  GROUP BY 2, 3, 4 HAVING sum(way) <> 0) d
            GROUP BY 1, 2, 3) g)",
                              default_target),
          .object = "oid, number",
          .definition =
              R"(opening || format(CASE WHEN is_new THEN 'GRANT %s ON %s TO %s%s' ELSE 'REVOKE %s ON %s FROM %s' END,
          rights, target, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
          CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END))"};
}

// One line for each grant, since their order means nothing. No list at all is the same as the default list.
std::vector<source> privileges() {
  static const auto default_identity = fmt::format(R"('default privileges', concat(
      coalesce(nullif(defaclrole, (TABLE us))::regrole::text, '<role>'), ' on ',
      lower({}), ' in ' || nullif(defaclnamespace, 0)::regnamespace), NULL)",
                                                   default_target);
  return {
      {.from = "relation WHERE relkind NOT IN ('i', 'I', 'c')", .object = "oid, 0", .line = R"('grant', oid::regclass,
           unnest(coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner))))"},
      {.from = R"(pg_attribute WHERE attrelid >= 16384 AND attacl IS NOT NULL AND NOT attisdropped
           AND (attrelid IN (SELECT oid FROM relation)) IS TRUE)",
       .object = "attrelid, attnum",
       .line = "'grant', attrelid::regclass, attname, unnest(attacl)",
       // A system column has no other source.
       .identity = "'column', attrelid::regclass || '.' || quote_ident(attname), attrelid::regclass::text"},
      {.from = "routine",
       .object = "oid, 0",
       .line = "'grant', oid::regprocedure, unnest(coalesce(proacl, acldefault('f', proowner)))"},
      {.from = "type",
       .object = "oid, 0",
       .line = "'grant type', oid::regtype, unnest(coalesce(typacl, acldefault('T', typowner)))"},
      {.from = "namespace",
       .object = "oid, 0",
       .line = "'grant schema', nspname, unnest(coalesce(nspacl, acldefault('n', nspowner)))"},
      {.from = "pg_default_acl",
       .object = "oid, 0",
       .line = R"('default grant', defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype,
           unnest(defaclacl || NULL::aclitem))",
       .identity = default_identity},
      grant_statements(),
  };
}

/// A comment stands alone only if no other source knows its object.
source comments() {
  return {.from = R"(pg_description WHERE (objoid >= 16384 OR objoid = 2200) AND objoid NOT IN (TABLE member)
              AND classoid NOT IN ('pg_extension'::regclass, 'pg_largeobject'::regclass))",
          .object = "objoid, objsubid",
          .line = "'comment', pg_describe_object(classoid, objoid, objsubid), description",
          .identity = "'comment', pg_describe_object(classoid, objoid, objsubid), NULL",
          .definition = R"((SELECT format('COMMENT ON %s %s IS %L',
              upper(regexp_replace(o.type, '.* (column|constraint)$', '\1')), o.identity, description)
              FROM pg_identify_object(classoid, objoid, objsubid) o))"};
}

std::vector<source> all_sources(int major) {
  auto all = relation_sources(major);
  for (auto* const more : {routine_and_type_sources, schemas_and_extensions, privileges})
    std::ranges::move(more(), std::back_inserter(all));
  all.push_back(comments());
  return all;
}

/// Fixes how constants are printed. The last keeps plans linear: a new catalog has no statistics.
pg::fragment reading_settings() {
  return pg::raw(R"(
      SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL TimeZone = UTC;
      SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = hex; SET LOCAL lc_monetary = 'C';
      SET LOCAL quote_all_identifiers = off; SET LOCAL standard_conforming_strings = on; SET LOCAL work_mem = '64MB';
      SET LOCAL enable_nestloop = off;)");
}

}  // namespace

// OIDs under 16384 are PostgreSQL's own, and an extension stands for its members.
pg::fragment user_objects() {
  return pg::raw(R"(
      member AS MATERIALIZED (SELECT objid FROM pg_depend WHERE deptype = 'e'),
      namespace AS MATERIALIZED (
        SELECT * FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'),
      relation AS MATERIALIZED (
        SELECT * FROM pg_class
        WHERE oid >= 16384 AND relpersistence <> 't' AND relnamespace <> 'pg_toast'::regnamespace
          AND oid NOT IN (TABLE member)),
      routine AS MATERIALIZED (
        SELECT * FROM pg_proc
        WHERE oid >= 16384 AND pronamespace IN (SELECT oid FROM namespace) AND oid NOT IN (TABLE member)),
      type AS MATERIALIZED (
        SELECT * FROM pg_type t
        WHERE oid >= 16384 AND typcategory <> 'A' AND oid NOT IN (TABLE member)
          AND typnamespace IN (SELECT oid FROM namespace)
          AND (typrelid = 0 OR (SELECT relkind FROM pg_class WHERE oid = t.typrelid) = 'c')
        UNION ALL SELECT * FROM pg_type
        WHERE oid >= 16384 AND typcategory = 'A' AND typtype = 'd' AND oid NOT IN (TABLE member)))");
}

// PostgreSQL prints `varchar_column IN (...)` in one way at first and in another after a dump; the two regular
// expressions make them one.
pg::fragment normalised(const pg::fragment& text, const std::string& role, const std::string& former_role) {
  return pg::sql(R"(
      replace(replace(CASE WHEN strpos({0}, 'ARRAY[') = 0 THEN {0} ELSE
        regexp_replace(regexp_replace({0}, $$\(('(?:[^']|'')*'::character varying)\)::text$$, $$\1$$, 'g'),
                       $$\((ARRAY\[[^]]*character varying\])\)::text\[\]$$, $$\1$$, 'g') END,
        {1}, '<role>'), {2}, '<role>'))",
                 text, role, former_role);
}

// Most schemas use few of these catalogs, and planning to read them would take a third of the time.
task<std::vector<source>> begin_reading(pg::connection& database) {
  const auto unused = co_await database.query(pg::sql(R"(
      BEGIN ISOLATION LEVEL REPEATABLE READ; {}
      SELECT 'pg_aggregate' WHERE NOT EXISTS (SELECT FROM pg_aggregate WHERE aggfnoid >= 16384)
      UNION ALL SELECT 'pg_cast' WHERE NOT EXISTS (SELECT FROM pg_cast WHERE oid >= 16384)
      UNION ALL SELECT 'pg_collation' WHERE NOT EXISTS (SELECT FROM pg_collation WHERE oid >= 16384)
      UNION ALL SELECT 'pg_conversion' WHERE NOT EXISTS (SELECT FROM pg_conversion WHERE oid >= 16384)
      UNION ALL SELECT 'pg_operator' WHERE NOT EXISTS (SELECT FROM pg_operator WHERE oid >= 16384)
      UNION ALL SELECT 'pg_rewrite' WHERE NOT EXISTS (SELECT FROM pg_rewrite WHERE oid >= 16384)
      UNION ALL SELECT 'pg_ts_config' WHERE NOT EXISTS (SELECT FROM pg_ts_config WHERE oid >= 16384)
      UNION ALL SELECT 'pg_ts_dict' WHERE NOT EXISTS (SELECT FROM pg_ts_dict WHERE oid >= 16384)
      UNION ALL SELECT name FROM unnest('{{pg_foreign_table, pg_inherits, pg_policy, pg_publication, pg_sequence,
                                          pg_statistic_ext, pg_trigger}}'::text[]) name WHERE pg_relation_size(name) = 0
      UNION ALL SELECT 'pg_publication_tables' WHERE pg_relation_size('pg_publication') = 0)",
                                                      reading_settings()));
  const auto names = pg::first_column(unused);
  auto sources = all_sources(database.server_major());
  std::erase_if(sources, [&](const source& each) {
    return std::ranges::count(names, each.from.substr(0, each.from.find(' '))) > 0;
  });
  co_return sources;
}

}  // namespace pgsandbox::catalog
