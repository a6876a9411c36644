#include "slot_site.hpp"

using namespace test;

// ctest: sql
BOOST_FIXTURE_TEST_SUITE(rewinding, slot_site)

BOOST_AUTO_TEST_CASE(after_any_abuse_a_copy_is_its_image_and_the_next_user_sees_nothing) {
  const auto given = caller_environment()["PGSANDBOX_TEST_SEED"];
  for (int round = 0; round < 24; ++round) {
    const auto seed = fmt::format("{}-{}", given.empty() ? "1" : given, round);
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    const auto ending = cli(words{"with-database"} + cached + (round % 3 == 2 ? words{"--pool", "2"} : words{}) +
                            words{"--", "/usr/bin/python3", SOURCE_PATH "/tests/rewinding/abuse.py", seed} +
                            db.psql("postgres") + words{"-c", "CHECKPOINT"});
    BOOST_TEST(fs::remove(folder / "checked"), ending.err);
    await("the sweep", [&] { return ask({"cleanup-expired"}).exit_code == 0 && leftovers().empty(); });
    BOOST_TEST(differences() == "");
  }
  BOOST_TEST(free_slots() == "1");
  BOOST_TEST(fs::is_empty(db.folder() / "data/pgsandbox/live"));

  // One that loses a file while it is free shows in this comparison, and is mended before it is used.
  const auto table = query(cached, "select pg_relation_filenode('fixed')");
  shell(fmt::format("for file in {}/*/free/*/files/{}; do rm $file; done", images().string(), table));
  CHECK_CONTAINS(differences(), table);
  BOOST_TEST(query(cached, "table fixed") == "1");
}

BOOST_AUTO_TEST_CASE(every_file_of_a_large_schema_is_restored) {
  write("wide.sql", "select format('create table t%s(n int)', n) from generate_series(1, 700) n \\gexec");
  const words wide{"--setup", "psql -Xqf wide.sql", "--template-input", "wide.sql"};
  CHECK_EXIT(run(wide, "true"), 0);
  write("fill.sql", "select format('insert into t%s values (1)', n) from generate_series(1, 700) n \\gexec");
  const auto held = hold(wide, "true");
  db.sql(fmt::format("\\i {}", (folder / "fill.sql").string()), held.database);
  db.sql("CHECKPOINT");
  CHECK_EXIT(held.let_go(), 0);
  BOOST_TEST(free_slots() == "1");
  BOOST_TEST(differences() == "");
  BOOST_TEST(query(wide, "select count(*) from (table t1 union all table t700) both_ends") == "0");
}

BOOST_AUTO_TEST_CASE(a_role_serves_again_under_a_new_name_and_password) {
  const auto oid = role_oid(cached);
  const auto first = hold(cached, "echo $PGPASSWORD >password; psql -Xc \"alter role current_user password 'mine'\"");
  CHECK_EXIT(first.let_go(), 0);
  const auto script = fmt::format(R"(! PGPASSWORD=mine psql -Xc '' && ! PGPASSWORD=$(cat password) psql -Xc '' &&
      [ $PGUSER != {} ] && psql -XAtc 'select current_user::regrole::oid')",
                                  first.role);
  BOOST_TEST(with_database(cached, script).text() == oid);
}

BOOST_AUTO_TEST_CASE(a_role_with_anything_elsewhere_never_serves_again) {
  for (const std::string change : {"ALTER ROLE {} BYPASSRLS", "GRANT pg_monitor TO {}", "COMMENT ON ROLE {} IS 'x'",
                                   "GRANT CREATE ON DATABASE postgres TO {}", "SET ROLE {}; SELECT lo_create(0)"}) {
    BOOST_TEST_INFO_SCOPE(change);
    const auto held = hold(cached);
    db.sql(fmt::format(fmt::runtime(change), held.role));
    CHECK_EXIT(held.let_go(), 0);
    BOOST_TEST(free_slots() == "0");
    BOOST_TEST(fs::is_empty(images()));
  }
  BOOST_TEST(leftovers() == "");
}

BOOST_AUTO_TEST_CASE(a_session_that_was_still_starting_does_not_meet_the_next_user) {
  const auto oid = role_oid(cached);
  const auto held = hold(cached, R"sh(
      PGOPTIONS='-c post_auth_delay=4' setsid psql -Xd postgres -c 'select pg_sleep(30)' >/dev/null 2>&1 &
      until psql -XAtc "select 1 from pg_locks join pg_database d on d.oid = objid where datname = 'postgres'" | grep -q 1
      do :; done)sh");
  CHECK_EXIT(held.let_go(), 0);
  const bool was_ended = db.sql("SELECT count(*) FROM pg_stat_activity WHERE query ~ '^select pg_sleep'") == "0" &&
                         db.sql("SELECT count(*) FROM pg_locks WHERE classid = 'pg_database'::regclass") == "0";
  BOOST_TEST((was_ended || role_oid(cached) != oid));
}

BOOST_AUTO_TEST_CASE(statistics_of_statements_do_not_outlast_a_sandbox) {
  const words options{"--extension", "pg_stat_statements"};
  const std::string count = "select count(*) from pg_stat_statements where query like 'select %as earlier'";
  BOOST_TEST(
      cli(words{"with-database"} + options + words{"--", "psql", "-XAt", "-c", "select 1 as earlier", "-c", count})
          .text() == "1\n1");
  BOOST_TEST(query(options, count) == "0");
}

BOOST_AUTO_TEST_CASE(a_rewound_database_is_a_database_like_any_other) {
  CHECK_EXIT(run(cached, "psql -Xc 'delete from items'"), 0);
  const auto dropped = run(cached, "psql -Xd postgres -c \"drop database $PGDATABASE\"");
  BOOST_TEST(dropped["/cleanup/alreadyAbsent"] == "true");
  BOOST_TEST(differences() == "");

  const auto retained = create(cached);
  BOOST_TEST(fs::is_symlink(db.folder() / "data/base" /
                            db.sql(fmt::format("SELECT oid FROM pg_database WHERE datname = '{}'", retained))));
  db.sql("INSERT INTO items(name) VALUES ('c')", retained);
  for (const auto restart : {&server::stop, &server::crash}) {
    (db.*restart)();
    BOOST_TEST(query(cached, "select count(*) from items") == "2");
    BOOST_TEST(db.sql("SELECT count(*) FROM items", retained) == "3");
  }
  db.sql("CREATE DATABASE twin TEMPLATE " + retained);
  BOOST_TEST(db.sql("SELECT count(*) FROM items", "twin") == "3");
  db.sql("DROP DATABASE twin");

  db.sql(fmt::format("ALTER DATABASE {} RENAME TO elsewhere", retained));
  CHECK_EXIT(ask({"delete-database", "--database-name", retained}), 0);
  BOOST_TEST(!has_database("elsewhere"));
  BOOST_TEST(differences() == "");
}

BOOST_AUTO_TEST_CASE(deleted_means_that_the_rows_are_gone_from_its_files) {
  const auto held = hold(cached,
                         "psql -Xc \"insert into items(name) values ('a needle')\"; touch written; "
                         "until [ -e flushed ]; do sleep 0.02; done");
  write(held.files.string() + ".go", "");
  await_file("written");
  db.sql("CHECKPOINT");
  const auto search = fmt::format("grep -rl 'a needle' {}/data/pgsandbox", db.folder().string());
  CHECK_EXIT(shell(search), 0);
  write("flushed", "");
  BOOST_TEST(held.let_go()["/cleanup/deleted"] == "true");
  CHECK_EXIT(shell(search), 1);
}

BOOST_AUTO_TEST_CASE(a_slot_that_lost_its_files_is_thrown_away) {
  const auto oid = role_oid(cached);
  fs::remove_all(images());
  const auto result = run(cached, "psql -XAtc 'select count(*) from items'");
  CHECK_SERVED(result, "hit", "2");
  BOOST_TEST(role_oid(cached) != oid);
}

BOOST_AUTO_TEST_SUITE_END()
