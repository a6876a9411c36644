#include "cli/arguments.hpp"

#include "cli/option_groups.hpp"

namespace pgsandbox::cli {
namespace {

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
