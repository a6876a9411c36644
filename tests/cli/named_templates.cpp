#include <fstream>

#include "support/site.hpp"

using namespace test;

namespace {

struct named_site : site {
  std::string sandbox_with(int value) const {
    return create({"--extension", "citext", "--setup",
                   fmt::format("psql -Xqc 'create table t as select {}::text::citext'", value)});
  }

  document save(const std::string& sandbox, const words& more = {}) const {
    return ask(words{"create-template-from-sandbox", "--database-name", sandbox, "--template-name", name} + more);
  }

  std::string value() const { return query({"--template", name}, "table t"); }

  std::string published() const {
    return registry("SELECT database FROM pgsandbox.objects WHERE state = 'published' AND template_name = '" + name +
                    "'");
  }

  std::string name = boost::unit_test::framework::current_test_case().p_name;
};

}  // namespace

// ctest: superuser limited sql
BOOST_FIXTURE_TEST_SUITE(named_templates, named_site)

BOOST_AUTO_TEST_CASE(a_kept_lease_is_not_taken_for_a_database_that_set_up_made) {
  const auto failed = run({"--pool", "1", "--cleanup", "on-success", "--setup", "psql -Xqc 'create table t()'"},
                          python("link, _ = lease(); link.sendall(b'keep\\n'); link.close(); exit(1)"));
  const auto sandbox = failed["/sandbox/databaseName"];
  BOOST_TEST(has_database(failed["/keptLeases/0"]));
  BOOST_TEST(save(sandbox)["/warnings"] == "[]");
  CHECK_EXIT(ask({"delete-template", "--template-name", name}), 0);
}

BOOST_AUTO_TEST_CASE(one_is_saved_from_a_sandbox_in_use_then_used_and_deleted) {
  const auto original = sandbox_with(1);
  const auto user = start({CLI_PATH, "exec", "--database-name", original, "--", "psql", "-XAtc",
                           "\\! touch in; until [ -e go ]; do sleep 0.02; done", "-c", "table t"});
  await_file("in");
  const auto saved = save(original);
  write("go", "");
  BOOST_TEST(user->wait().text() == "1");
  BOOST_TEST(saved["/result/schemaDigest"] == ask({"schema-digest", "--database-name", original})["/result/digest"]);
  BOOST_TEST(save(original)["/errors/0/code"] == "template_exists");

  const auto result =
      run({"--template", name, "--extension", "hstore", "--setup", "psql -Xqc 'update t set citext = 2'"},
          "psql -XAtc 'table t'");
  BOOST_TEST(result["/command/stdout"] == "2\n");
  BOOST_TEST(result["/template/key"] == name);
  BOOST_TEST(value() == "1");
  BOOST_TEST(ask({"create-sandbox-from-template", "--template-name", name})["/result/installedExtensions"] ==
             R"(["citext"])");
  CHECK_CONTAINS(ask({"list-templates"}).out, name);

  BOOST_TEST(ask({"delete-template", "--template-name", name})["/result/deleted"] == "true");
  BOOST_TEST(run({"--template", name}, "true")["/provisionErrorCode"] == "template_not_found");
  BOOST_TEST(ask({"delete-template", "--template-name", name})["/errors/0/code"] == "template_not_found");
}

BOOST_AUTO_TEST_CASE(replacing_one_changes_the_key_of_what_is_cached_on_it) {
  write("m", "");
  const words cached{"--template", name, "--setup", "psql -Xc ''", "--template-input", "m"};
  const auto use = [&] { return run(cached, "psql -XAtc 'table t'"); };
  save(sandbox_with(1));
  CHECK_SERVED(use(), "built", "1");
  CHECK_SERVED(use(), "hit", "1");
  save(sandbox_with(2), {"--replace"});
  CHECK_SERVED(use(), "built", "2");
}

BOOST_AUTO_TEST_CASE(runs_get_a_whole_one_while_it_is_replaced_and_deleted) {
  const auto second = sandbox_with(2);
  save(sandbox_with(1));
  const auto* const loop =
      "until [ -e stop ]; do pgsandbox with-database --quiet --template $0 -- psql -XAtc 'table t' 2>&1 | head -1; "
      "done";
  const std::array users{start({"sh", "-c", loop, name}), start({"sh", "-c", loop, name})};
  users[0]->expect("1\n");
  for (int round = 0; round < 2; ++round) BOOST_TEST(save(second, {"--replace"}).exit_code == 0);
  users[0]->expect("2\n");
  BOOST_TEST(ask({"delete-template", "--template-name", name}).exit_code == 0);
  users[0]->expect("has no template");
  write("stop", "");
  for (const auto& user : users) {
    std::istringstream lines{user->wait().out};
    for (std::string line; std::getline(lines, line);)
      BOOST_TEST((line == "1" || line == "2" || contains(line, "has no template")), line);
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_one_is_restored_or_refused) {
  save(sandbox_with(1));
  db.sql("ALTER DATABASE " + published() + " ALLOW_CONNECTIONS true");
  db.sql("ALTER TABLE t ADD b int", published());
  BOOST_TEST(query({"--template", name, "--extension", "hstore"}, "table t") == "1");

  db.sql("DROP DATABASE " + published());
  BOOST_REQUIRE(shell("sed -i 's/^1$/9/' $PGSANDBOX_HOME/templates/*/" + name + "/*.sql").exit_code == 0);
  CHECK_CONTAINS(value(), "missing or damaged");
}

BOOST_AUTO_TEST_CASE(one_that_holds_its_roles_name_as_text_is_still_served) {
  save(create({"--setup", "psql -Xqc \"create table t (a text default '$PGUSER'); insert into t values ('1')\""}));
  BOOST_TEST(value() == "1");
}

BOOST_AUTO_TEST_CASE(a_name_cannot_leave_our_folder) {
  const auto original = sandbox_with(1);
  for (const auto* bad : {"../escape", "..", "a/b", "/tmp"}) {
    name = bad;
    BOOST_TEST(save(original)["/errors/0/code"] == "invalid_template_name");
    BOOST_TEST(ask({"delete-template", "--template-name", name})["/errors/0/code"] == "invalid_template_name");
  }
}

BOOST_AUTO_TEST_SUITE_END()
