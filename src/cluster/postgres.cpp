#include "cluster/postgres.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "base/text.hpp"
#include "cluster/initdb_aids.hpp"
#include "os/children/child.hpp"
#include "os/children/tool.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"
#include "os/platform.hpp"

namespace pgsandbox::cluster {
namespace {

// The socket is in the data folder, which only the server's account can enter.
constexpr std::string_view access_rules =
    "local all all trust\n"
    "host all,replication all 127.0.0.1/32 scram-sha-256\n";

void make_empty_data_folder(const fs::path& path, const std::optional<os::account>& owner) {
  os::remove_tree(path);
  os::make_folders(path);
  if (owner) os::checked(::chown(path.c_str(), owner->user, owner->group), "hand the data folder to the server");
}

/// Each sandbox copies and then deletes every file of template0. A quarter of them are maps of free space and of
/// visibility, which PostgreSQL does without, and makes again when it wants them.
void remove_catalog_maps(const fs::path& data) {
  for (const auto& entry : fs::recursive_directory_iterator{data / "base"}) {
    const auto& name = entry.path().native();
    if (name.ends_with("_fsm") || name.ends_with("_vm")) fs::remove(entry);
  }
}

}  // namespace

string_map common_settings() {
  return {{"fsync", "off"},  // synchronous_commit stays on: without it a killed server loses committed rows.
          {"full_page_writes", "off"},
          {"authentication_timeout", "5s"},        // A client paused in login stalls every DROP DATABASE.
          {"dynamic_shared_memory_type", "mmap"},  // Containers have a 64 MB /dev/shm.
          {"huge_pages", "off"},                   // A container that may use none gets SIGBUS, and not a refusal.
          {"password_encryption", "scram-sha-256"},
          {"timezone", "UTC"},
          {"log_timezone", "UTC"},
          {"log_checkpoints", "off"}};
}

string_map large_limits() {
  // Each run has a connection of its own, and at times two. More buffers make every DROP DATABASE slower.
  return {{"max_connections", "800"}, {"max_locks_per_transaction", "320"}, {"shared_buffers", "128MB"}};
}

postgres::postgres(fs::path programs, fs::path folder, fs::path data)
    : programs_(std::move(programs)), folder_(std::move(folder)), data_(std::move(data)), account_(server_account()) {}

os::launch_plan postgres::plan(const os::descriptor& locked_folder, const fs::path& data_folder) const {
  auto result = server_plan();
  result.environment["PGDATA"] = os::platform::path_of_third_descriptor(folder_) / data_folder;
  result.third = locked_folder.get();
  result.run_as = account_;
  return result;
}

std::string postgres::explain(const std::string& output) const {
  if (mentions_any(output, {"No space left", "quota exceeded"}))
    return "free some space, or set another PGSANDBOX_HOME";
  if (!account_) return "`pgsandbox doctor` checks the usual causes";
  const bool by_real_path = os::platform::path_of_third_descriptor(folder_) == folder_;
  return fmt::format("the server runs as {}, who must be able to reach and run {}{}", account_->name,
                     programs_.string(), by_real_path ? ", and to reach " + folder_.string() : "");
}

task<> postgres::initialise(const os::descriptor& locked_folder, std::vector<std::string> options,
                            std::string first_rules) const {
  const auto draft_name = fs::path{data_} += ".new";
  const auto draft = folder_ / draft_name;
  co_await check_powers_of_root(folder_);
  co_await os::offload(make_empty_data_folder, draft, account_);
  auto initdb = plan(locked_folder, draft_name);
  initdb.arguments = {programs_ / "initdb",           "--no-sync",    "--encoding=UTF8",
                      "--locale=" + default_locale(), "--auth=trust", fmt::format("--username={}", admin_role)};
  initdb.arguments.insert(initdb.arguments.end(), options.begin(), options.end());
  constexpr auto aids = "initdb";
  co_await os::offload(os::remove_tree, folder_ / aids);
  os::make_folders(folder_ / aids, fs::perms{0755});
  lend_account(initdb, folder_ / aids);
  co_await turn_off_huge_pages(initdb, folder_ / aids, os::platform::path_of_third_descriptor(folder_) / aids);
  const auto outcome = co_await os::run_tool(initdb);
  co_await os::offload(os::remove_tree, folder_ / aids);
  if (!outcome.succeeded) {
    throw failure{errc::lifecycle_failed, "initdb failed:\n    " + last_lines(outcome.output, 6),
                  explain(outcome.output)};
  }
  co_await os::offload(remove_catalog_maps, draft);
  std::ofstream rules;
  rules.exceptions(std::ios::failbit | std::ios::badbit);
  rules.open(draft / "pg_hba.conf");
  rules << first_rules << access_rules << std::flush;
  fs::rename(draft, folder_ / data_);
}

task<std::unique_ptr<os::child>> postgres::launch(const os::descriptor& locked_folder, launch_options options) const {
  const auto nothing = os::descriptor::open("/dev/null", O_RDONLY);
  const auto log = os::descriptor::open(folder_ / "server.log", O_WRONLY | O_CREAT | O_APPEND);
  auto server = plan(locked_folder, data_);
  server.in = nothing.get();
  server.out = server.err = log.get();
  server.environment.merge(options.environment);
  server.arguments = {programs_ / "postgres", "-p", std::to_string(options.port), "--listen_addresses=127.0.0.1",
                      "--unix_socket_directories=."};
  for (const auto& [name, value] : options.settings) server.arguments.push_back(fmt::format("--{}={}", name, value));
  if (options.stops_with_us) {
    server.stop_with_us = os::stop_rule{SIGQUIT, seconds{10}};
    co_return co_await os::child::start(std::move(server));
  }
  // The shell exits at once, so a program that embeds us is left with no child to reap.
  server.arguments.insert(server.arguments.begin(), {"/bin/sh", "-c", "\"$@\" &", "sh"});
  const auto shell = co_await os::child::start(std::move(server));
  co_await shell->wait();
  co_return nullptr;
}

pg::fragment grants_to_every_role(int major) {
  return major >= 15 ? pg::raw("GRANT SET ON PARAMETER session_replication_role TO PUBLIC;") : pg::raw("");
}

std::vector<fs::path> socket_files(const fs::path& data) {
  auto files = os::entries_of(data);
  std::erase_if(files, [](const fs::path& each) { return !each.filename().string().starts_with(".s.PGSQL."); });
  return files;
}

bool says_ready(const fs::path& data) {
  return os::read_file(data / "postmaster.pid").value_or("").find("\nready") != std::string::npos;
}

void remove_traces_of_last_start(const fs::path& data) {
  fs::remove(data / "postmaster.pid");
  for (const auto& stale : socket_files(data)) fs::remove(stale);
  // A crash of the machine can leave a database's link dangling, and recovery would stop at it.
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator{data / "base", missing}) {
    if (entry.is_symlink() && !entry.exists()) fs::remove(entry);
  }
}

bool shows_damage(const std::string& log) {
  return !mentions_any(log, {"No space left", "quota exceeded", "Permission denied", "Read-only", "Too many open",
                             "Cannot allocate", "File too large", "error while loading", ".conf", "CATALOG_VERSION_NO",
                             "BLCKSZ", "_SIZE"}) &&
         mentions_any(log,
                      {"PANIC", "checkpoint record", "control file", "pg_control", "not a valid data directory",
                       "WAL directory", "could not open directory \"pg_", "could not access status of transaction"});
}

}  // namespace pgsandbox::cluster
