#pragma once

#include <CLI/CLI.hpp>
#include <pgsandbox/error.hpp>

#include "cli/arguments.hpp"
#include "cli/values.hpp"

namespace pgsandbox::cli {

/// Adds options to one command, in groups that several commands share.
class command {
 public:
  command(CLI::App& parent, request& into, verb action, const char* name, const char* summary)
      : app_(*parent.add_subcommand(name, summary)), into_(into), run_(into.run) {
    app_.parse_complete_callback([&into, action] { into.action = action; });
    option("--profile", "NAME", "Which server to use [default: the default profile]", text_into(run_.profile));
    option("--postgres-version", "MAJOR",
           "The managed cluster of this major, 13 or later [default: newest on the system]",
           text_into(run_.postgres_version));
    option("--provision-timeout-seconds", "S", "Bounds our own work, apart from commands [default: 300]",
           [&into](const std::string& text) { into.run.provision_timeout = span(text); });
    option("--result-format", "human|json",
           action <= verb::exec ? "Live output, or one JSON document [default: human]"
                                : "Prose, or the JSON envelope [default: human at a terminal, else json]",
           [&into](const std::string& text) { into.result_format = choice<format>(text, {"human", "json"}); });
    app_.add_flag_callback(
        "--json", [&into] { into.result_format = format::json; }, "The same as --result-format json");
    flag("--quiet", "Says nothing unless something failed or was retained", into.quiet);
  }

  /// Each use of the option is read in turn, so a later value replaces or joins an earlier one.
  CLI::Option* option(const char* name, const char* value_name, const char* help, reader read) {
    const auto read_all = [name, read = std::move(read)](const CLI::results_t& values) {
      for (const auto& value : values) {
        try {
          read(value);
        } catch (const bad_value& problem) {
          throw CLI::ValidationError{fmt::format("{}: \"{}\" {}", name, value, problem.what())};
        } catch (const failure& problem) {
          throw CLI::ValidationError{name, problem.what()};
        }
      }
      return true;
    };
    return app_.add_option(name, CLI::callback_t{read_all}, help)->type_name(value_name)->take_all();
  }

  command& flag(const char* name, const char* help, bool& target) {
    app_.add_flag(name, target, help);
    return *this;
  }

  command& naming_sandbox() {
    auto* id = option("--database-id", "ID", "The sandbox, by its id", text_into(into_.database_id));
    auto* name = option("--database-name", "NAME", "The sandbox, by its name", text_into(into_.database_name));
    id->excludes(name);
    app_.final_callback([id, name] {
      if (id->empty() && name->empty()) throw CLI::RequiredError{"--database-id or --database-name"};
    });
    return *this;
  }

  command& naming_template() {
    option("--template-name", "NAME", "The template's name", name_into(run_.template_name))->required();
    return *this;
  }

  command& provisioning() {
    auto& run = run_;
    option("--name-hint", "TEXT", "Goes into the database's name [default: test session]", text_into(run.name_hint));
    option("--ttl-minutes", "N", "How long a sandbox outlives its supervisor [default: 240, at most 1440]",
           [&run](const std::string& text) { run.ttl = minutes{number(text)}; });
    option("--owner", "TEXT", "Metadata, and the key of the quota [default: with-database]", text_into(run.owner));
    option("--label", "KEY=VALUE", "Metadata. Repeatable", pair_into(run.labels));
    option("--extension", "NAME", "Installs an allowed extension. Repeatable, up to 25", append_to(run.extensions));
    return flag("--allow-createdb", "Lets the role create databases, which cleanup removes", run.allow_createdb);
  }

  command& setting_up() {
    option("--setup", "SHELL_COMMAND", "Runs first, through sh -c. Repeatable", append_to(run_.setup));
    option("--template-input", "PATH", "Caches what set-up builds until this file, folder or glob changes. Repeatable",
           append_to(run_.template_inputs));
    option("--template-key", "NAME=VALUE", "More for the cache's key. Repeatable", pair_into(run_.template_keys));
    option("--template", "NAME", "Starts from a named template", name_into(run_.template_name));
    return flag("--rebuild-template", "Replaces the cached template", run_.rebuild_template);
  }

  command& supervising() {
    auto& run = run_;
    option("--timeout-seconds", "S", "Stops a command after this long, and exits 124 [default: none]",
           [&run](const std::string& text) { run.timeout = span(text); });
    option("--kill-after-seconds", "S", "The grace between the first signal and SIGKILL [default: 5]",
           [&run](const std::string& text) { run.kill_after = span(text, true); });
    option("--database-url-env", "NAME", "Also puts the URL in this variable. Repeatable, up to 16",
           append_to(run.url_variables));
    option("--env", "NAME=TEXT",
           "Sets a variable, filling in {user}, {password}, {host}, {port} and {database}. A bare NAME lets the "
           "inherited value through. Repeatable, up to 16",
           append_to(run.variables));
    option("--connection-mode", "direct|local-container",
           "local-container gives the command host.docker.internal as its host [default: direct]",
           text_into(run.connection_mode));
    option("--repo-path", "DIR", "The working directory of commands and template inputs [default: .]",
           [&run](const std::string& text) { run.working_directory = text; });
    return *this;
  }

  command& reporting() {
    constexpr std::size_t gigabyte = std::size_t{1} << 30U;
    auto& into = into_;
    option("--result-file", "PATH", "Also writes the JSON result there, atomically", [&into](const std::string& text) {
      if (text.empty()) throw bad_value{"is not a path"};
      into.result_file = text;
    });
    option("--max-output-bytes", "N", "The bound on each stream in the JSON result [default: 16384]",
           [&into](const std::string& text) { into.run.max_output_bytes = count(text, 0, gigabyte); });
    app_.footer("The command follows --, and runs with no shell.");
    return *this;
  }

  command& running() {
    auto& run = run_;
    provisioning();
    option("--cleanup", "always|on-success|keep", "When to remove the sandbox [default: always]",
           [&run](const std::string& text) {
             run.cleanup = choice<cleanup_policy>(text, {"always", "on-success", "keep"});
           });
    supervising().reporting().setting_up();
    option("--pool", "N", "Serves a database for each test on $PGSANDBOX_LEASE_SOCKET, keeping N ready",
           [&run](const std::string& text) { run.pool = count(text, 1, max_leases); });
    return *this;
  }

  command& partitioning() {
    auto& run = run_;
    auto* listed = option("--partition", "TEXT", "Words that replace the argument {}, or are appended. Repeatable",
                          [&run](const std::string& text) { run.partitions.push_back(partition::parse(text)); });
    option("--shards", "N", "N partitions, told apart by {index} and {count}", [&run](const std::string& text) {
      run.partitions.assign(count(text, 1, max_partitions), {});
      for (std::size_t index = 0; auto& shard : run.partitions) shard.name = std::to_string(++index);
    })->excludes(listed);
    option("--jobs", "N|auto", "How many run at a time; auto is the number of CPUs [default: 1]",
           [&run](const std::string& text) { run.jobs = folded(text) == "auto" ? 0 : count(text, 1, max_partitions); });
    app_.final_callback([&run] {
      if (run.partitions.empty()) throw CLI::RequiredError{"--partition or --shards"};
      if (run.partitions.size() > max_partitions) throw CLI::ValidationError{"there can be at most 1,000 partitions"};
    });
    return flag("--fail-fast", "Stops the others once one has failed", run.fail_fast);
  }

  command& filtering() {
    auto& into = into_;
    option("--owner", "TEXT", "Only those of this owner",
           [&into](const std::string& text) { into.owner_filter = text; });
    option("--label", "KEY=VALUE", "Only those with this label. Repeatable", pair_into(run_.labels));
    return *this;
  }

 private:
  CLI::App& app_;
  request& into_;
  partition_options& run_;
};

}  // namespace pgsandbox::cli
