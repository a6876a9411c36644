#include "cli/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <pgsandbox/error.hpp>

namespace pgsandbox::cli {
namespace {

using reader = std::function<void(const std::string&)>;

/// Thrown by a reader; the option's name is added on the way out.
struct bad_value : std::runtime_error {
  using runtime_error::runtime_error;
};

std::string folded(const std::string& text) { return boost::to_lower_copy(boost::trim_copy(text)); }

double number(const std::string& typed) {
  const auto text = boost::trim_copy(typed);
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc{} || *end != '\0' || !std::isfinite(value)) throw bad_value{"is not a number"};
  return value;
}

seconds span(const std::string& text, bool may_be_zero = false) {
  const double value = number(text);
  if (value < 0 || (value == 0 && !may_be_zero)) throw bad_value{may_be_zero ? "is below 0" : "is not above 0"};
  return seconds{value};
}

std::size_t count(const std::string& text, std::size_t least, std::size_t most) {
  const double value = number(text);
  if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most)) {
    throw bad_value{fmt::format("is not a whole number from {} to {}", least, most)};
  }
  return static_cast<std::size_t>(value);
}

/// The enumerator at the position of `text` among `names`.
template <class Enum>
Enum choice(const std::string& text, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, folded(text));
  if (found == names.end()) throw bad_value{fmt::format("is not one of {}", fmt::join(names, ", "))};
  return static_cast<Enum>(found - names.begin());
}

reader text_into(std::string& target) {
  return [&target](const std::string& text) { target = text; };
}

reader append_to(std::vector<std::string>& target) {
  return [&target](const std::string& text) { target.push_back(text); };
}

reader pair_into(string_map& target) {
  return [&target](const std::string& text) {
    const auto equals = text.find('=');
    const auto key = boost::trim_copy(text.substr(0, equals));
    if (equals == std::string::npos || key.empty()) throw bad_value{"is not of the form KEY=VALUE"};
    const auto [entry, is_new] = target.emplace(key, text.substr(equals + 1));
    if (!is_new && entry->second != text.substr(equals + 1)) throw bad_value{"gives a second value to " + key};
  };
}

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
    option("--template-name", "NAME", "The template's name", text_into(run_.template_name))->required();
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
    option("--template", "NAME", "Starts from a named template", text_into(run_.template_name));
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

constexpr const char* overview = R"(
Example:
  pgsandbox with-database --extension pg_trgm --timeout-seconds 600 -- make test

The command gets DATABASE_URL, PGHOST, PGPORT, PGUSER, PGPASSWORD and PGDATABASE.

Exit codes of with-database:
  the command's own; 124 on a timeout; 128 + N for signal N; 127 or 126 if it cannot be run;
  125 for a failure of ours; 2 for bad usage. Other commands exit 0 or 1.

Environment:
  PGSANDBOX_CONFIG              A JSON file of server profiles
  PGSANDBOX_ADMIN_DATABASE_URL  Or one server's admin URL. With neither, pgsandbox runs a server of its own
  PGSANDBOX_HOME                Where that server and named templates are kept)";

struct definition {
  const char* name;
  verb action;
  const char* summary;
  void (*add_options)(command&, request&) = [](command&, request&) {};
};

constexpr auto commands = std::to_array<definition>({
    {"with-database", verb::with_database, "Runs a command on a database of its own",
     [](command& c, request&) { c.running(); }},
    {"with-partitions", verb::with_partitions, "Runs a command several times, each on a database of its own",
     [](command& c, request&) { c.partitioning().running(); }},
    {"exec", verb::exec, "Runs a command, psql by default, on an existing sandbox",
     [](command& c, request&) { c.naming_sandbox().supervising().reporting(); }},
    {"create-database", verb::create_database, "Makes a sandbox that stays until it expires",
     [](command& c, request&) { c.provisioning().setting_up().supervising(); }},
    {"list-databases", verb::list_databases, "Lists sandboxes", [](command& c, request&) { c.filtering(); }},
    {"get-connection-string", verb::get_connection_string, "Shows a sandbox's URL",
     [](command& c, request& r) {
       c.naming_sandbox().flag("--include-credentials", "Shows the password too", r.include_credentials);
     }},
    {"delete-database", verb::delete_database, "Removes a sandbox, even one in use",
     [](command& c, request&) { c.naming_sandbox(); }},
    {"cleanup-expired", verb::cleanup_expired, "Removes what has expired, and what killed runs left",
     [](command& c, request& r) { c.flag("--dry-run", "Only says what it would remove", r.dry_run); }},
    {"schema-digest", verb::schema_digest, "Hashes a sandbox's schema",
     [](command& c, request&) { c.naming_sandbox(); }},
    {"create-template-from-sandbox", verb::create_template, "Saves a sandbox as a named template",
     [](command& c, request& r) {
       c.naming_sandbox().naming_template().flag("--replace", "Replaces a template of that name", r.replace);
     }},
    {"create-sandbox-from-template", verb::create_database, "Makes a sandbox from a named template",
     [](command& c, request&) { c.naming_template().provisioning(); }},
    {"list-templates", verb::list_templates, "Lists named and cached templates"},
    {"delete-template", verb::delete_template, "Removes a named template, or a cached one by its key",
     [](command& c, request&) { c.naming_template(); }},
    {"list-profiles", verb::list_profiles, "Lists the servers that can be used"},
    {"list-extensions", verb::list_extensions, "Lists a server's extensions, and which are allowed"},
    {"doctor", verb::doctor, "Checks the programs, home, disk, server and rights, and says how to mend them"},
    {"ensure-postgres", verb::start_local, "Installs, makes and starts a managed cluster, as far as is needed"},
});

constexpr auto local_commands = std::to_array<definition>({
    {"start", verb::start_local, "Starts one"},
    {"status", verb::local_status, "Shows one, or all"},
    {"stop", verb::stop_local, "Stops one, or all"},
    {"reset", verb::reset_local, "Moves one's data aside, so that the next run starts afresh"},
});

void add(CLI::App& parent, request& into, const definition& defined) {
  command added{parent, into, defined.action, defined.name, defined.summary};
  defined.add_options(added, into);
}

}  // namespace

std::shared_ptr<CLI::App> define_arguments(request& into, std::string_view first_word) {
  auto app = std::make_shared<CLI::App>(
      "Gives a command a real, private PostgreSQL database, and removes it afterwards.", "pgsandbox");
  app->set_version_flag("--version", "pgsandbox " PGSANDBOX_VERSION);
  app->require_subcommand(1);
  app->get_formatter()->column_width(44);

  if (const auto* chosen = std::ranges::find(commands, first_word, &definition::name); chosen != commands.end()) {
    add(*app, into, *chosen);
    return app;
  }
  for (const auto& each : commands) add(*app, into, each);
  auto& local = *app->add_subcommand("local", "Controls the managed clusters")->require_subcommand(1);
  for (const auto& each : local_commands) add(local, into, each);
  app->footer(overview);
  return app;
}

}  // namespace pgsandbox::cli
