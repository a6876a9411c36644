// A pid file cannot say whether the server lives, since pids are reused. Two other things can: the server answers on a
// socket inside its data folder, and each of its processes holds the lock on the cluster's folder.
#include "cluster/managed_cluster.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>

#include "base/crypto.hpp"
#include "base/text.hpp"
#include "cluster/install.hpp"
#include "cluster/postgres.hpp"
#include "cluster/programs.hpp"
#include "os/children/child.hpp"
#include "os/file_lock.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"
#include "os/platform.hpp"
#include "os/sockets.hpp"
#include "pg/connection.hpp"

namespace pgsandbox::cluster {
namespace {

using namespace std::chrono_literals;

constexpr std::uintmax_t log_limit = std::uintmax_t{1024} * 1024;

// The admin has no password, so it cannot log in over TCP. A session in template1 would make everyone's CREATE DATABASE
// fail.
constexpr const char* first_access_rules = "host template1 all 127.0.0.1/32 reject\n";

pid_t pid_in_file(const fs::path& folder) {
  const auto text = os::read_file(folder / "data/postmaster.pid").value_or("");
  return static_cast<pid_t>(parse_number(text.substr(0, text.find('\n'))).value_or(0));
}

}  // namespace

managed_cluster::managed_cluster(context& context, int major)
    : context_(context), major_(major), folder_(context.settings->home / "clusters" / std::to_string(major)) {}

std::optional<state> managed_cluster::presumed_state() const {
  auto saved = read_state(folder_);
  return saved && saved->boot_id == os::platform::boot_id() ? saved : std::nullopt;
}

pg::address managed_cluster::admin_address(int port) {
  if (!handle_) handle_ = os::descriptor::open(folder_, O_RDONLY);
  return {{{"host", os::platform::short_path(handle_, folder_) / "data"},
           {"port", std::to_string(port)},
           {"user", admin_role},
           {"dbname", "postgres"}}};
}

std::optional<pid_t> managed_cluster::find_server() {
  if (!exists()) return std::nullopt;
  for (const auto& file : socket_files(admin_address(0).get("host"))) {
    if (const auto pid = os::listener_of(context_.executor, file)) return pid;
  }
  return std::nullopt;
}

bool managed_cluster::is_running() { return find_server().has_value(); }

void managed_cluster::check_port_is_in_reach(int port) {
  if (os::is_port_taken(context_.executor, port) || !is_running()) return;
  throw failure{
      errc::invalid_config,
      fmt::format("PostgreSQL {} of this home runs in another network namespace, so its port {} is out of reach",
                  major_, port),
      "give each container a PGSANDBOX_HOME of its own, or let them share a network"};
}

bool managed_cluster::is_ready() { return says_ready(folder_ / "data") && is_running(); }

task<os::descriptor> managed_cluster::lock_changes() {
  auto lock = os::descriptor::open(make_in_home(*context_.settings, folder_) / "changes.lock", O_RDONLY | O_CREAT);
  const bool is_prompt = co_await os::finishes_within(3s, os::lock(lock));
  if (!is_prompt) {
    context_.inform(fmt::format("waiting: another run is starting or stopping PostgreSQL {}", major_));
    co_await os::lock(lock);
  }
  co_return lock;
}

// A backend that is busy does not notice that its postmaster was killed, and keeps the next one from starting.
task<> managed_cluster::end_stray_backends() {
  const auto strays = co_await os::offload(os::platform::processes_in, folder_ / "data", folder_);
  const auto postmaster = pid_in_file(folder_);
  if (postmaster == 0 || std::ranges::count(strays, postmaster) > 0) co_return;
  for (const auto stray : strays) ::kill(stray, SIGKILL);
}

task<bool> managed_cluster::is_idle(int port) {
  if (os::byte_locks(folder_ / "runs.lock").is_any_held()) co_return false;
  auto session = co_await pg::connection::open(admin_address(port));
  const auto others = co_await session.query(
      pg::raw("SELECT FROM pg_stat_activity WHERE backend_type = 'client backend' AND usename <> current_user"));
  const bool alone = others.empty();
  co_return alone;
}

task<bool> managed_cluster::wait_until_ready_or_gone() {
  for (int polls = 1;; ++polls) {
    if (is_ready()) co_return true;
    if (os::try_lock(os::descriptor::open(folder_, O_RDONLY)) && !is_running()) co_return false;
    if (polls % 100 == 0 && !is_running()) co_await end_stray_backends();
    if (polls == 1500) context_.inform(fmt::format("waiting for PostgreSQL {} to finish starting or stopping", major_));
    co_await os::sleep(2ms);
  }
}

task<state> managed_cluster::ensure_running() {
  // Nothing is made for a major that cannot be had.
  if (!exists()) {
    const auto programs = co_await find_programs(*context_.settings, major_);
    if (!programs) co_await install(context_, major_);
  }
  const auto lock = co_await lock_changes();
  const bool ready = co_await wait_until_ready_or_gone();
  if (ready) {
    // With no state, someone else started it.
    if (const auto current = presumed_state()) {
      if (!current->programs_have_changed()) co_return *current;
      const bool idle = co_await is_idle(current->port);
      const auto change = fmt::format("the programs in {} have been removed or upgraded", current->programs);
      if (!idle) {
        context_.warn(change + "; the server restarts once it is idle");
        co_return *current;
      }
      context_.inform(change + "; restarting the server");
    }
    co_await stop_server();
  }
  co_return co_await start();
}

task<state> managed_cluster::start() {
  auto programs = co_await find_programs(*context_.settings, major_);
  if (!programs) programs = co_await install(context_, major_);
  co_await check_powers_of_root(folder_);
  link_clients(*programs, client_programs());

  auto current = read_state(folder_).value_or(state{});
  if (current.boot_id != os::platform::boot_id() && fs::exists(folder_ / "data/postmaster.pid")) {
    context_.warn(
        fmt::format("the machine went down while PostgreSQL {} ran; discarding its cached templates", major_));
    current.epoch.clear();
  }
  bool started = co_await try_start(*programs, current);
  if (!started && shows_damage(log())) {
    move_aside("cannot recover:\n    " + last_lines(log(), 3) + "\n  it");
    started = co_await try_start(*programs, current);
  }
  if (!started) {
    throw failure{
        errc::postgres_connection_failed,
        fmt::format("PostgreSQL {} did not start:\n    {}", major_, last_lines(log(), 6)),
        fmt::format("mend what it says, in {}; or `pgsandbox local reset` starts afresh", (folder_ / "data").string())};
  }
  // The pid file is the only sign of a crash of the machine, so it must survive one.
  co_await os::offload(os::sync, folder_ / "data");
  co_return current;
}

task<bool> managed_cluster::try_start(const fs::path& programs, state& current) {
  const postgres server{programs, folder_, "data"};
  launch_options options{0, common_settings()};
  options.settings.merge(large_limits());
  options.settings["shared_preload_libraries"] = "pg_stat_statements";
  for (int tries = 0; tries < 4; ++tries) {
    auto held = os::descriptor::open(folder_, O_RDONLY);
    co_await os::lock(held);
    if (!exists()) {
      const auto shown = context_.doing("making the cluster");
      context_.inform(fmt::format("making a PostgreSQL {} cluster in {}", major_, folder_.string()));
      co_await server.initialise(held, std::vector<std::string>(), first_access_rules);
      current.epoch.clear();
    }
    if (current.epoch.empty()) current.epoch = random_uuid();
    current.boot_id = os::platform::boot_id();
    current.programs = programs;
    current.programs_identity = os::identity_of(programs / "postgres");
    current.port = os::find_free_port(context_.executor, current.port);
    co_await write_state(folder_, current);

    remove_traces_of_last_start(folder_ / "data");
    fs::remove(folder_ / "server.log");
    options.port = current.port;
    co_await server.launch(held, options);
    held = {};
    const bool ready = co_await wait_until_ready_or_gone();
    if (ready) co_return true;

    if (log().find("\"pg_stat_statements\"") != std::string::npos) {
      options.settings.erase("shared_preload_libraries");  // Red Hat ships it in a package of its own.
    } else if (log().find("could not bind") == std::string::npos) {
      break;
    }
  }
  co_return false;
}

task<> managed_cluster::stop_server() {
  auto pid = find_server();
  if (pid == 0) {
    // The pid file will do, if that process is in the data folder.
    const auto inside = co_await os::offload(os::platform::processes_in, folder_ / "data", fs::path());
    if (const auto named = pid_in_file(folder_); std::ranges::count(inside, named) > 0) pid = named;
  }
  if (pid == 0) {
    throw failure{errc::lifecycle_failed, fmt::format("PostgreSQL {} was started out of this process's sight", major_),
                  "stop it from the container that started it"};
  }
  if (pid) co_await os::signal_and_wait(*pid, SIGINT);
  if (!pid) co_await end_stray_backends();
}

task<> managed_cluster::stop() {
  if (!exists()) co_return;
  const auto lock = co_await lock_changes();
  co_await stop_server();
}

task<> managed_cluster::reset() {
  if (!exists()) co_return;
  const auto lock = co_await lock_changes();
  co_await stop_server();
  move_aside("was reset, and");
}

void managed_cluster::move_aside(std::string_view why) {
  const auto aside = folder_ / ("data.old-" + random_uuid().substr(0, 8));
  fs::rename(folder_ / "data", aside);
  context_.warn(fmt::format("the PostgreSQL {} cluster {} has been moved to {}, which you may delete", major_, why,
                            aside.string()));
}

std::string managed_cluster::log() const { return os::read_file(folder_ / "server.log", log_limit).value_or(""); }

void managed_cluster::trim_log() const {
  std::error_code missing;
  if (fs::file_size(folder_ / "server.log", missing) > log_limit) fs::resize_file(folder_ / "server.log", 0, missing);
}

}  // namespace pgsandbox::cluster
