#pragma once

#include "admin/session.hpp"
#include "cluster/postgres.hpp"
#include "context/context.hpp"

namespace pgsandbox::private_server {

/// The admin has a database of its own, so that its session is in nobody's way.
inline constexpr const char* admin_database = "_pgsandbox_admin";

enum class shutdown { clean, immediate };

inline fs::path slot_of(const fs::path& sandbox_folder) { return sandbox_folder / "slot"; }

/// One `postgres` on the slot in a sandbox's folder. Each of its processes holds the lock on that folder.
class server : public pgsandbox::server {
 public:
  explicit server(context& owner) : context_(owner) {}

  /// Throws `database_not_found` if the folder is gone.
  void place_in(fs::path folder, int preferred_port);
  const fs::path& folder() const noexcept { return folder_; }

  task<> initialise(fs::path programs, std::vector<std::string> options);

  /// Throws `start_failure` with the end of the log.
  task<> start(fs::path programs, cluster::launch_options options);

  /// Returns whether every process has gone.
  task<bool> stop(shutdown mode);

  bool is_running() const;

  /// Whether its postmaster has gone without shutting down.
  bool was_killed() const;

  /// Whether the last connection was the first since a crash.
  bool has_just_recovered() const noexcept { return has_just_recovered_; }

  bool stops_with_us() const noexcept { return postmaster_ != nullptr; }

  task<pg::connection> connect(pg::fragment first_statements) override;

 private:
  bool is_folder_free() const;
  std::optional<pid_t> find_postmaster() const;
  task<bool> wait_until_ready_or_gone();
  task<> wait_until_gone() const;
  task<> signal_postmaster(int signal);
  task<> signal_strays(int signal) const;

  context& context_;
  fs::path folder_;
  os::descriptor handle_;  ///< Keeps the socket's path short.
  std::unique_ptr<os::child> postmaster_;
  bool has_just_recovered_ = false;
};

class start_failure : public failure {
 public:
  explicit start_failure(const std::string& log)
      : failure(errc::postgres_connection_failed, "the private server did not start:\n    " + log,
                "`pgsandbox doctor` checks the usual causes"),
        log_(log) {}
  const std::string& log() const noexcept { return log_; }

 private:
  std::string log_;
};

}  // namespace pgsandbox::private_server
