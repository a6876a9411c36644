#include <unistd.h>

#include "support/site.hpp"

using namespace test;

namespace {

struct fidelity_site : site {
  words fresh(const std::string& statements) const {
    write("setup.sql", statements);
    return {"--setup", "psql -Xq -v ON_ERROR_STOP=1 -o /dev/null -f setup.sql"};
  }

  /// The key keeps one test's templates from another's.
  words cache(const std::string& input = "setup.sql") const {
    return {"--template-input", input, "--template-key", "test=" + scratch.path.string()};
  }

  words cached(const std::string& statements) const { return fresh(statements) + cache(); }

  /// What the command prints, without any warning of ours.
  std::string answer(const words& options, const std::string& question) const {
    const auto result = cli(words{"with-database"} + options + words{"--", "psql", "-XAtqc", question});
    CHECK_EXIT(result, 0);
    return result.text();
  }

  /// In a fresh run, in the run that builds the template, and in a later one.
  void check_everywhere(const words& setup, const std::string& question, const std::string& right) const {
    BOOST_TEST(answer(setup, question) == right);
    for (int round = 0; round < 2; ++round) BOOST_TEST(answer(setup + cache(), question) == right);
  }

  std::string outcome_of(const words& options) const { return run(options, "true")["/template/outcome"]; }

  document save(const words& setup) const {
    auto saved =
        ask({"create-template-from-sandbox", "--database-name", create(setup), "--template-name", name, "--replace"});
    CHECK_EXIT(saved, 0);
    return saved;
  }

  /// A set-up command that runs this as the superuser.
  words by_superuser(const std::string& statement) const {
    write("setup.sql", statement);
    std::string command;
    for (const auto& word : db.psql("postgres")) command += "'" + word + "' ";
    return {"--setup", "psql -Xc '' && " + command + "-v role=$PGUSER <setup.sql"};
  }

  /// The script that runs each statement in a lease of its own, and returns one lease before it takes the next.
  std::string in_leases(const words& statements) const {
    return python("statements = " + serialize(boost::json::value_from(statements)) + R"(
for statement in statements:
    link, answer = lease()
    if (value := sql(statement, answer["url"])) is not None:
        print(value)
    link.shutdown(socket.SHUT_WR)
    link.recv(1)
)");
  }

  /// The server then ends every other session, and recovers as from a crash.
  void kill_one_backend() const {
    const auto session =
        start(db.psql("postgres") + words{"-c", "SELECT pg_backend_pid()", "-c", "SELECT pg_sleep(100)"});
    session->expect("\n");
    const auto backend = std::stoi(session->out());
    ::kill(backend, SIGKILL);
    await("the server to notice", [&] { return !fs::exists(fmt::format("/proc/{}", backend)); });
    await("the server to recover", [&] { return start(db.psql("postgres") + words{"-c", ""})->wait().exit_code == 0; });
  }

  void check_unlogged_rows_survive(const std::function<void()>& crash) const {
    save(fresh(unlogged_rows));
    const std::array sources{cached(unlogged_rows), words{"--template", name}};
    // A build, a new slot, and a rewound one.
    const auto check_rows = [&] {
      for (const auto& options : sources) {
        for (int round = 0; round < 3; ++round) BOOST_TEST(answer(options, "select count(*) from seeds") == "3");
      }
    };
    check_rows();
    crash();
    check_rows();
    BOOST_TEST(outcome_of(sources[0]) == "hit");
  }

  std::string name = boost::unit_test::framework::current_test_case().p_name;
  std::string unlogged_rows = "create unlogged table seeds as select generate_series(1, 3)";
};

}  // namespace

// ctest: superuser limited sql
BOOST_FIXTURE_TEST_SUITE(faithful_copies, fidelity_site)

BOOST_AUTO_TEST_CASE(unlogged_rows_survive_a_crash_of_the_server) {
  check_unlogged_rows_survive([&] {
    db.crash();
    db.start();
  });
}

BOOST_AUTO_TEST_CASE(unlogged_rows_survive_a_killed_backend) {
  check_unlogged_rows_survive([&] { kill_one_backend(); });
}

BOOST_AUTO_TEST_CASE(a_crash_just_after_set_up_caches_no_emptied_table) {
  const auto options =
      cached(unlogged_rows) + words{"--setup", "touch seeded; until [ -e crashed ]; do sleep 0.02; done"};
  const auto builder = begin(options, "psql -XAtc 'select count(*) from seeds'");
  await_file("seeded");
  kill_one_backend();
  write("crashed", "");
  BOOST_TEST(builder->wait().text() == "3");
  BOOST_TEST(answer(options, "select count(*) from seeds") == "3");
}

BOOST_AUTO_TEST_CASE(a_run_says_that_a_crash_emptied_its_own_unlogged_tables) {
  const auto held = hold(fresh(unlogged_rows), "psql -XAtc 'select count(*) from seeds'");
  kill_one_backend();
  const auto result = held.let_go();
  BOOST_TEST(result["/command/stdout"] == "0\n");
  CHECK_CONTAINS(result.err, "the server crashed during this run");
  CHECK_LACKS(run(fresh(unlogged_rows), "true").err, "crashed");
}

BOOST_AUTO_TEST_CASE(exec_says_that_the_server_crashed) {
  const auto command =
      start({CLI_PATH, "exec", create(), "--", "sh", "-c", "touch started; until [ -e crashed ]; do sleep 0.02; done"});
  await_file("started");
  kill_one_backend();
  write("crashed", "");
  CHECK_CONTAINS(command->wait().err, "the server crashed during this run");
}

BOOST_AUTO_TEST_CASE(leases_have_their_unlogged_rows_after_a_crash) {
  const auto held =
      hold(fresh(unlogged_rows) + words{"--pool", "1"}, in_leases(words(3, "select count(*) from seeds")));
  kill_one_backend();
  const auto result = held.let_go();
  CHECK_EXIT(result, 0);
  BOOST_TEST(result["/command/stdout"] == "3\n3\n3\n");
}

BOOST_AUTO_TEST_CASE(leases_have_their_unlogged_rows_after_a_crash_before_the_first_was_made) {
  const words pause{"--setup", "touch seeded; until [ -e crashed ]; do sleep 0.02; done"};
  const auto supervisor =
      begin(fresh(unlogged_rows) + pause + words{"--pool", "1"}, in_leases({"select count(*) from seeds"}) + " >count");
  await_file("seeded");
  kill_one_backend();
  write("crashed", "");
  CHECK_EXIT(supervisor->wait(), 0);
  BOOST_TEST(read(folder / "count") == "3\n");
}

BOOST_AUTO_TEST_CASE(every_shard_sees_the_rows_that_its_role_owns) {
  const auto setup = fresh(R"(
      create table docs (owner name default current_user, body text);
      insert into docs (body) values ('seed');
      alter table docs enable row level security, force row level security;
      create policy mine on docs using (owner = current_user))");
  const words count{"--", "psql", "-XAtc", "select count(*) from docs"};
  BOOST_TEST(cli(words{"with-partitions", "--shards", "1"} + setup + count).out == "[1] 1\n");
  BOOST_TEST(cli(words{"with-partitions", "--shards", "2"} + setup + count).out == "[1] 1\n[2] 1\n");
  check_everywhere(setup, count.back(), "1");
}

BOOST_AUTO_TEST_CASE(a_history_that_records_the_role_is_cached_and_fires_no_trigger) {
  const auto setup = fresh(R"(
      create table history (rank int primary key, installed_by varchar(100) not null);
      insert into history values (1, current_user), (2, 'someone else');
      create function refuse() returns trigger language plpgsql as $$ begin raise 'history is fixed'; end $$;
      create trigger usual before update on history for each row execute function refuse();
      create trigger always before update on history for each row execute function refuse();
      alter table history enable always trigger always)");
  check_everywhere(setup, "select rank from history where installed_by = current_user", "1");
  BOOST_TEST(answer(setup + cache(), "select tgenabled from pg_trigger order by tgname") == "A\nO");
  BOOST_TEST(outcome_of(setup + cache()) == "hit");
}

BOOST_AUTO_TEST_CASE(a_name_inside_a_longer_value_is_not_cached) {
  for (const std::string own_name : {"current_user", "current_database()"}) {
    BOOST_TEST_INFO_SCOPE(own_name);
    const auto setup = fresh("create table greetings as select 'hello, ' || " + own_name + " as body");
    check_everywhere(setup, "select body = 'hello, ' || " + own_name + " from greetings", "t");
    const auto warning = with_database(setup + cache() + words{"--quiet"}, "true").err;
    CHECK_CONTAINS(warning, "not cached");
    CHECK_CONTAINS(warning, "greetings");
  }
}

BOOST_AUTO_TEST_CASE(saving_a_name_inside_a_longer_value_warns) {
  for (const std::string own_name : {"current_user", "current_database()"}) {
    CHECK_CONTAINS(save(fresh("create table greetings as select 'hello, ' || " + own_name))["/warnings"], "greetings");
  }
}

BOOST_AUTO_TEST_CASE(a_named_copy_has_its_own_role_in_its_rows) {
  BOOST_TEST(save(fresh("create table docs as select current_user::text as owner"))["/warnings"] == "[]");
  BOOST_TEST(answer({"--template", name}, "select owner = current_user from docs") == "t");
}

BOOST_AUTO_TEST_CASE(a_pool_whose_rows_name_the_sandbox_warns) {
  const auto warning_of = [&](const std::string& value) {
    return with_database(fresh("create table origins as select " + value) + words{"--quiet", "--pool", "1"}, "true")
        .err;
  };
  CHECK_CONTAINS(warning_of("current_database()"), "origins");
  BOOST_TEST(warning_of("'leases share ' || current_user") == "");
}

BOOST_AUTO_TEST_CASE(what_the_owner_revoked_from_itself_stays_revoked) {
  const auto setup = fresh(R"(revoke temporary, create on database :"DBNAME" from current_user)");
  const std::string question = "select has_database_privilege(current_database(), 'temporary, create')";
  check_everywhere(setup, question, "f");
  BOOST_TEST(outcome_of(setup + cache()) == "hit");
  BOOST_TEST(with_database(setup + words{"--pool", "1"}, in_leases({question})).text() == "False");
}

BOOST_AUTO_TEST_CASE(the_roles_setting_in_another_database_carries_over) {
  const auto options = cached("alter role current_user in database postgres set work_mem = '9MB'");
  for (int round = 0; round < 2; ++round) {
    BOOST_TEST(with_database(options, "psql -XAtc 'show work_mem' postgres").text() == "9MB");
  }
  BOOST_TEST(outcome_of(options) == "hit");
}

BOOST_AUTO_TEST_CASE(what_an_admin_gave_the_role_is_not_lost) {
  check_everywhere(by_superuser(R"(GRANT pg_monitor TO :"role")"), "select pg_has_role('pg_monitor', 'member')", "t");
  check_everywhere(by_superuser(R"(ALTER ROLE :"role" BYPASSRLS)"),
                   "select rolbypassrls from pg_roles where rolname = current_user", "t");
}

BOOST_AUTO_TEST_CASE(an_inputs_executable_bit_is_in_the_key) {
  for (const std::string table : {"a", "b"})
    write("steps/" + table, "#!/bin/sh\npsql -Xqc 'create table " + table + " ()'");
  const auto options = words{"--setup", "for step in steps/*; do [ ! -x $step ] || $step; done"} + cache("steps");
  const auto* const tables = "select count(*) from pg_stat_user_tables";
  fs::permissions(folder / "steps/a", fs::perms{0755});
  BOOST_TEST(answer(options, tables) == "1");
  fs::permissions(folder / "steps/b", fs::perms{0755});
  BOOST_TEST(answer(options, tables) == "2");
  // Checkouts differ in the other bits, by their umask.
  fs::permissions(folder / "steps/b", fs::perms{0775});
  BOOST_TEST(outcome_of(options) == "hit");
}

BOOST_AUTO_TEST_CASE(libpqs_session_variables_are_in_the_key) {
  const auto options = cached("create table t as select '01/02/2020'::timestamptz as at, length('é')");
  const auto* const instant = "select to_char(at at time zone 'UTC', 'MM-DD HH24') from t";
  BOOST_TEST(answer(options, instant) == "01-02 00");
  env["PGTZ"] = "Asia/Tokyo";
  BOOST_TEST(answer(options, instant) == "01-01 15");
  env["PGDATESTYLE"] = "ISO, DMY";
  BOOST_TEST(answer(options, instant) == "01-31 15");
  env["PGCLIENTENCODING"] = "LATIN1";
  BOOST_TEST(answer(options, "select length from t") == "2");
}

BOOST_AUTO_TEST_CASE(a_returned_lease_leaves_the_role_as_it_was) {
  const auto pool = fresh("alter role current_user set work_mem = '7MB'") + words{"--pool", "1"};
  const auto next_lease_after = [&](const std::string& change) {
    return with_database(pool, in_leases({change, "show work_mem"})).text();
  };
  BOOST_TEST(next_lease_after("alter role current_user set work_mem = '9MB'") == "7MB");
  BOOST_TEST(next_lease_after("alter role current_user reset all") == "7MB");
  BOOST_TEST(next_lease_after("alter role current_user password 'changed'") == "7MB");
}

BOOST_AUTO_TEST_CASE(a_setting_of_an_extension_carries_over) {
  // A limited admin may not set it in a session that has not loaded the extension.
  const auto setup = fresh(R"(
      create extension pg_trgm;
      select show_trgm('loads it');
      alter database :"DBNAME" set pg_trgm.similarity_threshold = 0.5)");
  check_everywhere(setup, "select show_limit()", "0.5");
}

BOOST_AUTO_TEST_CASE(a_named_template_keeps_lines_that_look_like_a_dumps_own) {
  const std::string body = R"(begin
SET row_security = off;
SET transaction_timeout = 0;
COMMENT ON EXTENSION plpgsql IS 'ours';
end)";
  save(fresh("create function f() returns void language plpgsql as $$" + body + "$$"));
  BOOST_TEST(answer({"--template", name}, "select prosrc from pg_proc where proname = 'f'") == body);
}

BOOST_AUTO_TEST_CASE(saving_a_stale_materialized_view_says_so) {
  const std::string view = "create table t as select 1 a; create materialized view totals as table t;";
  BOOST_TEST(save(fresh(view))["/warnings"] == "[]");
  CHECK_CONTAINS(save(fresh(view + "insert into t values (2)"))["/warnings"], "totals");
  CHECK_CONTAINS(save(fresh(view + "update t set a = 2"))["/warnings"], "totals");
}

BOOST_FIXTURE_TEST_CASE(thousands_of_tables_are_copied_under_stock_lock_settings, fresh_site) {
  env["PGSANDBOX_ADMIN_DATABASE_URL"] = db.add_admin(
      "chief", caller_environment()["PGSANDBOX_TEST_SERVER"] == "limited" ? "CREATEDB CREATEROLE" : "SUPERUSER");
  env["PGSANDBOX_HOME"] = folder / "home";
  db.stop();
  // Started by hand, the server has none of our settings.
  words postgres{fs::canonical(db.folder() / "bin/psql").parent_path() / "postgres", "-D", db.folder() / "data"};
  if (::geteuid() == 0) {
    fs::permissions(db.scratch.path, fs::perms{0755});
    postgres = words{"setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"} + postgres;
  }
  process stock{postgres + words{"-h", "127.0.0.1", "-p", db.port(), "-k", ".", "-F"}, plain_environment(), "/"};
  await("the server to start", [&] { return contains(read(db.folder() / "data/postmaster.pid"), "\nready"); });
  BOOST_TEST(db.sql("SHOW max_locks_per_transaction") == "64");

  write("tables.sql", R"(
      select format('create table t%s (id serial primary key, body text, other serial unique)',
                    generate_series(1, 2000)) \gexec)");
  const auto result = run({"--setup", "psql -Xq -v ON_ERROR_STOP=1 -f tables.sql", "--template-input", "tables.sql"},
                          "psql -XAtc 'select count(*) from pg_tables where tableowner = current_user'");
  BOOST_TEST_REQUIRE(exited_with(result, 0));
  BOOST_TEST(ask({"list-templates"}).size("/result/templates") == 1U);
  BOOST_TEST(result["/command/stdout"] == "2000\n");
  stock.signal(SIGQUIT);
  stock.wait();
}

BOOST_FIXTURE_TEST_CASE(an_error_shows_the_servers_hint, fresh_site) {
  env["PGSANDBOX_ADMIN_DATABASE_URL"] = db.add_admin("limited", "CREATEDB CREATEROLE");
  env["PGSANDBOX_ALLOWED_EXTENSIONS"] = "bloom";
  CHECK_CONTAINS(with_database({"--extension", "bloom"}, "true").err, "Must be superuser to create this extension");
}

BOOST_AUTO_TEST_SUITE_END()
