#pragma once

#include <memory>
#include <pgsandbox/client.hpp>

namespace pgsandbox {

/// Awaits `body` with a sandbox, and cleans up whatever happens. Rethrows what the body threw, and throws `failure`
/// if the run went wrong in any other way.
boost::asio::awaitable<session_result> with_sandbox(client& owner, session_options options, sandbox_body body);

/// A sandbox for as long as this object lives, for test frameworks that block. A thread of its own renews the sandbox
/// and serves its leases.
class scoped_sandbox {
 public:
  /// Throws `failure`.
  explicit scoped_sandbox(session_options options = {}, config settings = config::from_environment());
  scoped_sandbox(const scoped_sandbox&) = delete;
  scoped_sandbox& operator=(const scoped_sandbox&) = delete;
  ~scoped_sandbox();

  const connection_details& connection() const noexcept;

  /// Cleans up now, and says how that went. With `passed` false, the policy `on_success` keeps the sandbox.
  session_result finish(bool passed = true);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

/// One database from a pool's socket, dropped when this is destroyed.
class lease {
 public:
  /// Both wait until one is ready, and throw `failure` if the pool refuses.
  static boost::asio::awaitable<lease> async_acquire(std::string socket);
  static lease acquire(const std::string& socket);

  const secret& url() const noexcept { return url_; }
  const std::string& database_name() const noexcept { return database_name_; }

  /// Makes the database stay for as long as the sandbox does.
  void keep() const;

 private:
  struct link;
  lease() = default;

  std::shared_ptr<link> link_;
  secret url_;
  std::string database_name_;
};

}  // namespace pgsandbox
