#pragma once

#include <pgsandbox/output.hpp>

namespace pgsandbox::cli {

/// Our stdout and stderr, less what the user does not want to see.
class console : public descriptor_sink {
 public:
  console(bool shows_command_output, bool quiet) : shows_command_output_(shows_command_output), quiet_(quiet) {}

  boost::asio::awaitable<bool> write(stream which, std::string bytes) override {
    return shows_command_output_ ? descriptor_sink::write(which, std::move(bytes)) : discard();
  }

  void notice(severity level, std::string_view text) override {
    if (!quiet_ || level == severity::warning) descriptor_sink::notice(level, text);
  }

 private:
  static boost::asio::awaitable<bool> discard() { co_return true; }

  bool shows_command_output_;
  bool quiet_;
};

}  // namespace pgsandbox::cli
