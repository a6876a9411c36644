#include "cli/dispatch.hpp"

#include <fmt/format.h>

#include <boost/asio/use_awaitable.hpp>
#include <pgsandbox/json.hpp>

#include "cli/prose.hpp"
#include "cli/result_file.hpp"

namespace pgsandbox::cli {
namespace {

using boost::asio::awaitable;
using boost::asio::use_awaitable;

/// An operation's own options, from the parts of the request that it has fields for.
template <class Options>
Options options_for(const request& asked) {
  Options options;
  static_cast<server_options&>(options) = asked.run;
  if constexpr (std::derived_from<Options, command_options>) static_cast<command_options&>(options) = asked.run;
  if constexpr (std::derived_from<Options, sandbox_selector>) {
    options.database_id = asked.database_id;
    options.database_name = asked.database_name;
  }
  if constexpr (requires { options.template_name; }) options.template_name = asked.run.template_name;
  if constexpr (requires { options.replace; }) options.replace = asked.replace;
  if constexpr (requires { options.dry_run; }) options.dry_run = asked.dry_run;
  if constexpr (std::same_as<Options, list_options>) {
    options.owner = asked.owner_filter;
    options.labels = asked.run.labels;
  }
  return options;
}

class printer {
 public:
  printer(const request& asked, console& output) : asked_(asked), output_(output) {}

  template <class Result>
  awaitable<ending> run(awaitable<Result> operation) {
    std::optional<result_file> file;
    if (!asked_.result_file.empty() && !try_file([&] { file.emplace(asked_.result_file); }))
      co_return ending{exit_bad_usage};

    const auto result = co_await std::move(operation);
    ending end{result.exit_code(), result.exit_code() == exit_timed_out && result.status() != run_status::child_failed};
    if (file && !try_file([&] { file->write(to_json(result) + "\n"); }) && end.exit_code == 0)
      end.exit_code = exit_our_failure;
    output_.post(stream::err, closing_words(result, asked_));
    if (asked_.result_format == format::json) output_.post(stream::out, to_json(result) + "\n");
    co_return end;
  }

  template <class Report>
  awaitable<ending> show(awaitable<reply<Report>> operation) {
    auto answer = co_await std::move(operation);
    if (asked_.result_format == format::json) {
      output_.post(stream::out,
                   to_json(answer, asked_.include_credentials ? credentials::include : credentials::hide) + "\n");
    } else {
      if (answer.value) output_.post(stream::out, text_of(*answer.value, answer.summary));
      const bool already_shown = std::same_as<Report, diagnosis> && answer.value;
      if (answer.error && !already_shown) output_.post(stream::err, explain(*answer.error));
    }
    co_return ending{answer.ok() ? 0 : 1};
  }

 private:
  template <class Report>
  std::string text_of(const Report& report, const std::string& summary) const {
    if constexpr (std::same_as<Report, connection_info>) {
      if (asked_.include_credentials) return report.connection_string.reveal() + "\n";
    }
    return prose(report, summary);
  }

  bool try_file(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const std::system_error& problem) {
      output_.post(
          stream::err,
          explain({errc::invalid_argument,
                   fmt::format("cannot write the result to {}: {}", asked_.result_file.string(), problem.what()),
                   "give --result-file a file in a folder that you can write to"}));
      return false;
    }
  }

  const request& asked_;
  console& output_;
};

awaitable<ending> start(client& library, const request& asked, printer& print) {
  const auto& run = asked.run;
  switch (asked.action) {
    case verb::with_database:
      return print.run(library.async_run(run, use_awaitable));
    case verb::with_partitions:
      return print.run(library.async_run_partitions(run, use_awaitable));
    case verb::exec:
      return print.run(library.async_exec(options_for<exec_options>(asked), use_awaitable));
    case verb::create_database:
      return print.show(library.async_create_database(run, use_awaitable));
    case verb::list_databases:
      return print.show(library.async_list_databases(options_for<list_options>(asked), use_awaitable));
    case verb::get_connection_string:
      return print.show(library.async_get_connection_string(options_for<sandbox_selector>(asked), use_awaitable));
    case verb::delete_database:
      return print.show(library.async_delete_database(options_for<sandbox_selector>(asked), use_awaitable));
    case verb::cleanup_expired:
      return print.show(library.async_cleanup_expired(options_for<sweep_options>(asked), use_awaitable));
    case verb::schema_digest:
      return print.show(library.async_schema_digest(options_for<sandbox_selector>(asked), use_awaitable));
    case verb::create_template:
      return print.show(library.async_create_template(options_for<create_template_options>(asked), use_awaitable));
    case verb::list_templates:
      return print.show(library.async_list_templates(run, use_awaitable));
    case verb::delete_template:
      return print.show(library.async_delete_template(options_for<template_selector>(asked), use_awaitable));
    case verb::list_profiles:
      return print.show(library.async_list_profiles(run, use_awaitable));
    case verb::list_extensions:
      return print.show(library.async_list_extensions(run, use_awaitable));
    case verb::doctor:
      return print.show(library.async_doctor(run, use_awaitable));
    case verb::start_local:
      return print.show(library.async_start_local(run, use_awaitable));
    case verb::local_status:
      return print.show(library.async_local_status(run, use_awaitable));
    case verb::stop_local:
      return print.show(library.async_stop_local(run, use_awaitable));
    case verb::reset_local:
      return print.show(library.async_reset_local(run, use_awaitable));
  }
  throw std::logic_error{"a verb has no operation"};
}

}  // namespace

awaitable<ending> dispatch(client& library, request asked, std::shared_ptr<console> output) {
  const bool live = asked.result_format == format::human;
  asked.run.output = output;
  asked.run.use_terminal = live;
  asked.run.merge_output = live && asked.result_file.empty() && output->is_one_file();
  printer print{asked, *output};
  co_return co_await start(library, asked, print);
}

}  // namespace pgsandbox::cli
