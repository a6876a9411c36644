#include "support/mutations.hpp"
#include "support/site.hpp"

using namespace test;

namespace {

struct copy_site : site {
  /// pg_dump's view of a sandbox and its behaviour, with its names taken out.
  std::string observe(const words& options) const {
    const auto result = with_database(options + words{"--quiet"}, R"(
        { pg_dump --enable-row-security --inserts && psql -XAtq -v ON_ERROR_STOP=1 -f )" SOURCE_PATH
                                                                  R"(/tests/cli/behaviour.sql; } |
        sed "s/$PGUSER/ROLE/g; /^.\(un\)\?restrict /d")");
    BOOST_TEST(result.out.ends_with("done\n"), result.err);
    CHECK_LACKS(result.err, "pgsandbox: ");
    return result.out;
  }

  void check_same(const std::string& fresh, const std::string& copy) const {
    write("fresh", fresh);
    write("copy", copy);
    BOOST_TEST(shell("diff fresh copy").out == "");
  }

  words migrate{"--setup", "psql -Xq -v ON_ERROR_STOP=1 -f " SOURCE_PATH "/tests/cli/everything.sql"};
};

}  // namespace

// ctest: superuser limited sql
BOOST_FIXTURE_TEST_SUITE(copies, copy_site)

BOOST_AUTO_TEST_CASE(a_cached_copy_equals_a_fresh_migration) {
  const auto fresh = observe(migrate);
  CHECK_CONTAINS(fresh, "CREATE POLICY mine ON app.notes TO ROLE");
  CHECK_CONTAINS(fresh, "work_mem|7168");
  write("m", "");
  const auto cached = migrate + words{"--template-input", "m"};
  for (int round = 0; round < 3; ++round) check_same(fresh, observe(cached));
  BOOST_TEST(run(cached, "true")["/template/outcome"] == "hit");
}

// pg_dump shows no owner for row types, TOAST tables or indexes, nor what DROP OWNED goes by.
BOOST_AUTO_TEST_CASE(the_catalogs_of_a_copy_name_the_owners_that_a_fresh_migration_would) {
  write("grants.sql", R"(
      create table plain(id serial primary key, body text);
      create table on_table(id serial primary key, body text); grant select on on_table to public;
      create table on_column(id serial primary key, body text); grant select (body) on on_column to public;
      create table on_sequence(id serial primary key, body text); grant usage on on_sequence_id_seq to public;
      create table on_row_type(id serial primary key, body text); revoke usage on type on_row_type from public;
      create type couple as (a int, b text); create table of_couple of couple;)");
  const std::string owners = R"(
      select regexp_replace(concat_ws(' ', what, owner = current_user::regrole, replace(acl, current_user, 'ROLE')),
                            'toast_\d+', 'toast') from (
        select relname::text, relowner, relacl::text from pg_class where oid >= 16384
        union all select 'type ' || typname, typowner, typacl::text from pg_type where oid >= 16384
        union all select attrelid::regclass || '.' || attname, null, attacl::text from pg_attribute
        where attrelid >= 16384 and attacl is not null
        union all select concat(deptype, ' ', replace(pg_describe_object(classid, objid, objsubid), current_user, 'ROLE')),
                         refobjid, null
        from pg_shdepend, pg_database d where d.oid = dbid and datname = current_database()) each(what, owner, acl)
      order by 1)";
  // First, or the migration's default privileges would give every table a grant.
  const auto setup = words{"--setup", "psql -Xq -v ON_ERROR_STOP=1 -f grants.sql"} + migrate;
  const auto fresh = query(setup, owners);
  CHECK_CONTAINS(fresh, "o table plain t\n");
  const auto cached = setup + words{"--template-input", "grants.sql"};
  for (int round = 0; round < 2; ++round) check_same(fresh, query(cached, owners));
  BOOST_TEST(run(cached, "true")["/template/outcome"] == "hit");
}

BOOST_AUTO_TEST_CASE(a_named_copy_equals_its_sandbox) {
  if (limited()) {
    // It cannot be sure of reading every row under forced row security, so it must refuse.
    const auto refused =
        ask({"create-template-from-sandbox", "--database-name", create(migrate), "--template-name", "partial"});
    CHECK_CONTAINS(refused["/errors/0/message"], "row-level security");
    migrate = migrate + words{"--setup", "psql -Xqc 'alter table notes no force row level security'"};
  }
  const auto saved =
      ask({"create-template-from-sandbox", "--database-name", create(migrate), "--template-name", "everything"});
  BOOST_TEST(saved["/warnings"] == "[]");
  BOOST_TEST(saved["/errors"] == "[]");
  // A dump that has been restored once prints this one expression in another form.
  const auto settled = [](std::string text) {
    const auto start = text.find("CONSTRAINT users_state_check");
    return text.erase(start, text.find('\n', start) - start);
  };
  check_same(settled(observe(migrate)), settled(observe({"--template", "everything"})));
}

BOOST_AUTO_TEST_SUITE_END()

// ctest: superuser limited sql
BOOST_FIXTURE_TEST_SUITE(digest, copy_site)

BOOST_AUTO_TEST_CASE(each_change_to_the_schema_changes_it) {
  const auto name = create(migrate);
  const auto current = [&] { return ask({"schema-digest", "--database-name", name})["/result/digest"]; };
  std::set seen{current()};
  for (const auto& [change, objects] : schema_mutations) {
    const auto applied = cli({"exec", "--database-name", name, "--", "psql", "-Xqc", change});
    CHECK_EXIT(applied, 0);
    BOOST_TEST(seen.insert(current()).second, change);
  }
}

BOOST_AUTO_TEST_CASE(rows_oids_and_the_roles_name_do_not) {
  const auto digest_of = [&](const words& options) {
    return ask({"schema-digest", "--database-name", create(options)})["/result/digest"];
  };
  const auto plain = digest_of(migrate);
  BOOST_TEST(plain.size() == 64U);
  const words before{"--setup", "psql -Xqc 'create table gone (a text primary key); drop table gone'"};
  const words after{"--setup",
                    R"(psql -Xqc "insert into users (name) values ('Bo'); select nextval('ticket'), lo_create(0);
      create temp table t (a serial primary key); analyze users; alter role current_user set datestyle = german")"};
  BOOST_TEST(digest_of(before + migrate + after) == plain);
}

BOOST_AUTO_TEST_SUITE_END()
