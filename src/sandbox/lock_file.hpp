#pragma once

#include "os/descriptor.hpp"
#include "sandbox/provider.hpp"

namespace pgsandbox {

/// A builder lock in the home. The file is there while someone holds it, and its time stamp is their sign of life.
class lock_file {
 public:
  explicit lock_file(fs::path path) : path_(std::move(path)) {}
  lock_file(const lock_file&) = delete;
  lock_file& operator=(const lock_file&) = delete;
  ~lock_file();

  /// For its holder, this is a sign of life.
  lock_state try_lock();

  void show_sign_of_life() const;

 private:
  fs::path path_;
  os::descriptor held_;
};

}  // namespace pgsandbox
