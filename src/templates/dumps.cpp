#include "templates/dumps.hpp"

#include <fstream>

#include "admin/extensions.hpp"
#include "admin/inspection.hpp"
#include "admin/roles.hpp"
#include "admin/traits.hpp"
#include "base/crypto.hpp"
#include "base/text.hpp"
#include "catalog/digest.hpp"
#include "cluster/programs.hpp"
#include "os/children/tool.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"

namespace pgsandbox {
namespace {

task<> run_client(sandbox& sandbox, std::string program, std::vector<std::string> arguments) {
  const auto& target = sandbox.admin().server();
  const auto& settings = *sandbox.context().settings;
  const auto path = co_await cluster::find_client(settings, program, target.major);
  os::launch_plan plan;
  plan.arguments = std::move(arguments);
  plan.arguments.insert(plan.arguments.begin(), {path, "--no-password"});
  plan.environment = target.address.with("dbname", sandbox.record()->database).variables();
  for (const auto* name : {"PATH", "HOME", "LD_LIBRARY_PATH"}) {
    if (settings.environment.contains(name)) plan.environment[name] = settings.environment.at(name);
  }
  plan.environment["PGOPTIONS"] = "-c default_transaction_read_only=off -c client_min_messages=error";
  const auto outcome = co_await os::run_tool(std::move(plan));
  if (!outcome.succeeded) {
    throw failure{errc::lifecycle_failed, fmt::format("{} failed:\n    {}", program, last_lines(outcome.output, 6)),
                  "a named template holds only what pg_dump can read and the sandbox's role can restore"};
  }
}

task<manifest> dump_server(sandbox& original, fs::path folder, manifest saved) {
  co_await original.inspect_for_copying();
  const auto& record = original.record().value();
  saved.server_database = record.database;
  saved.digest = record.details.digest;
  saved.password_roles = record.details.password_roles;
  saved.altered_settings = os::read_file(original.admin().server().data_folder / "postgresql.auto.conf").value_or("");
  const auto script = script_of(folder, saved);
  const std::vector<std::string> arguments{
      "--no-sync", "--encoding=UTF8", "--exclude-database=_pgsandbox_*", "--exclude-database=*_lease_*", "--file",
      script};
  co_await run_client(original, "pg_dumpall", arguments);
  saved.script_sha256 = co_await os::offload(os::sha256_of_file, script);
  co_return saved;
}

/// The script makes every database but `postgres`, and the sandbox's under its old name.
task<> restore_server(sandbox& sandbox, const manifest& saved, std::vector<std::string> arguments) {
  auto& admin = sandbox.admin();
  const auto database = sandbox.record()->database;
  const auto create_postgres = pg::raw("CREATE DATABASE postgres TEMPLATE template0");
  co_await drop_database(admin, database);
  if (database == "postgres") co_await admin.query(create_postgres);
  arguments.emplace_back("--dbname=postgres");
  co_await run_client(sandbox, "psql", arguments);
  if (database != saved.server_database) {
    co_await drop_database(admin, database);
    co_await empty_database(admin, saved.server_database);
    co_await admin.query(
        pg::sql("ALTER DATABASE {} RENAME TO {}", pg::name(saved.server_database), pg::name(database)));
    if (saved.server_database == "postgres") co_await admin.query(create_postgres);
  }
  co_await admin.query(pg::raw("UPDATE pg_authid SET rolvaliduntil = NULL WHERE rolname = current_user"));
  for (const auto& role : saved.password_roles) {
    const auto verifier = co_await verifier_for(admin.server(), sandbox.record()->salt);
    co_await admin.query(set_password(admin.server(), role, verifier));
  }
  std::ofstream{admin.server().data_folder / "postgresql.auto.conf"} << saved.altered_settings;
}

task<std::vector<std::string>> kept_leases_of(sandbox& sandbox) {
  const auto listed = co_await sandbox.provider().list_sandboxes(sandbox.record()->id);
  std::vector<std::string> databases;
  for (const auto& each : listed) {
    if (each.kind == registry::kind::lease) databases.push_back(each.database);
  }
  co_return databases;
}

task<string_map> materialized_views_of(sandbox& sandbox) {
  auto inside = co_await sandbox.admin().visit(sandbox.record()->database);
  auto hashes = co_await hash_materialized_views(inside);
  co_await inside.leave();
  co_return hashes;
}

}  // namespace

fs::path drafts_folder(const config& settings) {
  cluster::make_in_home(settings, "");
  os::make_folders(settings.home / "drafts");
  remove_abandoned_drafts(settings.home);
  return settings.home / "drafts";
}

void remove_abandoned_drafts(const fs::path& home) { os::temporary_folder::remove_abandoned(home / "drafts"); }

task<manifest> dump(sandbox& original, fs::path folder) {
  const auto& record = original.record().value();
  manifest saved;
  saved.identity = random_uuid();
  saved.postgres_version = original.provider().major();
  saved.role = record.role;
  saved.extensions = record.details.extensions;
  saved.saved_at = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  if (record.details.superuser) co_return co_await dump_server(original, folder, saved);
  saved.traits = co_await read_traits(original.admin(), record, traits_of::both);
  auto inside = co_await original.admin().visit(record.database);
  saved.privileged_extensions = co_await privileged_extensions(inside);
  saved.digest = co_await catalog::schema_digest(inside, record.role);
  inside.close();

  const auto script = script_of(folder, saved);
  const std::vector<std::string> arguments{"--no-sync", "--encoding=UTF8", "--file", script};
  co_await run_client(original, "pg_dump", arguments);
  saved.script_sha256 = co_await os::offload(os::sha256_of_file, script);
  co_return saved;
}

task<> restore(sandbox& sandbox, fs::path folder, manifest saved) {
  auto& context = sandbox.context();
  if (!saved.server_database.empty() && !sandbox.options().superuser && sandbox.options().command_role.empty()) {
    throw failure{errc::invalid_config, "that template was saved from a superuser's sandbox, and holds a whole server",
                  "add --superuser"};
  }
  const blueprint plan{.extensions = saved.privileged_extensions, .may_be_sealed = true};
  co_await sandbox.create(plan);

  const os::temporary_folder draft{drafts_folder(*context.settings)};
  const auto script = draft.path() / "restoring.sql";
  const auto role = sandbox.record()->role;
  co_await context.limit(os::offload(adapt_script, folder, saved, role, script));
  const std::vector<std::string> arguments{"--no-psqlrc",
                                           "--quiet",
                                           "--set=ON_ERROR_STOP=1",
                                           "--output=/dev/null",
                                           "--command=SET ROLE " + pg::name(role).text,
                                           "--file=" + script.string()};
  if (!saved.server_database.empty()) co_return co_await context.limit(restore_server(sandbox, saved, arguments));
  co_await context.limit(run_client(sandbox, "psql", arguments));
  if (sandbox.record()->details.private_server)
    co_await context.limit(apply_traits(sandbox.admin(), saved.traits, *sandbox.record()));
}

task<> warn_of_differences(sandbox& original, sandbox& restored) {
  auto& context = original.context();
  const auto& record = original.record().value();
  std::string obstacle;
  if (!record.details.superuser) {
    auto ours = co_await kept_leases_of(original);
    // We gave the role its requested extensions there too.
    if (record.details.private_server && !record.details.extensions.empty()) ours.emplace_back("template1");
    obstacle = co_await inspect_shared_catalogs(original.admin(), record, record.may_create_databases, ours);
  }
  if (obstacle.empty()) {
    const auto role = record.details.superuser ? copy_role::same : copy_role::different;
    const auto found = co_await inspect_database(original.admin(), record, role);
    obstacle = found.obstacle;
  }
  if (!obstacle.empty()) context.warn("copies of this template will differ from the sandbox: " + obstacle);
  const auto before = co_await materialized_views_of(original);
  auto after = co_await materialized_views_of(restored);
  for (const auto& [view, hash] : before) {
    if (after[view] == hash) continue;
    context.warn(fmt::format("the materialized view {} is refreshed in the template, and has other rows there", view));
  }
}

}  // namespace pgsandbox
