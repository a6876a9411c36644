#pragma once

#include <pgsandbox/client.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"

namespace pgsandbox::cli {

struct ending {
  int exit_code = 0;
  bool timed_out = false;
};

/// Calls the one client operation that the request stands for, and queues what there is to print.
boost::asio::awaitable<ending> dispatch(client& library, request asked, std::shared_ptr<console> output);

}  // namespace pgsandbox::cli
