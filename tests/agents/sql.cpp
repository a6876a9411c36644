#include "support/site.hpp"

using namespace test;

namespace {

struct sql_site : site {
  words command(const std::string& text, const words& options = {}) const {
    return words{"run-sql", "--database-name", name, "--sql", text} + options;
  }
  document sql(const std::string& text, const words& options = {}) const { return ask(command(text, options)); }
  std::string active() const {
    return db.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = '" + name + "'");
  }

  std::string name = create();
};

}  // namespace

// ctest: limited sql
BOOST_FIXTURE_TEST_SUITE(run_sql, sql_site)

BOOST_AUTO_TEST_CASE(values_keep_their_types_or_their_text) {
  const auto result = sql(R"(select null as n, '' as e, true as b, 7::int2 as s, -7 as i, 9007199254740993 as big,
      1.10 as d, 0.5::float8 as f, 'NaN'::float8 as nan, 1e300::float8 as huge, '{"a": [1, null]}'::jsonb as j,
      '1e999'::json as beyond, array[1, 2] as a, 'é' as t, 1 as x, 2 as x, 3 as x_2)");
  BOOST_TEST(result["/result/rows/0"] ==
             R"({"n":null,"e":"","b":true,"s":7,"i":-7,"big":"9007199254740993","d":"1.10","f":5E-1,"nan":"NaN",)"
             R"("huge":1E300,"j":{"a":[1,null]},"beyond":"1e999","a":"{1,2}","t":"é","x":1,"x_3":2,"x_2":3})");
  BOOST_TEST(result["/result/resultSets/0/columns/5"] == R"({"name":"big","type":"bigint"})");
  CHECK_CONTAINS(sql("select '[2.2250738585072011e-308, 1.2345678901234567e-30]'::json").out,
                 "[2.225073858507201E-308,1.2345678901234567E-30]");
}

BOOST_AUTO_TEST_CASE(each_statement_has_a_set_and_runs_as_the_role) {
  const auto result = sql(R"(create table t (a int); insert into t values (1), (2); select a from t where false;
      copy t to stdout; select session_user = tableowner as owns, rolsuper from pg_tables, pg_roles
      where tablename = 't' and rolname = session_user; do $$ begin raise notice 'hello'; end $$)");
  BOOST_TEST(result.size("/result/resultSets") == 6U);
  BOOST_TEST(result["/result/resultSets/1/affectedRowCount"] == "2");
  BOOST_TEST(result["/result/resultSets/2/columns/0/name"] == "a");
  BOOST_TEST(result["/result/resultSets/3/rows"] == R"([{"line":"1"},{"line":"2"}])");
  BOOST_TEST(result["/result/rows"] == R"([{"owns":true,"rolsuper":false}])");
  BOOST_TEST(result["/result/notices"] == R"(["NOTICE: hello"])");
  write("q.sql", "select a, E'\\033[2J' as b from t order by a");
  BOOST_TEST(cli({"run-sql", "--database-name", name, "--file", "q.sql", "--result-format", "human"}).out ==
             "a  b\n1  \\x1b[2J\n2  \\x1b[2J\n\nRan 1 statement; 2 rows.\n");
}

BOOST_AUTO_TEST_CASE(failures_say_what_and_where) {
  const auto failed = sql("create table t (a int);\nselect 'é', nothing from t");
  CHECK_EXIT(failed, 1);
  BOOST_TEST(failed["/errors/0/code"] == "sql_error");
  BOOST_TEST(failed["/errors/0/sqlstate"] == "42703");
  CHECK_CONTAINS(failed["/errors/0/message"], "LINE 2, at: nothing from t");
  BOOST_TEST(sql("table t")["/errors/0/sqlstate"] == "42P01");
  CHECK_CONTAINS(sql("create table t (a int); copy t from stdin")["/errors/0/message"], "use INSERT");
  CHECK_CONTAINS(sql("begin; create table t (a int)")["/warnings/0"], "rolled back");
  const auto cut_off = sql("select pg_terminate_backend(pg_backend_pid())");
  BOOST_TEST(cut_off["/ok"] == "false");
  CHECK_CONTAINS(cut_off["/errors/0/hint"], "may have been deleted");
  BOOST_TEST(sql(" ")["/errors/0/code"] == "invalid_argument");
  BOOST_TEST(ask({"run-sql", "--database-name", name, "--file", "."})["/errors/0/code"] == "invalid_argument");
  CHECK_EXIT(cli(command("select", {"--row-limit", "10001"})), 2);
}

BOOST_AUTO_TEST_CASE(readonly_and_explain_change_nothing) {
  sql("create table t (a int primary key)");
  BOOST_TEST(sql("insert into t values (1)", {"--readonly"})["/errors/0/sqlstate"] == "25006");
  BOOST_TEST(sql("commit; insert into t values (1)", {"--readonly"})["/errors/0/sqlstate"] == "42601");
  BOOST_TEST(sql("set transaction read write", {"--readonly"})["/ok"] == "false");
  const words explain{"explain-query", "--database-name", name, "--analyze", "--sql"};
  BOOST_TEST(ask(explain + words{"insert into t values (1)"})["/result/plan/0/Plan/Actual Loops"] == "1");
  BOOST_TEST(ask(explain + words{"select; commit; insert into t values (1)"})["/errors/0/sqlstate"] == "42601");
  BOOST_TEST(sql("table t", {"--readonly"})["/result/rows"] == "[]");
  CHECK_CONTAINS(cli(explain + words{"select * from t where a = 1", "--result-format", "human"}).out,
                 "Scan using t_pkey on t");
}

BOOST_AUTO_TEST_CASE(results_are_bounded) {
  const auto many = sql("select generate_series(1, 101)");
  BOOST_TEST(many.size("/result/rows") == 100U);
  BOOST_TEST(many["/result/resultSets/0/truncated"] == "true");
  BOOST_TEST(many["/result/resultSets/0/affectedRowCount"] == "101");
  BOOST_TEST(sql("select generate_series(1, 100)")["/result/resultSets/0/truncated"] == "false");
  const auto wide = sql("select repeat('€', 30000) as a");
  BOOST_TEST(wide["/result/rows/0/a"].size() == 65535U);
  BOOST_TEST(wide["/result/truncated"] == "true");
  const auto large = sql("select repeat('x', 60000) from generate_series(1, 100)");
  BOOST_TEST(large.size("/result/rows") == 69U);
  BOOST_TEST(large["/result/truncated"] == "true");
}

BOOST_AUTO_TEST_CASE(a_timeout_or_a_signal_stops_the_statement) {
  const auto* stubborn = R"(do $$ begin loop
      begin perform pg_sleep(600); exception when query_canceled then null; end; end loop; end $$)";
  for (const auto* text : {"select pg_sleep(600)", stubborn}) {
    BOOST_TEST(sql(text, {"--timeout-seconds", "0.2"})["/errors/0/code"] == "statement_timeout");
    await("the statement to end", [&] { return active() == "0"; });
  }
  const auto sleeper = start(words{CLI_PATH} + command("select pg_sleep(600)", {"--timeout-seconds", "600"}));
  await("the statement to start", [&] { return active() == "1"; });
  sleeper->signal(SIGINT);
  BOOST_TEST(document{sleeper->wait()}["/errors/0/code"] == "interrupted");
  await("the statement to end", [&] { return active() == "0"; });
}

BOOST_AUTO_TEST_CASE(a_changed_password_or_an_expiry_does_not_lock_us_out) {
  const auto role = sql("alter role current_user password 'other'; select current_user as r")["/result/rows/0/r"];
  BOOST_TEST(sql("select 1 as a")["/result/rows/0/a"] == "1");
  expire(name);
  db.sql("ALTER ROLE " + role + " VALID UNTIL '2000-01-01'");
  BOOST_TEST(sql("select 1 as a")["/result/rows/0/a"] == "1");
}

BOOST_AUTO_TEST_SUITE_END()
