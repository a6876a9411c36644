#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <type_traits>

#include "os/async.hpp"
#include "os/descriptor.hpp"

namespace pgsandbox::os {

/// Set once, from any thread. The setter never touches the executor, so it may outlive the io_context.
class latch {
 public:
  latch();
  void set() const noexcept;
  task<> wait() const { return wait_readable(event_.get()); }

 private:
  descriptor event_;
};

task<> run_on_pool(std::function<void(std::stop_token)> work);

/// Calls a blocking function on a small pool, with a stop_token first if it takes one. Cancellation returns at once
/// and abandons the call, which is why the arguments are copied.
template <class Function, class... Arguments>
auto offload(Function function, Arguments... arguments) {
  auto call = [=](const std::stop_token& stop) {
    if constexpr (std::is_invocable_v<Function, std::stop_token, Arguments...>) {
      return std::invoke(function, stop, arguments...);
    } else {
      return std::invoke(function, arguments...);
    }
  };
  using result = std::invoke_result_t<decltype(call), std::stop_token>;
  if constexpr (std::is_void_v<result>) {
    return run_on_pool(std::move(call));
  } else {
    auto slot = std::make_shared<std::optional<result>>();
    auto work = run_on_pool([slot, call = std::move(call)](const std::stop_token& stop) { slot->emplace(call(stop)); });
    return [](task<> pending, decltype(slot) filled) -> task<result> {
      co_await std::move(pending);
      co_return std::move(*filled).value();
    }(std::move(work), std::move(slot));
  }
}

}  // namespace pgsandbox::os
