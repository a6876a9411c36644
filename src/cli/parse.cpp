#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"

namespace pgsandbox::cli {
namespace {

/// In the reversed order that CLI11 wants. It would take the word after `--option=` for that option's value.
std::vector<std::string> for_parser(const std::vector<std::string>& ours) {
  std::vector<std::string> words;
  for (const auto& word : ours) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      words.push_back(word.substr(0, word.size() - 1));
      words.emplace_back();
    } else {
      words.push_back(word);
    }
  }
  std::ranges::reverse(words);
  return words;
}

std::string command_path(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? app.get_name() : app.get_name() + " " + command_path(*chosen.front());
}

int refuse(const CLI::App& app, std::string_view problem) {
  fmt::print(stderr, "pgsandbox: {}\n  hint: `{} --help` lists what it takes\n", problem, command_path(app));
  return exit_bad_usage;
}

/// Names the first word that was not understood. A value is not repeated, since it could be a password.
std::string describe_stray(const CLI::App& app, bool takes_command) {
  const auto stray = app.remaining(true).front();
  if (stray.starts_with('-')) return "unknown option " + stray.substr(0, stray.find('='));
  const auto shown = stray.find_first_of(":@=") == std::string::npos ? " \"" + stray + "\"" : "";
  if (app.get_subcommands().empty()) return "unknown command" + shown;
  return "unexpected argument" + shown + (takes_command ? "; a command to run goes after --" : "");
}

}  // namespace

std::variant<request, int> parse_arguments(const std::vector<std::string>& arguments) {
  request parsed;
  const auto app = define_arguments(parsed, arguments.empty() ? "" : arguments.front());
  // What follows the first `--` is the command's, and no parser sees it.
  const auto divider = std::ranges::find(arguments, "--");
  if (divider != arguments.end()) parsed.run.command.assign(divider + 1, arguments.end());
  try {
    app->parse(for_parser({arguments.begin(), divider}));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app->help());
    if (app->get_subcommands().empty()) fmt::print("\n{}", app->get_subcommand("with-database")->help("pgsandbox"));
    return 0;
  } catch (const CLI::Success& version) {
    return app->exit(version);
  } catch (const CLI::ParseError& problem) {
    return refuse(*app, app->remaining(true).empty() ? problem.what() : describe_stray(*app, parsed.runs_command()));
  }
  if (!parsed.runs_command() && !parsed.run.command.empty()) return refuse(*app, "this command takes nothing after --");
  return parsed;
}

}  // namespace pgsandbox::cli
