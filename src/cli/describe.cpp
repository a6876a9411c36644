// A build-time program: writes the man page and the shell completions from the command line's one definition.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string.hpp>
#include <fstream>

#include "cli/arguments.hpp"

namespace {

struct command {
  std::string path;  ///< Such as "pgsandbox local start".
  const CLI::App* app;

  std::vector<const CLI::App*> subcommands() const { return app->get_subcommands(nullptr); }
  std::vector<const CLI::Option*> options() const { return app->get_options(); }
};

void collect(const CLI::App& app, const std::string& path, std::vector<command>& all) {
  all.push_back({path, &app});
  for (const auto* inner : app.get_subcommands(nullptr)) collect(*inner, path + " " + inner->get_name(), all);
}

std::string name_of(const CLI::Option& option) { return "--" + option.get_lnames().front(); }

std::string value_of(const CLI::Option& option) {
  return option.get_items_expected_min() == 0 ? "" : option.get_type_name();
}

/// The lower-case alternatives of a value such as `human|json` or `N|auto`.
std::vector<std::string> choices_of(const CLI::Option& option) {
  std::vector<std::string> words;
  boost::split(words, value_of(option), boost::is_any_of("|"));
  std::erase_if(words, [](const std::string& word) { return word == boost::to_upper_copy(word); });
  return words;
}

bool takes_path(const CLI::Option& option) { return value_of(option) == "PATH" || value_of(option) == "DIR"; }

std::string roff(const std::string& text) {
  return "\\&" + boost::replace_all_copy(boost::replace_all_copy(text, "\\", "\\e"), "-", "\\-");
}

std::string man_page(const std::vector<command>& all) {
  const auto& root = *all.front().app;
  auto page = fmt::format(
      ".TH PGSANDBOX 1 \"\" \"pgsandbox {}\"\n.SH NAME\npgsandbox \\- run a command on a disposable PostgreSQL "
      "database\n"
      ".SH SYNOPSIS\n.B pgsandbox with\\-database\n[options] \\-\\- COMMAND [ARG...]\n.br\n.B pgsandbox\nSUBCOMMAND "
      "[options]\n"
      ".SH DESCRIPTION\n{}\n.nf\n{}\n.fi\n.SH COMMANDS\n",
      PGSANDBOX_VERSION, roff(root.get_description()), roff(root.get_footer()));
  for (const auto& each : all) {
    if (!each.subcommands().empty()) continue;
    page += fmt::format(".SS {}\n{}.\n", roff(each.path), roff(each.app->get_description()));
    for (const auto* option : each.options()) {
      if (option == each.app->get_help_ptr()) continue;
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(name_of(*option)), roff(value_of(*option)),
                          roff(option->get_description()));
    }
  }
  return page;
}

std::string bash_completion(const std::vector<command>& all) {
  std::string commands;
  std::set<std::string> values;
  for (const auto& each : all) {
    std::vector<std::string> words;
    for (const auto* inner : each.subcommands()) words.push_back(inner->get_name());
    for (const auto* option : each.options()) {
      words.push_back(name_of(*option));
      if (value_of(*option).empty()) continue;
      values.insert(fmt::format("    {}) words='{}' ;;\n", name_of(*option), fmt::join(choices_of(*option), " ")));
    }
    commands += fmt::format("    '{}') words='{}' ;;\n", each.path, fmt::join(words, " "));
  }
  return fmt::format(R"sh(# shellcheck shell=bash
_pgsandbox() {{
  local path=pgsandbox in_options='' words='' word
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ $word == -- ]] && return
    [[ $word == -* ]] && in_options=yes
    [[ $in_options ]] || path+=" $word"
  done
  case $path in
{}  esac
  case ${{COMP_WORDS[COMP_CWORD-1]}} in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}")
}}
complete -o default -o bashdefault -F _pgsandbox pgsandbox
)sh",
                     commands, fmt::join(values, ""));
}

std::string zsh_text(const std::string& text) {
  std::string result;
  for (const char letter : text.substr(0, text.find(" ["))) result += letter == '\'' ? "'\\''" : std::string{letter};
  return result;
}

std::string zsh_arguments(const command& each) {
  std::vector<std::string> specs;
  for (const auto* inner : each.subcommands()) {
    specs.push_back(fmt::format("'{}:{}'", inner->get_name(), zsh_text(inner->get_description())));
  }
  if (!specs.empty()) return fmt::format("local -a names=({}); _describe command names", fmt::join(specs, " "));
  for (const auto* option : each.options()) {
    const auto help = zsh_text(option->get_description());
    const auto action = takes_path(*option) ? "_files" : fmt::format("({})", fmt::join(choices_of(*option), " "));
    specs.push_back(value_of(*option).empty() ? fmt::format("'{}[{}]'", name_of(*option), help)
                                              : fmt::format("'*{}=[{}]:value:{}'", name_of(*option), help, action));
  }
  return fmt::format("_arguments -S {} '*::command:_normal'", fmt::join(specs, " "));
}

std::string zsh_completion(const std::vector<command>& all) {
  std::string cases;
  for (const auto& each : all) cases += fmt::format("  '{}') {} ;;\n", each.path, zsh_arguments(each));
  return fmt::format(R"sh(#compdef pgsandbox
local chosen=pgsandbox
while (( CURRENT > 2 )) && [[ $words[2] != -* ]]; do
  chosen+=" $words[2]"
  shift words
  (( CURRENT-- ))
done
case $chosen in
{}esac
)sh",
                     cases);
}

void write(const char* name, const std::string& content) {
  std::ofstream file{name};
  if (!(file << content << std::flush)) throw std::runtime_error{fmt::format("could not write {}", name)};
}

}  // namespace

int main() try {
  pgsandbox::cli::request unused;
  const auto app = pgsandbox::cli::define_arguments(unused);
  std::vector<command> all;
  collect(*app, "pgsandbox", all);
  write("pgsandbox.1", man_page(all));
  write("pgsandbox.bash", bash_completion(all));
  write("_pgsandbox", zsh_completion(all));
  return 0;
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
