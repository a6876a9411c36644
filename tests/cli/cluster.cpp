#include <unistd.h>

#include <fstream>

#include "support/site.hpp"

using namespace test;

// ctest: sql
BOOST_FIXTURE_TEST_SUITE(cluster, fresh_site)

BOOST_AUTO_TEST_CASE(sixteen_first_runs_share_one_unprivileged_server) {
  std::vector<background> crowd;
  while (crowd.size() < 16) crowd.push_back(begin({}, "psql -XAtc 'select pg_postmaster_start_time()'"));
  for (const auto& each : crowd) {
    CHECK_EXIT(each->wait(), 0);
    BOOST_TEST(each->out() == crowd.front()->out());
  }
  CHECK_LACKS(read("/proc/" + db.pid() + "/status"), "Uid:\t0\t");
  BOOST_TEST(db.port() != "5432");
  CHECK_CONTAINS(shell("psql -Xwc '' -U postgres -h 127.0.0.1 -p " + db.port()).err, "no password supplied");
}

BOOST_AUTO_TEST_CASE(the_server_is_cut_loose_from_its_first_caller) {
  const auto caller =
      start({"bash", "-c", "out=$(pgsandbox with-database -- true 2>&1 7>&1); echo returned; sleep 100"},
            process::stdio::terminal);
  caller->expect("returned");
  caller->type("\x03");
  CHECK_EXIT(caller->wait(), 130);
  BOOST_TEST(ask({"local", "status"})["/result/clusters/0/running"] == "true");
}

BOOST_AUTO_TEST_CASE(a_first_run_killed_during_initdb_does_no_harm) {
  const auto first = begin({}, "true");
  await("initdb", [&] { return shell("ls $PGSANDBOX_HOME/clusters/*/data.new/PG_VERSION").exit_code == 0; });
  first->signal(SIGKILL);
  BOOST_TEST(query({}, "select 1") == "1");
}

BOOST_AUTO_TEST_CASE(a_run_that_waits_for_a_suspended_first_run_says_so) {
  const auto first = begin({}, "true");
  await("initdb", [&] { return contains(first->err(), "making"); });
  first->signal(SIGSTOP);
  const auto second = begin({}, "true");
  await("the notice", [&] { return contains(second->err(), "waiting: another run is starting or stopping"); });
  first->signal(SIGCONT);
  CHECK_EXIT(first->wait(), 0);
  CHECK_EXIT(second->wait(), 0);
}

BOOST_AUTO_TEST_CASE(a_signal_while_provisioning_leaves_no_command_or_sandbox) {
  const auto first = begin({"--json", "--cleanup", "keep"}, "true");
  await("initdb", [&] { return contains(first->err(), "making"); });
  first->signal(SIGINT);
  const document result{first->wait()};
  CHECK_EXIT(result, 130);
  BOOST_TEST(result["/status"] == "interrupted");
  BOOST_TEST(result["/command"] == "null");
  BOOST_TEST(result["/sandbox"] == "null");
  BOOST_TEST(query({}, "select 1") == "1");
}

BOOST_AUTO_TEST_CASE(a_stale_pid_file_and_a_taken_port_are_worked_around) {
  db.start();
  const auto old_pid_file = read(db.folder() / "data/postmaster.pid");
  const auto old_port = db.port();
  db.stop();
  const auto bystander = start({"sleep", "100"});
  std::ofstream{db.folder() / "data/postmaster.pid"} << bystander->pid()
                                                     << old_pid_file.substr(old_pid_file.find('\n'));
  const silent_listener stranger{std::stoi(old_port)};

  BOOST_TEST(ask({"local", "stop"})["/result/clusters/0/running"] == "false");
  BOOST_TEST(query({}, "select 1") == "1");
  BOOST_TEST(db.port() != old_port);
  BOOST_TEST(!stranger.was_contacted());
  BOOST_TEST(is_running(std::to_string(bystander->pid())));
}

BOOST_AUTO_TEST_CASE(we_wait_for_a_server_that_is_recovering) {
  db.start();
  // As a standby that takes no connections, it stays in recovery until it is promoted.
  db.sql("ALTER SYSTEM SET hot_standby = off");
  db.stop();
  const auto data = db.folder() / "data";
  std::ofstream{data / "standby.signal"}.close();
  fs::permissions(data / "standby.signal", fs::perms::all);
  const auto waiting = begin({}, "psql -XAtc 'select 1'");
  await("recovery", [&] { return contains(read(db.folder() / "server.log"), "entering standby mode"); });
  BOOST_TEST(run({"--provision-timeout-seconds", "0.2"}, "true")["/provisionErrorCode"] == "provision_timeout");
  std::ofstream{data / "promote"}.close();
  ::kill(std::stoi(db.pid()), SIGUSR1);
  BOOST_TEST(waiting->wait().text() == "1");
}

BOOST_AUTO_TEST_CASE(a_long_home_and_odd_settings_give_utf8_and_utc) {
  fresh_site deep{fs::path{std::string(200, 'h')} / "sp ace's é" / std::string(200, 'h')};
  deep.env.insert({{"LANG", "xx_XX.none"}, {"LC_ALL", "xx_XX.none"}, {"TZ", "Asia/Tokyo"}});
  CHECK_EXIT(deep.shell("umask 077; pgsandbox with-database --pool 1 -- psql -Xc ''"), 0);
  BOOST_TEST(deep.query({}, "show server_encoding") == "UTF8");
  BOOST_TEST(deep.query({}, "show timezone") == "UTC");
  BOOST_TEST(deep.query({}, "select ascii(upper(chr(233)))") == "201");
}

BOOST_AUTO_TEST_CASE(nothing_is_put_in_dev_shm) {
  db.start();
  const auto mapped =
      db.sql(R"(SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
      SELECT count(*) FROM pg_class a JOIN pg_attribute ON attrelid = a.oid; SELECT pg_read_file('/proc/self/maps'))");
  CHECK_CONTAINS(mapped, "pg_dynshmem");
  CHECK_LACKS(mapped, "/dev/shm");
}

BOOST_AUTO_TEST_CASE(a_disk_that_refuses_writes_is_named_and_leaves_no_half_cluster) {
  const auto result = shell("ulimit -c 0 -f 100; pgsandbox with-database -- true");
  CHECK_EXIT(result, 125);
  CHECK_CONTAINS(result.err, "initdb failed");
  BOOST_TEST((contains(result.err, "File ") || contains(result.err, "No space left")), result.err);
  BOOST_TEST(!fs::exists(db.folder() / "data"));
  BOOST_TEST(query({}, "select 1") == "1");
}

BOOST_AUTO_TEST_CASE(a_killed_server_recovers_with_its_rows) {
  const auto name = create({"--setup", "psql -Xqc 'create table t as select 7'"});
  ::kill(std::stoi(db.pid()), SIGKILL);
  BOOST_TEST(cli({"exec", "--database-name", name, "--", "psql", "-XAtc", "table t"}).text() == "7");
}

BOOST_AUTO_TEST_CASE(a_damaged_cluster_is_moved_aside_and_named_templates_outlive_it) {
  const auto name = create({"--setup", "psql -Xqc 'create table t as select 7'"});
  CHECK_EXIT(ask({"create-template-from-sandbox", "--database-name", name, "--template-name", "seed"}), 0);
  db.stop();
  // Past the version numbers, since a cluster that other programs made is not damaged.
  std::fstream{db.folder() / "data/global/pg_control"}.seekp(32) << std::string(64, 'x');
  const auto result = with_database({"--template", "seed"}, "psql -XAtc 'table t'");
  BOOST_TEST(result.text() == "7");
  CHECK_CONTAINS(result.err, "has been moved to");
  BOOST_TEST(shell("ls $PGSANDBOX_HOME/clusters/*/data.old-*/PG_VERSION").exit_code == 0);

  CHECK_EXIT(ask({"local", "reset"}), 0);
  BOOST_TEST(ask({"list-templates"})["/result/templates/0/templateName"] == "seed");
}

BOOST_AUTO_TEST_CASE(a_crash_of_the_machine_discards_cached_templates) {
  write("m", "");
  const auto outcome_after = [&](const char* script) {
    BOOST_TEST(shell(script).exit_code == 0);
    return run({"--setup", "psql -Xc ''", "--template-input", "m"}, "true")["/template/outcome"];
  };
  const auto* const reboot = R"(sed -i 's/"bootId":"/&earlier/' $PGSANDBOX_HOME/clusters/*/cluster.json)";
  BOOST_TEST(outcome_after("true") == "built");
  db.stop();
  BOOST_TEST(outcome_after(reboot) == "hit");
  const auto pid_file = read(db.folder() / "data/postmaster.pid");
  db.crash();
  std::ofstream{db.folder() / "data/postmaster.pid"} << pid_file;
  BOOST_TEST(outcome_after(reboot) == "built");
  CHECK_EXIT(ask({"cleanup-expired"}), 0);
  BOOST_TEST(registry("SELECT count(DISTINCT epoch) FROM pgsandbox.objects") == "1");
}

BOOST_AUTO_TEST_CASE(a_thousand_runs_pile_nothing_up) {
  const auto footprint = [&] {
    return shell("cd $PGSANDBOX_HOME; cat clusters/*/server.log | wc -c; find . -name data -prune -o -print | sort")
        .out;
  };
  BOOST_TEST(run({}, "true").exit_code == 0);
  const auto before = footprint();
  for (int batch = 0; batch < 10; ++batch) {
    BOOST_TEST(shell("seq 10 | xargs -P2 -I@ pgsandbox with-partitions --quiet --shards 10 -- true").exit_code == 0);
  }
  BOOST_TEST(footprint() == before);
  BOOST_TEST(leftovers() == "");
  BOOST_TEST(std::stoi(registry("SELECT count(*) FROM pgsandbox.objects")) <= 2);
}

BOOST_AUTO_TEST_CASE(frameworks_get_what_they_expect) {
  BOOST_TEST(with_database({}, "psql -XAtd postgres -c 'select 1'").text() == "1");
  BOOST_TEST(with_database({}, "dirname $(command -v pg_dump); command -v postgres initdb pg_config").text() ==
             (db.folder() / "bin").string());
  if (db.major() >= 15) BOOST_TEST(query({}, "set session_replication_role = replica") == "");
}

BOOST_AUTO_TEST_CASE(local_commands_control_the_server) {
  BOOST_TEST(ask({"local", "status"}).size("/result/clusters") == 0U);
  BOOST_TEST(ask({"list-databases"}).size("/result/databases") == 0U);
  BOOST_TEST(!fs::exists(db.home / "clusters"));
  const auto started = ask({"ensure-postgres"});
  BOOST_TEST(started["/result/clusters/0/port"] == db.port());
  BOOST_TEST(run({"--postgres-version", fmt::format("{}.1", db.major())}, "true")["/sandbox/profile"] ==
             started["/result/clusters/0/profile"]);
  const auto postmaster = db.pid();
  BOOST_TEST(ask({"local", "stop"})["/result/clusters/0/running"] == "false");
  BOOST_TEST(!is_running(postmaster));
}

BOOST_AUTO_TEST_CASE(a_later_format_is_refused_untouched) {
  const auto expired = create();
  expire(expired);
  registry("UPDATE pgsandbox.format SET version = 1000");
  const auto rows = registry("TABLE pgsandbox.objects");
  const auto refused = with_database({}, "true");
  CHECK_EXIT(refused, 125);
  CHECK_CONTAINS(refused.err, "newer pgsandbox");
  CHECK_CONTAINS(cli({"cleanup-expired"}).out, "newer pgsandbox");
  BOOST_TEST(registry("SELECT version FROM pgsandbox.format") == "1000");
  BOOST_TEST(registry("TABLE pgsandbox.objects") == rows);
  BOOST_TEST(has_database(expired));
}

BOOST_AUTO_TEST_SUITE_END()

// It needs micromamba, so only tools/test-majors runs it.
BOOST_FIXTURE_TEST_SUITE(installing, fresh_site, *boost::unit_test::disabled())

BOOST_AUTO_TEST_CASE(a_missing_major_is_installed_once_despite_a_kill_and_a_rival) {
  fs::permissions(db.scratch.path, fs::perms::others_exec, fs::perm_options::add);
  env.erase("PGSANDBOX_NO_INSTALL");
  // The installer may need the caller's proxy and cache.
  for (const auto& [name, value] : caller_environment()) {
    if (!name.starts_with("PG")) env[name] = value;
  }
  const auto default_before = run({}, "true")["/sandbox/profile"];
  const words options{"--postgres-version", "18", "--extension", "vector", "--extension", "pg_trgm"};
  const auto killed = begin(options, "true");
  await("the installer", [&] { return fs::exists(db.home / "installs/18/env"); });
  killed->signal(SIGKILL);

  const std::string script = R"(psql -XAtc "select '[3,4]'::vector <-> '[0,0]'"; psql --version)";
  const auto first = begin(options, script);
  const auto second = begin(options, script);
  CHECK_CONTAINS(first->wait().out, "5\npsql (PostgreSQL) 18");
  BOOST_TEST(second->wait().out == first->out());
  CHECK_CONTAINS(first->err(), "installing PostgreSQL 18");
  BOOST_TEST(query({"--postgres-version", "13"}, "select current_setting('server_version_num')::int / 10000") == "13");
  BOOST_TEST(run({}, "true")["/sandbox/profile"] == default_before);
}

BOOST_AUTO_TEST_SUITE_END()
