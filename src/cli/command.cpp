#include "cli/command.hpp"

#include <unistd.h>

#include <boost/asio/use_awaitable.hpp>

#include "cli/closing_lines.hpp"
#include "cli/result_file.hpp"

namespace pgsandbox::cli {
namespace {

std::vector<command (*)()>& extra_commands() {
  static std::vector<command (*)()> definitions;
  return definitions;
}

command from_operation(const operation& which) {
  const auto fields = [&which] {
    presentation defaults;
    auto all = which.fields();
    std::ranges::copy(fields_of(defaults, which.runs_command).all(), std::back_inserter(all));
    return all;
  };
  return {std::string{which.name},
          std::string{which.summary},
          which.runs_command,
          fields,
          [&which](surroundings with, option_values given) {
            return call_and_print(which, std::move(with), std::move(given));
          },
          "sandbox"};
}

/// `delete-database` is either of two operations, as its options say.
command delete_one_or_many() {
  static constexpr std::array filters{"all", "owner", "label"};
  auto merged = from_operation(operations::delete_database);
  merged.fields = [own = merged.fields] {
    auto all = own();
    std::ranges::copy_if(operations::delete_databases.fields(), std::back_inserter(all),
                         [](const field& each) { return std::ranges::count(filters, each.name) > 0; });
    return all;
  };
  merged.run = [](surroundings with, option_values given) {
    if (std::ranges::none_of(filters, [&](const char* name) { return given.contains(name); }))
      return call_and_print(operations::delete_database, std::move(with), std::move(given));
    if (given.contains("sandbox") || given.contains("database-id") || given.contains("database-name"))
      throw failure{errc::invalid_argument, "--all, --owner and --label stand in place of a sandbox", ""};
    return call_and_print(operations::delete_databases, std::move(with), std::move(given));
  };
  return merged;
}

bool wants_colour(const string_map& environment) {
  const auto value_of = [&](const char* name) { return environment.contains(name) ? environment.at(name) : ""; };
  return ::isatty(STDOUT_FILENO) != 0 && value_of("NO_COLOR").empty() && value_of("TERM") != "dumb";
}

failure cannot_write(const std::filesystem::path& file, const std::system_error& problem) {
  return {errc::invalid_argument, "cannot write the result to " + file.string() + ": " + problem.what(),
          "give --result-file a file in a folder that you can write to"};
}

}  // namespace

extra_command::extra_command(command (*define)()) { extra_commands().push_back(define); }

std::vector<command> all_commands() {
  std::vector<command> all;
  for (const auto* each : operations::all()) {
    if (each == &operations::delete_databases) continue;
    all.push_back(each == &operations::delete_database ? delete_one_or_many() : from_operation(*each));
  }
  for (const auto define : extra_commands()) all.push_back(define());
  std::ranges::sort(all.end() - std::ssize(extra_commands()), all.end(), {}, &command::name);
  return all;
}

boost::asio::awaitable<ending> call_and_print(const operation& which, surroundings with, option_values given) {
  const preparer prepare = [&](const call_settings& settings) { return which.prepare(given, settings); };
  co_return co_await call_and_print(which, std::move(with), given, prepare);
}

boost::asio::awaitable<ending> call_and_print(const operation& which, surroundings with, option_values given,
                                              preparer prepare) {
  presentation shown;
  fields_of(shown, which.runs_command).read(given);
  if (!shown.result_format)
    shown.result_format = which.runs_command || ::isatty(STDOUT_FILENO) != 0 ? format::human : format::json;
  const bool live = shown.result_format == format::human;
  with.output.shows_command_output = live || !which.runs_command;
  with.output.quiet = shown.quiet;
  auto prepared = prepare({.output = with.sink,
                           .wording = vocabulary::command_line,
                           .use_terminal = live,
                           .merge_output = live && shown.result_file.empty() && with.output.is_one_file(),
                           .use_colour = wants_colour(with.settings.environment)});
  std::optional<result_file> file;
  try {
    if (!shown.result_file.empty()) file.emplace(shown.result_file);
  } catch (const std::system_error& problem) {
    throw cannot_write(shown.result_file, problem);
  }

  const auto result = co_await with.library.async_start(std::move(prepared), boost::asio::use_awaitable);
  ending end{result.exit_code, timed_out(result)};
  try {
    if (file) file->write(result.json + "\n");
  } catch (const std::system_error& problem) {
    with.output.post(stream::err, explain(cannot_write(shown.result_file, problem).cause()));
    if (end.exit_code == 0) end.exit_code = exit_our_failure;
  }
  with.output.post(stream::err, closing_lines(result, {shown, given, &which != &operations::exec}));
  with.output.post(stream::out, live ? result.text : result.json + "\n");
  if (live && result.cause) with.output.post(stream::err, explain(*result.cause));
  co_return end;
}

}  // namespace pgsandbox::cli
