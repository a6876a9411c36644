#pragma once

#include <utility>  // Boost 1.81's awaitable.hpp needs this first.

#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/awaitable.hpp>
#include <functional>
#include <memory>
#include <pgsandbox/config.hpp>
#include <pgsandbox/connection.hpp>
#include <pgsandbox/options.hpp>
#include <pgsandbox/reports.hpp>
#include <pgsandbox/results.hpp>

namespace pgsandbox {

/// Tests in this process, as a coroutine that takes the sandbox's connection.
using sandbox_body = std::function<boost::asio::awaitable<void>(connection_details)>;

namespace detail {

class client_state;

template <class Result>
using handler = boost::asio::any_completion_handler<void(Result)>;

struct body_options : session_options {
  sandbox_body body;
};

void run(client_state&, session_options, handler<session_result>);
void run_partitions(client_state&, partition_options, handler<partitions_result>);
void run_body(client_state&, body_options, handler<session_result>);
void exec(client_state&, exec_options, handler<session_result>);
void create_database(client_state&, session_options, handler<reply<created_sandbox>>);
void list_databases(client_state&, list_options, handler<reply<sandbox_list>>);
void get_connection_string(client_state&, sandbox_selector, handler<reply<connection_info>>);
void delete_database(client_state&, sandbox_selector, handler<reply<deleted_sandbox>>);
void cleanup_expired(client_state&, sweep_options, handler<reply<sweep_report>>);
void schema_digest(client_state&, sandbox_selector, handler<reply<digest_report>>);
void create_template(client_state&, create_template_options, handler<reply<template_info>>);
void list_templates(client_state&, server_options, handler<reply<template_list>>);
void delete_template(client_state&, template_selector, handler<reply<deleted_template>>);
void list_profiles(client_state&, server_options, handler<reply<profile_list>>);
void list_extensions(client_state&, server_options, handler<reply<extension_list>>);
void doctor(client_state&, server_options, handler<reply<diagnosis>>);
void start_local(client_state&, server_options, handler<reply<cluster_list>>);
void local_status(client_state&, server_options, handler<reply<cluster_list>>);
void stop_local(client_state&, server_options, handler<reply<cluster_list>>);
void reset_local(client_state&, server_options, handler<reply<cluster_list>>);

template <class Options, class Result, class Token>
auto initiate(void (*start)(client_state&, Options, handler<Result>), std::shared_ptr<client_state> state,
              Options options, Token&& token) {
  auto initiation = [start, state = std::move(state)](handler<Result> done, Options given) {
    start(*state, std::move(given), std::move(done));
  };
  return boost::asio::async_initiate<Token, void(Result)>(std::move(initiation), token, std::move(options));
}

}  // namespace detail

/// Runs operations on an executor of the caller's, each on a strand of its own. It may be used from any thread.
///
/// Every operation takes any completion token and completes with one value, which holds any error. Cancelling one acts
/// as SIGTERM would: the command is stopped, cleanup runs, and the result says `interrupted`.
class client {
 public:
  client(boost::asio::any_io_executor executor, config settings);
  client(const client&) = delete;
  client& operator=(const client&) = delete;

  /// Interrupts what is under way. Each operation still cleans up and completes, if the context goes on running.
  ~client();

  /// Tells the operations under way that this process got a signal. The library installs no handler itself.
  void interrupt(int signal);

  /// The same for SIGWINCH.
  void resize_terminal();

  /// Completes with `session_result`.
  template <class Token>
  auto async_run(session_options options, Token&& token) {
    return detail::initiate(detail::run, state_, std::move(options), std::forward<Token>(token));
  }

  /// Awaits `body`, on the operation's strand, in place of a command. If it throws, the run is `child_failed`.
  /// Completes with `session_result`.
  template <class Token>
  auto async_with_sandbox(session_options options, sandbox_body body, Token&& token) {
    detail::body_options both{std::move(options), std::move(body)};
    return detail::initiate(detail::run_body, state_, std::move(both), std::forward<Token>(token));
  }

  /// Completes with `partitions_result`.
  template <class Token>
  auto async_run_partitions(partition_options options, Token&& token) {
    return detail::initiate(detail::run_partitions, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `session_result`.
  template <class Token>
  auto async_exec(exec_options options, Token&& token) {
    return detail::initiate(detail::exec, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<created_sandbox>`.
  template <class Token>
  auto async_create_database(session_options options, Token&& token) {
    return detail::initiate(detail::create_database, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<sandbox_list>`.
  template <class Token>
  auto async_list_databases(list_options options, Token&& token) {
    return detail::initiate(detail::list_databases, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<connection_info>`.
  template <class Token>
  auto async_get_connection_string(sandbox_selector options, Token&& token) {
    return detail::initiate(detail::get_connection_string, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<deleted_sandbox>`.
  template <class Token>
  auto async_delete_database(sandbox_selector options, Token&& token) {
    return detail::initiate(detail::delete_database, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<sweep_report>`.
  template <class Token>
  auto async_cleanup_expired(sweep_options options, Token&& token) {
    return detail::initiate(detail::cleanup_expired, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<digest_report>`.
  template <class Token>
  auto async_schema_digest(sandbox_selector options, Token&& token) {
    return detail::initiate(detail::schema_digest, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<template_info>`.
  template <class Token>
  auto async_create_template(create_template_options options, Token&& token) {
    return detail::initiate(detail::create_template, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<template_list>`.
  template <class Token>
  auto async_list_templates(server_options options, Token&& token) {
    return detail::initiate(detail::list_templates, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<deleted_template>`.
  template <class Token>
  auto async_delete_template(template_selector options, Token&& token) {
    return detail::initiate(detail::delete_template, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<profile_list>`.
  template <class Token>
  auto async_list_profiles(server_options options, Token&& token) {
    return detail::initiate(detail::list_profiles, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<extension_list>`.
  template <class Token>
  auto async_list_extensions(server_options options, Token&& token) {
    return detail::initiate(detail::list_extensions, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<diagnosis>`.
  template <class Token>
  auto async_doctor(server_options options, Token&& token) {
    return detail::initiate(detail::doctor, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<cluster_list>`.
  template <class Token>
  auto async_start_local(server_options options, Token&& token) {
    return detail::initiate(detail::start_local, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<cluster_list>`.
  template <class Token>
  auto async_local_status(server_options options, Token&& token) {
    return detail::initiate(detail::local_status, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<cluster_list>`.
  template <class Token>
  auto async_stop_local(server_options options, Token&& token) {
    return detail::initiate(detail::stop_local, state_, std::move(options), std::forward<Token>(token));
  }

  /// Completes with `reply<cluster_list>`.
  template <class Token>
  auto async_reset_local(server_options options, Token&& token) {
    return detail::initiate(detail::reset_local, state_, std::move(options), std::forward<Token>(token));
  }

 private:
  std::shared_ptr<detail::client_state> state_;
};

}  // namespace pgsandbox
