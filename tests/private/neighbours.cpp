// What other runs, and other releases, do in the same home.
#include "support/site.hpp"

using namespace test;

namespace {

struct shared_home_site : fresh_site {
  std::string create_with(const std::string& number, const words& options = {}) const {
    return create(words{"--setup", "psql -Xqc 'create table t as select " + number + "'"} + options);
  }

  background save(const std::string& sandbox, const words& options = {}) const {
    return start(words{CLI_PATH, "create-template-from-sandbox", sandbox, "--template-name", "seed"} + options);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(private_neighbours, shared_home_site)

BOOST_AUTO_TEST_CASE(one_of_two_saves_gets_the_name_whatever_their_servers) {
  const std::array sandboxes{create_with("0"), create_with("1", {"--private-server"})};
  const std::array saves{save(sandboxes[0]), save(sandboxes[1])};
  const std::array results{saves[0]->wait(), saves[1]->wait()};
  const std::size_t winner = results[0].exit_code == 0 ? 0 : 1;
  CHECK_EXIT(results.at(winner), 0);
  CHECK_CONTAINS(results.at(1 - winner).out, "template_exists");
  BOOST_TEST(query({"--template", "seed"}, "table t") == std::to_string(winner));
  BOOST_TEST(query({"--template", "seed", "--private-server"}, "table t") == std::to_string(winner));
  CHECK_EXIT(ask({"delete-database", "--all"}), 0);
}

BOOST_AUTO_TEST_CASE(a_dump_that_is_being_restored_is_not_replaced_meanwhile) {
  const auto original = create_with("7");
  CHECK_EXIT(save(original)->wait(), 0);
  const auto restoring = begin({"--template", "seed", "--private-server"}, "psql -XAtc 'table t'");
  await("the restore", [&] { return contains(restoring->err(), "restoring template"); });
  CHECK_EXIT(save(original, {"--replace"})->wait(), 0);
  CHECK_EXIT(restoring->wait(), 0);
  BOOST_TEST(restoring->wait().text() == "7");
}

BOOST_AUTO_TEST_CASE(later_partitions_start_though_their_template_was_rebuilt) {
  write("schema.sql", "create table t as select 3");
  const words cached{"--private-server", "--setup", "psql -Xqf schema.sql", "--template-input", "schema.sql"};
  const words command{"--", "sh", "-c", "touch started; until [ -e go ]; do sleep 0.01; done; psql -Xc 'table t'"};
  const auto partitions = start(words{CLI_PATH, "with-partitions", "--shards=2", "--jobs=1"} + cached + command);
  await_file("started");
  CHECK_EXIT(run(cached + words{"--rebuild-template"}, "true"), 0);
  write("go", "");
  CHECK_EXIT(partitions->wait(), 0);
}

BOOST_AUTO_TEST_CASE(a_later_releases_folders_are_left_alone) {
  const std::string id = "1f0c9a7e-52b4-4000-8000-000000000000";
  const std::array records{db.home / "private/images" / id / "record.json",
                           db.home / "private/sandboxes" / id / "record.json"};
  CHECK_EXIT(run({"--private-server"}, "true"), 0);
  for (const auto& each : records) write(each, R"({"version":99})");
  CHECK_EXIT(run({"--superuser"}, "true"), 0);
  CHECK_EXIT(ask({"cleanup-expired"}), 0);
  CHECK_EXIT(cli({"local", "stop"}), 0);
  for (const auto& each : records) BOOST_TEST(fs::exists(each));
}

BOOST_AUTO_TEST_CASE(a_kept_sandbox_that_a_later_release_has_renewed_stays) {
  const auto held = hold({"--private-server", "--cleanup", "keep"});
  const auto record = db.home / "private/sandboxes" / held.id / "record.json";
  const auto ours = read(record);
  write(record, R"({"version":99})");
  const auto result = held.let_go();
  BOOST_TEST(result["/cleanup/retained"] == "true");
  BOOST_TEST(read(record) == R"({"version":99})");
  write(record, ours);
  CHECK_EXIT(ask({"delete-database", held.id}), 0);
}

BOOST_AUTO_TEST_CASE(a_failed_build_leaves_no_lock_file) {
  write("input", "");
  CHECK_EXIT(run({"--private-server", "--setup", "false", "--template-input", "input"}, "true"), 125);
  BOOST_TEST(shell("find \"$PGSANDBOX_HOME/private\" -name '?????????*.lock'").text() == "");
}

BOOST_AUTO_TEST_SUITE_END()
