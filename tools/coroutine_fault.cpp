// One instance of what tools/lint looks for, which proves that it still can find it. This is never built.
#include <coroutine>
#include <string>

struct options {
  std::string text;
};

struct task {
  struct promise_type {
    task get_return_object();
    std::suspend_never initial_suspend();
    std::suspend_never final_suspend() noexcept;
    void return_void();
    void unhandled_exception();
  };
};

std::suspend_never step(options given);

task faulty() { co_await step(options{"freed twice"}); }
