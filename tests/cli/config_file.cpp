#include "support/site.hpp"

using namespace test;

namespace {

struct config_site : folder_site {
  document profiles_from(const std::string& content) {
    write("config.json", content);
    env["PGSANDBOX_CONFIG"] = "config.json";
    return ask({"list-profiles"});
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(config_file, config_site)

BOOST_AUTO_TEST_CASE(reads_the_same_however_it_was_saved) {
  const auto clean = profiles_from(
      R"({"profiles": [{"name": "ci", "adminUrl": "postgresql://a:b@localhost/x", "postgresVersion": "17", "allowedExtensions": ["vector"]}]})");
  BOOST_TEST(clean["/result/profiles/0/postgresVersion"] == "17");
  BOOST_TEST(clean["/result/profiles/0/isDefault"] == "true");
  const auto messy = profiles_from(
      "\xEF\xBB\xBF{\"version\": 1, \"defaultProfile\": \"CI\",\r\n\"profiles\": [{\"name\": \" ci \",\r\n"
      R"("adminUrl": " postgresql://a:b@localhost/x", "postgresVersion": 17.2, "allowedExtensions": [" Vector"]}]})"
      "\r\n");
  BOOST_TEST(messy.out == clean.out);
}

BOOST_AUTO_TEST_CASE(a_fault_is_located_and_no_password_is_shown) {
  const std::string good = R"({"name": "a", "adminUrl": "postgresql://u:hunter2@localhost/x"})";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{\"profiles\": [\n" + good + ",]}", "line 2, column"},
      {R"({"profiles": [)" + good + R"(, {"name": "b", "adminurl": "hunter2"}]})",
       R"(profiles[1] of config.json has the unknown key "adminurl")"},
      {R"({"profiles": [)" + good + "," + good + "]}", "duplicate of profile"},
      {R"({"profiles": [{"name": "a", "name": "b", "adminUrl": "hunter2"}]})", R"(the key "name" twice)"},
      {R"({"profiles": [{"name": "a"}]})", "adminUrl"},
      {R"({"profiles": [{"name": "a", "adminUrl": "hunter2", "maxTtlMinutes": "soon"}]})", "maxTtlMinutes"},
      {R"({"defaultProfile": "b", "profiles": [)" + good + "]}", "defaultProfile"},
      {R"({"version": 2})", "newer"},
      {std::string{"\xFF\xFE{\0}\0", 6}, "UTF-16"},
      {"", "not valid JSON"},
      {std::string(1100000, ' '), "over 1 MB"}};
  for (const auto& [content, expected] : cases) {
    const auto answer = profiles_from(content);
    CHECK_EXIT(answer, 1);
    BOOST_TEST(answer["/errors/0/code"] == "invalid_config");
    CHECK_CONTAINS(answer["/errors/0/message"], expected);
    CHECK_LACKS(answer.out + answer.err, "hunter2");
  }
}

BOOST_AUTO_TEST_CASE(an_endless_file_is_refused) {
  env["PGSANDBOX_CONFIG"] = "/dev/zero";
  BOOST_TEST(run({}, "true")["/provisionErrorCode"] == "invalid_config");
}

BOOST_AUTO_TEST_CASE(several_profiles_need_a_choice) {
  profiles_from(
      R"({"profiles": [{"name": "a", "adminUrl": "x", "postgresVersion": 15}, {"name": "b", "adminUrl": "x"}]})");
  BOOST_TEST(run({}, "true")["/provisionErrorCode"] == "unknown_profile");
  BOOST_TEST(run({"--profile", "c"}, "true")["/provisionErrorCode"] == "unknown_profile");
  BOOST_TEST(run({"--profile", "A", "--postgres-version", "16"}, "true")["/provisionErrorCode"] == "version_mismatch");
}

BOOST_AUTO_TEST_CASE(variables_give_the_same_settings) {
  env["PGSANDBOX_CONFIG"] = "";
  env["PGSANDBOX_ADMIN_DATABASE_URL"] = "postgresql://localhost/x";
  env["PGSANDBOX_MAX_TTL_MINUTES"] = " 60\r";
  env["PGSANDBOX_ALLOWED_EXTENSIONS"] = "Vector, hstore,";
  const auto listed = ask({"list-profiles"});
  BOOST_TEST(listed["/result/profiles/0/name"] == "default");
  BOOST_TEST(listed["/result/profiles/0/allowedExtensions"] == R"(["vector","hstore"])");
  BOOST_TEST(listed["/result/profiles/0/defaultTtlMinutes"] == "60");
  env["PGSANDBOX_ALLOW_EXTERNAL_ADMIN_URL"] = "perhaps";
  CHECK_CONTAINS(ask({"list-profiles"})["/errors/0/message"], "PGSANDBOX_ALLOW_EXTERNAL_ADMIN_URL");
}

BOOST_AUTO_TEST_CASE(a_malformed_admin_url_is_never_repeated) {
  for (const auto* url : {"hunter2", "postgresql://u:x@hunter2@localhost/d", "postgresql://u:hunter2/x@localhost/d",
                          "postgresql://u:hunter2%zz@localhost/d", "mysql://u:hunter2@localhost/d"}) {
    env["PGSANDBOX_ADMIN_DATABASE_URL"] = url;
    const auto result = run({}, "true");
    BOOST_TEST(result["/provisionErrorCode"] == "invalid_config");
    CHECK_LACKS(result.out + result.err, "hunter2");
  }
}

BOOST_AUTO_TEST_SUITE_END()
