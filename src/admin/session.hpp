#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "admin/server.hpp"

namespace pgsandbox {

/// Undoes whatever a server, an admin role or a sandbox's own settings could do to our statements.
pg::fragment session_settings(int major);

/// Fills `pgsandbox.generation` if it is empty, as a crash leaves it and every other unlogged table.
pg::fragment begin_generation();

/// The admin's connection. It connects when it must, and then takes its shared locks again. Coroutines may share it;
/// their queries take turns.
class admin_session {
 public:
  admin_session(const asio::any_io_executor& executor, pgsandbox::server& target) : server_(target), idle_(executor) {}

  pgsandbox::server& server() const noexcept { return server_; }

  task<> connect();
  task<pg::rows> query(pg::fragment statements);

  /// The server's error, if the statements fail but the connection does not.
  task<std::optional<pg::error>> try_query(pg::fragment statements);

  task<> lock_shared(std::int64_t key);
  task<> unlock_shared(std::int64_t key);

  /// A session of the admin's own inside another database.
  task<pg::connection> visit(std::string database) const;

  /// Runs `work` on one connection. Its queries fail once that is lost, since a work lock is not taken again.
  template <class T>
  task<T> pinned(task<T> work) {
    co_await connect();
    const pin held{*this};
    co_return co_await std::move(work);
  }

  /// Frees every advisory lock.
  void hang_up() noexcept { connection_.close(); }

  /// Counts the databases dropped on this connection, which shows that a long removal is getting on.
  std::size_t databases_dropped = 0;

 private:
  class pin {
   public:
    explicit pin(admin_session& session) : session_(session) { ++session_.pins_; }
    pin(const pin&) = delete;
    pin& operator=(const pin&) = delete;
    ~pin() { --session_.pins_; }

   private:
    admin_session& session_;
  };

  task<pg::rows> run_in_turn(pg::fragment statements);

  pgsandbox::server& server_;
  pg::connection connection_;
  std::set<std::int64_t> shared_locks_;
  int pins_ = 0;
  bool busy_ = false;
  os::condition idle_;
};

}  // namespace pgsandbox
