#include "sandbox/private/server.hpp"

#include <fcntl.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "cluster/image.hpp"
#include "os/file_lock.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"
#include "os/platform.hpp"
#include "os/sockets.hpp"

namespace pgsandbox::private_server {
namespace {

using namespace std::chrono_literals;

fs::path data_below_folder() { return cluster::files_of(slot_of("")); }

std::string read_from(const fs::path& file, std::uintmax_t offset) {
  std::ifstream stream{file};
  std::ostringstream rest;
  rest << stream.seekg(static_cast<std::streamoff>(offset)).rdbuf();
  return rest.str();
}

}  // namespace

void server::place_in(fs::path folder, int preferred_port) {
  folder_ = std::move(folder);
  data_folder = folder_ / data_below_folder();
  handle_ = os::descriptor{::open(folder_.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!handle_ && errno == ENOENT)
    throw failure{errc::database_not_found, folder_.filename().string() + " has just been removed", ""};
  os::checked(handle_.get(), "open a private server's folder");
  port = preferred_port;
  address = {{{"host", os::platform::short_path(handle_, folder_) / data_below_folder()},
              {"port", std::to_string(port)},
              {"user", cluster::admin_role},
              {"dbname", admin_database}}};
}

bool server::is_folder_free() const {
  const os::descriptor folder{::open(folder_.c_str(), O_RDONLY | O_CLOEXEC)};
  return !folder || os::try_lock(folder);
}

std::optional<pid_t> server::find_postmaster() const {
  for (const auto& file : cluster::socket_files(address.get("host"))) {
    if (const auto pid = os::listener_of(context_.executor, file)) return pid;
  }
  return std::nullopt;
}

bool server::is_running() const { return !is_folder_free() && find_postmaster(); }

bool server::was_killed() const {
  std::error_code unreadable;
  return !is_running() && fs::exists(data_folder / "postmaster.pid", unreadable);
}

task<> server::initialise(fs::path programs, std::vector<std::string> options) {
  const auto held = os::descriptor::open(folder_, O_RDONLY);
  co_await os::lock(held);
  os::make_folders(slot_of(folder_), fs::perms{0755});
  const cluster::postgres programs_here{std::move(programs), folder_, data_below_folder()};
  co_await programs_here.initialise(held, std::move(options), "");
}

task<bool> server::wait_until_ready_or_gone() {
  for (seconds pause = 300us; !cluster::says_ready(data_folder); pause = std::min<seconds>(pause * 1.03, 20ms)) {
    if (is_folder_free()) co_return false;
    co_await os::sleep(pause);
  }
  co_return true;
}

task<> server::start(fs::path programs, cluster::launch_options options) {
  const cluster::postgres programs_here{std::move(programs), folder_, data_below_folder()};
  for (int tries = 1;; ++tries) {
    if (!is_folder_free()) co_await stop(shutdown::immediate);
    auto held = os::descriptor::open(folder_, O_RDONLY);
    co_await os::lock(held);
    cluster::remove_traces_of_last_start(data_folder);
    port = options.port = os::find_free_port(context_.executor, tries == 1 ? port : 0);
    address.keywords["port"] = std::to_string(port);
    // Otherwise dblink would reach the system's cluster.
    options.environment["PGHOST"] = host;
    options.environment["PGPORT"] = std::to_string(port);
    std::error_code no_log;
    const auto logged = fs::file_size(folder_ / "server.log", no_log);
    postmaster_ = co_await programs_here.launch(held, options);
    held = {};
    const bool ready = co_await wait_until_ready_or_gone();
    if (ready) co_return;
    if (postmaster_) co_await postmaster_->wait();
    postmaster_.reset();
    const auto log = read_from(folder_ / "server.log", no_log ? 0 : logged);
    if (tries == 10 || !mentions_any(log, {"could not bind", "could not listen"}))
      throw start_failure{last_lines(log, 4)};
  }
}

task<> server::wait_until_gone() const {
  for (seconds pause = 200us; !is_folder_free(); pause = std::min<seconds>(pause * 1.2, 20ms))
    co_await os::sleep(pause);
}

task<> server::signal_strays(int signal) const {
  const auto strays = co_await os::offload(os::platform::processes_in, data_folder, folder_);
  for (const auto stray : strays) ::kill(stray, signal);
}

task<> server::signal_postmaster(int signal) {
  if (postmaster_) {
    postmaster_->signal_group(signal);
    postmaster_->signal_group(SIGCONT);
    co_await postmaster_->wait();
  } else if (const auto pid = find_postmaster().value_or(0); pid > 0) {
    co_await os::signal_and_wait(pid, signal);
  } else {
    co_await signal_strays(signal);
  }
}

task<bool> server::stop(shutdown mode) {
  if (mode == shutdown::clean && !is_folder_free()) {
    co_await signal_postmaster(SIGINT);
  } else if (postmaster_ || !is_folder_free()) {
    co_await os::finishes_within(10s, signal_postmaster(SIGQUIT));
  }
  postmaster_.reset();
  bool gone = is_folder_free();
  if (!gone) gone = co_await os::finishes_within(100ms, wait_until_gone());
  if (gone) co_return true;
  co_await signal_strays(SIGKILL);
  co_return co_await os::finishes_within(2s, wait_until_gone());
}

task<pg::connection> server::connect(pg::fragment first_statements) {
  std::optional<pg::connection> session;
  for (const auto deadline = os::deadline_after(30s); !session;) {
    try {
      session = co_await pg::connection::open(address);
    } catch (const pg::error& problem) {
      if (!problem.is(pg::sqlstate::cannot_connect_now) || clock::now() > deadline) throw;
    }
    if (!session) co_await os::sleep(20ms);
  }
  major = session->server_major();
  admin_role = cluster::admin_role;
  superuser = true;
  const auto handshake = pg::sql("SET role = none; {} {} SELECT id, current_setting('fsync') FROM pgsandbox.generation",
                                 session_settings(major), first_statements);
  auto facts = co_await session->query(handshake);
  has_just_recovered_ = facts.empty();
  if (has_just_recovered_) {
    facts = co_await session->query(pg::sql("SELECT pg_advisory_xact_lock(0); {} {}", begin_generation(), handshake));
  }
  generation = facts.at(0).text(0);
  fsync = facts.at(0).text(1) == "on";
  co_return std::move(*session);
}

}  // namespace pgsandbox::private_server
