#include "cluster/programs.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "cluster/install.hpp"
#include "cluster/server_process.hpp"
#include "config/profile_choice.hpp"
#include "os/children/tool.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"

namespace pgsandbox::cluster {
namespace {

constexpr int newest_known_major = 18;
constexpr std::string_view variable_prefix = "PGSANDBOX_POSTGRES_";
constexpr const char* general_variable = "PGSANDBOX_POSTGRES_BIN_DIR";

bool has_server(const fs::path& folder) {
  return os::is_program(folder / "postgres") && os::is_program(folder / "initdb");
}

std::vector<std::string> usual_folders(int major) {
  if (os::platform::name() != "macos") {
    return {fmt::format("/usr/lib/postgresql/{}/bin", major), fmt::format("/usr/pgsql-{}/bin", major)};
  }
  return {fmt::format("/opt/homebrew/opt/postgresql@{}/bin", major),
          fmt::format("/usr/local/opt/postgresql@{}/bin", major),
          fmt::format("/Applications/Postgres.app/Contents/Versions/{}/bin", major)};
}

/// Those of Debian and Red Hat, or of Homebrew and Postgres.app, whose names give the major.
std::map<int, fs::path> packaged_folders() {
  std::map<int, fs::path> folders;
  for (int major = oldest_major; major <= newest_known_major + 10; ++major) {
    for (const auto& folder : usual_folders(major)) {
      if (os::is_program(fs::path{folder} / "psql") || has_server(folder)) folders.emplace(major, folder);
    }
  }
  return folders;
}

/// Asks the program as it will be run, so that a version manager's shim, which works only for our caller, is no server.
/// It asks once: that costs 10 ms, so the answer is kept as a link named for the file's identity.
task<std::optional<int>> major_of(const config& settings, fs::path program) {
  const bool is_server = program.filename() == "postgres";
  program = fs::canonical(program);
  const auto identity = fmt::format("{} {} {} {}", is_server, program.string(), fs::file_size(program),
                                    fs::last_write_time(program).time_since_epoch().count());
  const auto memo = settings.home / "versions" / fmt::format("{:x}", std::hash<std::string>{}(identity));
  std::error_code no_memo;
  if (const auto major = parse_major(fs::read_symlink(memo, no_memo).string())) co_return major;

  auto plan = server_plan();
  plan.arguments = {program, "--version"};
  if (is_server) plan.run_as = co_await usable_server_account();
  if (!is_server) plan.environment = settings.environment;
  const auto answer = co_await os::run_tool(plan);
  // "postgres (PostgreSQL) 18beta1 (Debian ...)"
  const auto digits = answer.output.find_first_of("123456789", answer.output.find("(PostgreSQL)"));
  if (!answer.succeeded || digits == std::string::npos) co_return std::nullopt;
  const int major = std::stoi(answer.output.substr(digits, 3));
  try {
    make_in_home(settings, "versions");
  } catch (const failure&) {
    co_return major;  // Whatever needs the home will say what is wrong with it.
  }
  fs::create_symlink(std::to_string(major), memo, no_memo);
  co_return major;
}

task<std::pair<int, fs::path>> given_programs(const config& settings, const std::string& variable) {
  const auto folder = fs::absolute(setting(settings.environment, variable));
  std::optional<int> major;
  if (has_server(folder)) major = co_await major_of(settings, folder / "postgres");
  if (!major) {
    throw failure{
        errc::postgres_version_unavailable,
        fmt::format("{} is {}, which has no working postgres and initdb", variable, folder.string()),
        "point it at the bin folder of a PostgreSQL server, or unset it; they must run with none of your variables, "
        "such as LD_LIBRARY_PATH, and for root as the postgres or nobody account"};
  }
  co_return std::pair(*major, folder);
}

std::string variable_for(int major) { return fmt::format("{}{}_BIN_DIR", variable_prefix, major); }

bool is_set(const config& settings, const std::string& variable) {
  return !setting(settings.environment, variable).empty();
}

}  // namespace

task<std::map<int, fs::path>> system_programs(const config& settings) {
  std::map<int, fs::path> found;
  if (is_set(settings, general_variable)) found.insert(co_await given_programs(settings, general_variable));
  for (const fs::path folder : split(search_path(settings.environment), ":")) {
    if (!folder.is_absolute() || !has_server(folder)) continue;
    const auto major = co_await major_of(settings, folder / "postgres");
    if (major && *major >= oldest_major) found.emplace(*major, fs::canonical(folder / "postgres").parent_path());
  }
  for (const auto& [major, folder] : packaged_folders()) {
    if (has_server(folder)) found.emplace(major, folder);
  }
  co_return found;
}

task<int> default_major(const config& settings) {
  if (is_set(settings, general_variable)) {
    const auto given = co_await given_programs(settings, general_variable);
    co_return given.first;
  }
  const auto found = co_await system_programs(settings);
  if (!found.empty()) co_return found.rbegin()->first;
  for (int major = newest_known_major + 10; major >= oldest_major; --major) {
    if (is_set(settings, variable_for(major))) co_return major;
  }
  co_return newest_known_major;
}

task<std::optional<fs::path>> find_programs(const config& settings, int major) {
  if (const auto variable = variable_for(major); is_set(settings, variable)) {
    const auto given = co_await given_programs(settings, variable);
    if (given.first == major) co_return given.second;
    throw failure{errc::postgres_version_unavailable, fmt::format("{} holds PostgreSQL {}", variable, given.first),
                  fmt::format("point it at the programs of PostgreSQL {}, or unset it", major)};
  }
  const auto found = co_await system_programs(settings);
  if (found.contains(major)) co_return found.at(major);
  co_return installed_programs(settings, major);
}

task<fs::path> find_client(const config& settings, std::string name, int major) {
  const auto own = co_await find_programs(settings, major);
  if (own && os::is_program(*own / name)) co_return *own / name;
  // A newer pg_dump can read an older server, though it may write settings that the older one does not know.
  const auto packaged = packaged_folders();
  const auto nearest = packaged.lower_bound(major);
  if (nearest != packaged.end() && os::is_program(nearest->second / name)) co_return nearest->second / name;
  if (const auto on_path = os::find_program(name, settings.environment)) {
    const auto version = co_await major_of(settings, *on_path);
    if (version >= major) co_return *on_path;
  }
  throw failure{errc::postgres_version_unavailable, fmt::format("named templates need {} {} or later", name, major),
                fmt::format("install postgresql-client-{}, or set {}", major, variable_for(major))};
}

void link_clients(const fs::path& programs, const fs::path& folder) {
  os::make_folders(folder);
  for (const auto* name : {"clusterdb", "createdb", "createuser", "dropdb", "dropuser", "oid2name", "pg_amcheck",
                           "pg_basebackup", "pg_dump", "pg_dumpall", "pg_isready", "pg_receivewal", "pg_recvlogical",
                           "pg_restore", "pgbench", "psql", "reindexdb", "vacuumdb", "vacuumlo"}) {
    std::error_code missing;
    if (fs::read_symlink(folder / name, missing) == programs / name) continue;
    if (os::is_program(programs / name)) {
      os::replace_link(folder / name, programs / name);
    } else {
      fs::remove(folder / name);
    }
  }
}

}  // namespace pgsandbox::cluster
