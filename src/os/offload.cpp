#include "os/offload.hpp"

#include <sys/eventfd.h>

#include <boost/asio/execution/context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/query.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>

namespace pgsandbox::os {
namespace {

/// One pool for each io_context, started on first use. Each operation has at most a few calls queued.
class pool_service : public asio::execution_context::service {
 public:
  static inline asio::execution_context::id id;

  explicit pool_service(asio::execution_context& context) : service(context) {}

  asio::thread_pool& pool() noexcept { return pool_; }

 private:
  void shutdown() override {
    pool_.stop();
    pool_.join();
  }

  asio::thread_pool pool_{2};
};

struct pending_call {
  std::packaged_task<void(std::stop_token)> work;
  latch done;
};

struct abandon_on_exit {
  std::stop_source source;
  ~abandon_on_exit() { source.request_stop(); }
};

}  // namespace

latch::latch() : event_(checked(::eventfd(0, EFD_CLOEXEC), "make an eventfd")) {}

void latch::set() const noexcept { ::eventfd_write(event_.get(), 1); }

task<> run_on_pool(std::function<void(std::stop_token)> work) {
  const auto executor = co_await asio::this_coro::executor;
  const auto call = std::make_shared<pending_call>();
  call->work = std::packaged_task<void(std::stop_token)>{std::move(work)};
  auto outcome = call->work.get_future();
  const abandon_on_exit abandon;
  auto& service = asio::use_service<pool_service>(asio::query(executor, asio::execution::context));
  asio::post(service.pool(), [call, stop = abandon.source.get_token()] {
    if (!stop.stop_requested()) call->work(stop);
    call->done.set();
  });
  co_await call->done.wait();
  outcome.get();
}

}  // namespace pgsandbox::os
