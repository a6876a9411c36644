#pragma once

#include <sys/types.h>

#include <optional>
#include <pgsandbox/units.hpp>
#include <string>
#include <system_error>
#include <vector>

#include "os/account.hpp"
#include "os/descriptor.hpp"

namespace pgsandbox::os {

struct launch_plan {
  std::vector<std::string> arguments;  ///< The first is looked for on the PATH of `environment`.
  string_map environment;
  fs::path directory = "/";
  int in = 0;
  int out = 1;
  int err = 2;
  std::vector<int> inherited;    ///< The other descriptors that the program keeps.
  bool in_is_terminal = false;   ///< Makes `in` the controlling terminal.
  bool stop_with_us = false;     ///< SIGTERM when the launching thread ends, which the pool's do with their context.
  bool measures_memory = false;  ///< Forks in full, since after vfork our own peak would count as the program's.

  // For programs of our own.
  bool plain_umask = false;
  int third = -1;  ///< Becomes descriptor 3.
  std::optional<account> run_as;
};

/// The program did not start.
class launch_error : public std::system_error {
 public:
  using std::system_error::system_error;
};

/// Starts a program as the leader of a new session, with default signal handling.
pid_t launch(const launch_plan& plan);

std::optional<fs::path> find_program(const std::string& name, const string_map& environment);

}  // namespace pgsandbox::os
