#include "private/private_site.hpp"

using namespace test;

namespace {

struct lifecycle_site : private_site {
  std::string create(const words& options) const {
    const auto created = ask(words{"create-database"} + options);
    CHECK_EXIT(created, 0);
    return created["/result/databaseId"];
  }

  std::string inside(const std::string& id, const std::string& statement) const {
    return cli({"exec", "--database-id", id, "--", "psql", "-XAtqc", statement}).text();
  }

  void remove(const std::string& id) const {
    BOOST_TEST(ask({"delete-database", "--database-id", id})["/result/deleted"] == "true");
  }
};

}  // namespace

// ctest: sql
BOOST_FIXTURE_TEST_SUITE(private_lifecycle, lifecycle_site)

BOOST_AUTO_TEST_CASE(a_retained_one_serves_every_command_and_is_started_when_down) {
  CHECK_EXIT(run({"--superuser", "--cleanup", "on-success"}, "true"), 0);
  BOOST_TEST(count_folders() == 0U);
  const auto failed = run({"--superuser", "--cleanup", "on-success"}, "psql -Xc 'create table t as select 5'; false");
  const auto id = failed["/sandbox/databaseId"];
  BOOST_TEST(ask({"list-databases"})["/result/databases/0/privateServer"] == "true");
  BOOST_TEST(inside(id, "table t") == "5");
  const auto digest = ask({"schema-digest", "--database-id", id})["/result/digest"];

  CHECK_EXIT(cli({"local", "stop"}), 0);
  await("the server to stop", [] { return count_processes() == 0; });
  const auto url = ask({"get-connection-string", "--database-id", id, "--include-credentials"});
  BOOST_TEST(start({"psql", "-XAtc", "table t", url["/result/connectionString"]})->wait().text() == "5");
  BOOST_TEST(ask({"schema-digest", "--database-id", id})["/result/digest"] == digest);
  CHECK_EXIT(ask({"cleanup-expired"}), 0);
  remove(id);
}

BOOST_AUTO_TEST_CASE(migrations_and_a_look_inside_can_go_around_the_command_role) {
  const auto id = create({"--command-role", "app", "--setup", "psql -Xqc 'create role app; create table t()'"});
  CHECK_EXIT(ask({"validate-schema-change", id, "--", "psql", "-Xc", "alter table t add n int"}), 0);
  BOOST_TEST(inside(id, "select current_user") == "app");
  BOOST_TEST(cli({"exec", id, "--as-setup-role", "--", "psql", "-XAtc", "select current_user"}).text() == "postgres");
  CHECK_CONTAINS(ask({"run-sql", id, "--sql", "table t"})["/errors/0/hint"], "--as-setup-role");
  remove(id);
}

BOOST_AUTO_TEST_CASE(a_name_that_several_have_lists_their_ids) {
  const auto first = create({"--database-name", "shop"});
  const auto second = create({"--database-name", "shop"});
  const auto refused = ask({"delete-database", "--database-name", "shop"});
  BOOST_TEST(refused["/errors/0/code"] == "ambiguous_sandbox");
  CHECK_CONTAINS(refused.out, first);
  CHECK_CONTAINS(refused.out, second);
  remove(first);
  CHECK_EXIT(ask({"delete-database", "--database-name", "shop"}), 0);
}

BOOST_AUTO_TEST_CASE(an_expired_one_is_swept_unless_in_use) {
  const auto id = create({"--superuser"});
  const auto user = start({CLI_PATH, "exec", "--database-id", id, "--", "sh", "-c",
                           "touch in; until [ -e go ]; do sleep 0.02; done; psql -XAtc 'select 1'"});
  await_file("in");
  const auto expire =
      fmt::format(R"(sed -i 's/"expiresAt":[0-9]*/"expiresAt":1/' {}/record.json)", (sandboxes() / id).string());
  CHECK_EXIT(shell(expire), 0);
  CHECK_EXIT(ask({"cleanup-expired"}), 0);
  write("go", "");
  BOOST_TEST(user->wait().text() == "1");
  CHECK_EXIT(shell(expire), 0);
  CHECK_CONTAINS(ask({"cleanup-expired"})["/result/deleted"], id);
}

BOOST_AUTO_TEST_CASE(it_stops_when_its_supervisor_is_killed_and_the_next_run_removes_it) {
  const auto held = hold({"--superuser"});
  held.supervisor->signal(SIGKILL);
  await("the server to stop", [] { return count_processes() == 0; });
  BOOST_TEST(count_folders() == 1U);
  CHECK_EXIT(run({"--private-server"}, "true"), 0);
}

BOOST_AUTO_TEST_CASE(a_named_template_holds_the_whole_server) {
  const auto id = create({"--superuser", "--setup", "psql -Xqc 'create role saved; create table t as select 3'"});
  const auto saved = ask({"create-template-from-sandbox", "--database-id", id, "--template-name", "whole"});
  CHECK_EXIT(saved, 0);
  BOOST_TEST(saved["/warnings"] == "[]");
  BOOST_TEST(inside(id, "table t") == "3");
  remove(id);
  const words options{"--template", "whole", "--superuser"};
  for (int round = 0; round < 2; ++round) BOOST_TEST(query(options, "drop role saved; table t") == "3");
  CHECK_CONTAINS(run({"--template", "whole", "--private-server"}, "true").err, "--superuser");
  CHECK_CONTAINS(ask({"list-templates"}).out, "whole");
  BOOST_TEST(ask({"delete-template", "--template-name", "whole"})["/result/deleted"] == "true");
  BOOST_TEST(run(options, "true")["/provisionErrorCode"] == "template_not_found");
}

BOOST_AUTO_TEST_CASE(requested_extensions_are_no_reason_to_warn_of_a_saved_template) {
  const auto id = create({"--private-server", "--extension", "pg_trgm"});
  const auto saved = ask({"create-template-from-sandbox", id, "--template-name", "trigrams"});
  CHECK_EXIT(saved, 0);
  BOOST_TEST(saved["/warnings"] == "[]");
  remove(id);
  CHECK_EXIT(ask({"delete-template", "--template-name", "trigrams"}), 0);
}

BOOST_AUTO_TEST_CASE(a_run_whose_postmaster_was_killed_says_so_even_when_quiet) {
  const words options{"--private-server", "--quiet"};
  CHECK_LACKS(run(options, "false").err, "crashed");
  const auto held = hold(options);
  const auto postmaster = std::stoi(read(sandboxes() / held.id / "slot/files/postmaster.pid"));
  ::kill(postmaster, SIGKILL);
  await("the postmaster to die", [&] { return !is_running(std::to_string(postmaster)); });
  const auto result = held.let_go();
  BOOST_TEST(result["/status"] == "child-failed");
  CHECK_CONTAINS(result.err, "the server crashed during this run");
}

BOOST_AUTO_TEST_CASE(leases_share_the_server_and_a_kept_one_can_be_opened) {
  const auto options = words{"--superuser", "--pool", "2", "--cleanup", "keep"} +
                       migrated_by("create role member; create table t as select 1");
  const auto result = run(options, python(R"(
for _ in range(6):
    link, answer = lease()
    assert sql("delete from t returning 1", answer["url"]) == 1
    assert sql("select 'member'::regrole::text", answer["url"]) == "member"
    link.close()
link, answer = lease()
sql("update t set \"?column?\" = 9", answer["url"])
link.sendall(b"keep\n")
print(answer["databaseName"], end="")
)"));
  CHECK_EXIT(result, 0);
  BOOST_TEST(cli({"exec", "--database-name", result["/command/stdout"], "--", "psql", "-XAtc", "table t"}).text() ==
             "9");
  remove(result["/sandbox/databaseId"]);
}

BOOST_AUTO_TEST_CASE(each_partition_has_a_server_of_its_own) {
  const auto result = ask({"with-partitions", "--superuser", "--shards", "3", "--json", "--setup",
                           "echo >>builds; psql -Xqc 'create role once'", "--", "psql", "-Xc", "drop role once"});
  CHECK_EXIT(result, 0);
  BOOST_TEST(read(folder / "builds") == "\n");
}

BOOST_AUTO_TEST_CASE(they_count_toward_the_quota) {
  env["PGSANDBOX_MAX_ACTIVE_DATABASES_PER_OWNER"] = "1";
  const auto id = create({"--superuser", "--owner", "one"});
  BOOST_TEST(ask({"create-database", "--private-server", "--owner", "one"})["/errors/0/code"] == "quota_exceeded");
  remove(id);
}

BOOST_AUTO_TEST_SUITE_END()

// ctest: slow
BOOST_FIXTURE_TEST_SUITE(private_crowd, private_site)

BOOST_AUTO_TEST_CASE(sixty_four_run_at_once) {
  const auto options = words{"--superuser"} + migrated_by("create table t as select 64");
  std::vector<background> runs;
  for (int index = 0; index < 64; ++index) {
    runs.push_back(begin(options, "mktemp in.XXXXXX >/dev/null; cat go; psql -XAtc 'delete from t returning *' -q"));
    if (index == 0) CHECK_EXIT(shell("mkfifo go"), 0);
  }
  await("all to start", [&] { return shell("ls in.* | wc -l").text() == "64"; });
  await("all to end", [&] {
    shell("exec 3<>go");
    return std::ranges::all_of(runs, [](const auto& each) { return each->has_ended(); });
  });
  for (const auto& each : runs) BOOST_TEST(each->wait().text() == "64");
}

BOOST_AUTO_TEST_SUITE_END()
