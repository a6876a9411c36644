#pragma once

#include <cstdint>
#include <set>

#include "os/async.hpp"
#include "os/descriptor.hpp"

// Both kinds of lock belong to the open file, so the kernel frees them when the last process that has it dies.
namespace pgsandbox::os {

bool try_lock(const descriptor& file);

/// Polls, since flock's own wait cannot be cancelled.
task<> lock(const descriptor& file);

/// Shared locks on single bytes of one empty file: any number of locks, and no files to tidy away.
class byte_locks {
 public:
  explicit byte_locks(const fs::path& path);

  void hold(std::int64_t key);
  void release(std::int64_t key);

  bool holds(std::int64_t key) const { return held_.contains(key); }

  /// Whether anyone holds it, this object included.
  bool is_held(std::int64_t key) const;
  bool is_any_held() const;

 private:
  descriptor holder_;
  descriptor observer_;
  std::multiset<std::int64_t> held_;  ///< The kernel does not count.
};

}  // namespace pgsandbox::os
