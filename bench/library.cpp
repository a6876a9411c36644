// pgsandbox_bench_library RUNS COMMAND...
//   Runs sessions one after another, and prints each one's wall time in milliseconds.
// pgsandbox_bench_library --at-once RUNS COMMAND...
//   Runs them together on one thread, and prints how late a 1 ms timer on that thread was: the median, the 99th
//   percentile and the worst. Then, to tell our share from the machine's load, the longest that one handler computed,
//   slept (which counts up to 1 ms of idling before it) and waited for a CPU.
#include <fmt/format.h>

#include <pgsandbox/pgsandbox.hpp>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <ctime>
#include <fstream>

namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using std::chrono::steady_clock;

double milliseconds_since(steady_clock::time_point start) {
  return std::chrono::duration<double, std::milli>{steady_clock::now() - start}.count();
}

double thread_cpu_milliseconds() {
  timespec now{};
  static_cast<void>(::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now));
  return (static_cast<double>(now.tv_sec) * 1e3) + (static_cast<double>(now.tv_nsec) / 1e6);
}

double thread_queued_milliseconds() {
  double running = 0;
  double queued = 0;
  std::ifstream{"/proc/thread-self/schedstat"} >> running >> queued;
  return queued / 1e6;
}

/// How this thread has spent its time so far, in milliseconds.
struct thread_times {
  static thread_times now() {
    for (;;) {
      const double queued = thread_queued_milliseconds();
      const double computing = thread_cpu_milliseconds();
      const double wall = milliseconds_since({});
      // The three readings agree only if we kept the CPU between them.
      if (thread_queued_milliseconds() == queued) return {computing, wall - computing - queued, queued};
    }
  }

  double computing = 0;
  double asleep = 0;
  double queued = 0;
};

class benchmark {
 public:
  explicit benchmark(std::vector<std::string> command) { options_.command = std::move(command); }

  void in_a_row(int runs) {
    for (int run = 0; run < runs; ++run) {
      const auto start = steady_clock::now();
      begin();
      context_.restart();
      context_.run();
      fmt::print("{:.3f}\n", milliseconds_since(start));
    }
  }

  void at_once(int runs) {
    for (int run = 0; run < runs; ++run) begin();
    tick();
    thread_times longest;
    for (auto before = thread_times::now(); context_.run_one() > 0;) {
      const auto after = thread_times::now();
      longest.computing = std::max(longest.computing, after.computing - before.computing);
      longest.asleep = std::max(longest.asleep, after.asleep - before.asleep);
      longest.queued = std::max(longest.queued, after.queued - before.queued);
      before = after;
    }
    std::ranges::sort(delays_);
    fmt::print("{:.3f} {:.3f} {:.3f} ", delays_.at(delays_.size() / 2), delays_.at(delays_.size() * 99 / 100),
               delays_.back());
    fmt::print("{:.3f} {:.3f} {:.3f}\n", longest.computing, longest.asleep, longest.queued);
  }

 private:
  void begin() {
    ++running_;
    client_.async_run(options_, [this](const pgsandbox::session_result& result) {
      if (result.exit_code() != 0) throw std::runtime_error{pgsandbox::to_json(result)};
      --running_;
    });
  }

  void tick() {
    timer_.expires_after(1ms);
    timer_.async_wait([this](boost::system::error_code /*never*/) {
      delays_.push_back(milliseconds_since(timer_.expiry()));
      if (running_ > 0) tick();
    });
  }

  asio::io_context context_{1};
  pgsandbox::client client_{context_.get_executor(), pgsandbox::config::from_environment()};
  asio::steady_timer timer_{context_};
  pgsandbox::session_options options_;
  std::vector<double> delays_;
  int running_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> arguments{argv + 1, argv + argc};
  const bool together = arguments.at(0) == "--at-once";
  if (together) arguments.erase(arguments.begin());
  const int runs = std::stoi(arguments.at(0));
  benchmark sessions{{arguments.begin() + 1, arguments.end()}};
  together ? sessions.at_once(runs) : sessions.in_a_row(runs);
  return 0;
} catch (const std::exception& problem) {
  static_cast<void>(std::fprintf(stderr, "%s\n", problem.what()));
  return 1;
}
