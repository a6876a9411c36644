#include "support/site.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <fstream>

namespace test {
namespace {

struct shared_server {
  shared_server() {
    const auto mode = caller_environment()["PGSANDBOX_TEST_SERVER"];
    if (!mode.empty() && mode != "managed") {
      admin = mode == "limited" ? "limited" : "chief";
      admin_url = db.add_admin(admin, admin == "limited" ? "CREATEDB CREATEROLE" : "SUPERUSER");
    }
    db.start();
  }

  server db;
  std::string admin = "postgres";
  std::string admin_url;
};

std::optional<shared_server>& shared_slot() {
  static std::optional<shared_server> slot;
  return slot;
}

const shared_server& shared() {
  auto& slot = shared_slot();
  return slot ? *slot : slot.emplace();
}

std::string& all_documents() {
  static std::string lines;
  return lines;
}

std::set<std::string>& retained_databases() {
  static std::set<std::string> names;
  return names;
}

/// A run that retains against its policy has leaked, whatever it says.
void note_retention(const document& answer, const std::string& run) {
  if (!answer.has(run + "/sandbox/databaseName") || answer[run + "/cleanup/retained"] != "true") return;
  const auto policy = answer[run + "/cleanup/policy"];
  if (policy == "keep" || (policy == "on-success" && answer[run + "/status"] != "retained")) {
    expect_retained(answer[run + "/sandbox/databaseName"]);
  }
}

/// The human format names what it retained in the command that deletes it.
void note_retention(const words& arguments, const outcome& run) {
  const std::string advice = "delete:  pgsandbox delete-database ";
  const bool has_policy =
      std::ranges::any_of(arguments, [](const auto& word) { return word.starts_with("--cleanup"); });
  if (!has_policy || !contains(run.err, advice)) return;
  std::string database;
  std::istringstream{run.err.substr(run.err.find(advice) + advice.size())} >> database;
  expect_retained(database);
}

words run_arguments(const words& options, const std::string& script) {
  return words{"with-database"} + options + words{"--", "sh", "-c", script};
}

}  // namespace

document::document(outcome finished) : outcome(std::move(finished)) {
  boost::system::error_code problem;
  json = boost::json::parse(out, problem);
  if (problem) throw std::runtime_error{fmt::format("exit {}, and not JSON: {}\n{}", exit_code, out, err)};
  all_documents() += out;

  if (has("/result/roleName")) expect_retained((*this)["/result/databaseName"]);
  note_retention(*this, "");
  for (std::size_t index = 0; has(fmt::format("/partitions/{}", index)); ++index) {
    note_retention(*this, fmt::format("/partitions/{}/result", index));
  }
}

bool document::has(const std::string& pointer) const {
  boost::system::error_code missing;
  return json.find_pointer(pointer, missing) != nullptr;
}

std::string document::operator[](const std::string& pointer) const {
  if (!has(pointer)) throw std::runtime_error{fmt::format("there is no {} in: {}{}", pointer, out, err)};
  const auto& value = json.at_pointer(pointer);
  return value.is_string() ? std::string{value.get_string()} : serialize(value);
}

std::size_t document::size(const std::string& pointer) const { return json.at_pointer(pointer).as_array().size(); }

folder_site::folder_site() {
  fs::create_directory(folder);
  fs::create_directory(scratch.path / "bin");
  fs::create_symlink(CLI_PATH, scratch.path / "bin/pgsandbox");
  env["PATH"] = (scratch.path / "bin").string() + ":" + env["PATH"];
  env["HOME"] = scratch.path;
  env["PGSANDBOX_HOME"] = scratch.path / "home";
}

background folder_site::start(const words& arguments, process::stdio mode) const {
  return std::make_unique<process>(arguments, env, folder, mode);
}

outcome folder_site::cli(const words& arguments) const {
  auto result = start(words{CLI_PATH} + arguments)->wait();
  note_retention(arguments, result);
  return result;
}

outcome folder_site::shell(const std::string& script) const {
  return start({"bash", "-o", "pipefail", "-c", script})->wait();
}

outcome folder_site::with_database(const words& options, const std::string& script) const {
  return cli(run_arguments(options, script));
}

document folder_site::run(const words& options, const std::string& script) const {
  return ask(run_arguments(options + words{"--result-format", "json"}, script));
}

background folder_site::begin(const words& options, const std::string& script) const {
  return start(words{CLI_PATH} + run_arguments(options, script));
}

std::string folder_site::python(const std::string& body) const {
  write("client.py", read(SOURCE_PATH "/tests/support/lease_client.py") + body);
  return "exec /usr/bin/python3 client.py";
}

std::string folder_site::query(const words& options, const std::string& statements) const {
  const auto result = cli(words{"with-database", "--quiet"} + options + words{"--", "psql", "-XAtqc", statements});
  return boost::trim_copy(result.out + result.err);
}

folder_site::held_run folder_site::hold(const words& options, const std::string& afterwards) {
  held_run held;
  held.files = folder / fmt::format("held{}", ++held_);
  held.supervisor = begin(options + words{"--json"}, fmt::format(R"(
      echo $PGSANDBOX_DATABASE_ID $PGDATABASE $PGUSER $$ >{0}.new; mv {0}.new {0}
      until [ -e {0}.go ]; do sleep 0.02; done; {1})",
                                                                 held.files.string(), afterwards));
  await("the command to start", [&] { return fs::exists(held.files) || held.supervisor->has_ended(); });
  if (!(std::ifstream{held.files} >> held.id >> held.database >> held.role >> held.child)) {
    throw std::runtime_error{held.supervisor->err()};
  }
  return held;
}

document folder_site::held_run::let_go() const {
  std::ofstream{files.string() + ".go"}.close();
  return document{supervisor->wait()};
}

void folder_site::write(const fs::path& name, const std::string& content) const {
  fs::create_directories((folder / name).parent_path());
  std::ofstream{folder / name} << content;
}

void folder_site::await_file(const fs::path& name) const {
  await(name, [&] { return fs::exists(folder / name); });
}

bool server_site::has_database(const std::string& name) const {
  return db.sql(fmt::format("SELECT count(*) FROM pg_database WHERE datname = '{}'", name)) == "1";
}

std::string server_site::leftovers() const {
  if (!has_database("_pgsandbox_registry_" + admin)) return "";
  return registry(R"(
      SELECT kind || ' ' || database FROM pgsandbox.objects WHERE kind IN ('sandbox', 'lease') OR state = 'sealed'
      UNION ALL SELECT datname FROM pg_database
      WHERE datname ~ 'pgsandbox_' AND datname !~ 'registry' AND datname NOT IN (SELECT database FROM pgsandbox.objects)
        AND datname NOT IN (SELECT '_pgsandbox_blank_' || left(replace(image, '-', ''), 12) FROM pgsandbox.objects)
      UNION ALL SELECT rolname FROM pg_roles
      WHERE rolname ~ '_role_[0-9a-f]{12}$' AND rolname NOT IN (SELECT role FROM pgsandbox.objects))");
}

std::string server_site::create(const words& options) const {
  const auto created = ask(words{"create-database"} + options);
  if (created.exit_code != 0) throw std::runtime_error{created.out + created.err};
  return created["/result/databaseName"];
}

void server_site::expire(const std::string& database) const {
  registry(fmt::format("UPDATE pgsandbox.objects SET expires_at = now() WHERE database = '{}'", database));
}

site::site() : server_site(shared().db, shared().admin) {
  if (managed()) {
    env["PGSANDBOX_HOME"] = db.home;
  } else {
    env["PGSANDBOX_ADMIN_DATABASE_URL"] = shared().admin_url;
    env["PGSANDBOX_ALLOWED_EXTENSIONS"] = "pg_trgm, hstore,citext,vector,pg_stat_statements";
    env["PATH"] = (db.folder() / "bin").string() + ":" + env["PATH"];
  }
}

void site::teardown() const {
  db.start();
  if (leftovers().empty()) return;
  const site plain;  // The test may have changed this one's environment.
  const auto listed = plain.ask({"list-databases"});
  for (std::size_t index = 0; index < listed.size("/result/databases"); ++index) {
    const auto name = listed[fmt::format("/result/databases/{}/databaseName", index)];
    BOOST_TEST(retained_databases().contains(name), name << " was left behind");
    // Even a leaked one goes, once reported, so that later tests are not blamed for it.
    CHECK_EXIT(plain.cli({"delete-database", "--database-name", name}), 0);
  }
  BOOST_TEST(leftovers() == "");
}

void expect_retained(const std::string& database) { retained_databases().insert(database); }

boost::test_tools::assertion_result presence(const std::string& text, const std::string& part, bool wanted) {
  boost::test_tools::assertion_result result{contains(text, part) == wanted};
  result.message() << '"' << part << (wanted ? "\" is not in: " : "\" is in: ") << text;
  return result;
}

boost::test_tools::assertion_result exited_with(const outcome& run, int code) {
  boost::test_tools::assertion_result result{run.exit_code == code};
  result.message() << "exit " << run.exit_code << ": " << run.out << run.err;
  return result;
}

void check_served(const document& run, const std::string& template_outcome, const std::string& line) {
  BOOST_TEST(run["/template/outcome"] == template_outcome);
  BOOST_TEST(run["/command/stdout"] == line + "\n");
}

void finish_run() {
  shared_slot().reset();
  if (all_documents().empty()) return;
  const folder_site here;
  here.write("documents", all_documents());
  const auto check =
      here.start({"/usr/bin/python3", SOURCE_PATH "/tests/support/check_schemas.py", "documents"})->wait();
  if (check.exit_code != 0) throw std::runtime_error{check.err};
}

}  // namespace test
