#include "sandbox/lock_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file_lock.hpp"

namespace pgsandbox {

using namespace std::chrono_literals;

lock_file::~lock_file() {
  if (held_) ::unlink(path_.c_str());
}

lock_state lock_file::try_lock() {
  if (!held_) {
    auto file = os::descriptor::open(path_, O_RDWR | O_CREAT);
    // Its last holder removes it, so the lock may be on a file that has gone.
    if (!os::try_lock(file) || !os::same_file(file.get(), os::descriptor::open(path_, O_RDWR | O_CREAT).get())) {
      std::error_code removed;
      const auto last_sign = fs::last_write_time(path_, removed);
      const bool is_stalled = !removed && fs::file_time_type::clock::now() - last_sign > 5s;
      return is_stalled ? lock_state::holder_stalled : lock_state::busy;
    }
    held_ = std::move(file);
  }
  show_sign_of_life();
  return lock_state::taken;
}

void lock_file::show_sign_of_life() const {
  if (held_) ::futimens(held_.get(), nullptr);
}

}  // namespace pgsandbox
