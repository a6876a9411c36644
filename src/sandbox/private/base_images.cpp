#include "sandbox/private/base_images.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <ranges>

#include "admin/databases.hpp"
#include "admin/extensions.hpp"
#include "admin/handover.hpp"
#include "admin/roles.hpp"
#include "base/crypto.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "cluster/image.hpp"
#include "config/private_options.hpp"
#include "os/offload.hpp"
#include "os/platform.hpp"
#include "registry/locks.hpp"
#include "sandbox/private/sweep.hpp"

namespace pgsandbox::private_server {
namespace {

/// They go into postgresql.conf, so that ALTER SYSTEM can override them.
string_map default_settings() {
  auto settings = cluster::common_settings();
  // Start-up takes as long as shared memory is large, and rewinding as the log's files are.
  settings.insert({{"shared_buffers", "32MB"},
                   {"max_connections", "100"},
                   {"max_locks_per_transaction", "128"},
                   {"wal_recycle", "off"},
                   {"wal_init_zero", "off"},
                   {"max_wal_size", "1GB"},
                   {"log_min_messages", "log"}});
  return settings;
}

void add_to_conf(const server& target, const string_map& settings) {
  std::ofstream conf{target.data_folder / "postgresql.conf", std::ios::app};
  conf.exceptions(std::ios::failbit | std::ios::badbit);
  for (const auto& [name, value] : settings) conf << fmt::format("{} = '{}'\n", name, value);
  conf.flush();
}

failure no_such_locale(const locale_name& locale, std::string_view why) {
  return {
      errc::invalid_config, fmt::format("the locale {} is not installed, and {}", locale.system, why),
      fmt::format("check its spelling; or install it, as with `localedef -i {0} -f UTF-8 {1}` from the package locales",
                  locale.system.substr(0, locale.system.find('.')), locale.system)};
}

/// Returns ICU's name for the locale, if that is what it got.
task<std::string> run_initdb(provider& source, server& target) {
  const auto programs = co_await source.programs();
  std::vector<std::string> options{"--wal-segsize=1", "--lc-messages=C"};
  const auto locale =
      locale_name::parse(source.options().locale.empty() ? cluster::default_locale() : source.options().locale);
  if (locale.icu.empty() || cluster::system_has_locale(locale.system)) {
    options.push_back("--locale=" + locale.system);
    co_await target.initialise(programs, std::move(options));
    co_return "";
  }
  if (source.major() < 15) throw no_such_locale(locale, "PostgreSQL can use ICU's for a database only from 15 on");
  options.insert(options.end(), {"--locale-provider=icu", "--icu-locale=" + locale.icu});
  try {
    co_await target.initialise(programs, std::move(options));
  } catch (const failure& problem) {
    if (!mentions_any(problem.what(), {"ICU", "locale"})) throw;
    throw no_such_locale(locale, fmt::format("ICU's cannot be used. {}", problem.what()));
  }
  co_return locale.icu;
}

/// ICU takes any name, and sorts one that it does not know as if none had been given.
task<> check_icu_knows(pg::connection& session, const std::string& tag) {
  auto parts = split(tag, "-");
  parts.resize(parts.size() > 1 && parts[1].size() > 1 ? 2 : 1);
  const auto known = co_await session.query(pg::sql("SELECT FROM pg_collation WHERE lower(collname) = lower({})",
                                                    fmt::format("{}-x-icu", fmt::join(parts, "-"))));
  if (known.empty()) throw no_such_locale(locale_name::parse(tag), "ICU does not know it");
}

task<> make_initial(context& context, provider& source, server& target, stored_record& image) {
  context.inform(fmt::format("making the first private server of PostgreSQL {}{}", source.major(),
                             source.options().locale.empty() ? "" : " in " + source.options().locale));
  const auto icu_locale = co_await run_initdb(source, target);
  add_to_conf(target, default_settings());
  const auto programs = co_await source.programs();
  const cluster::launch_options plain{.stops_with_us = true};
  co_await target.start(programs, plain);

  auto session = co_await pg::connection::open(target.address.with("dbname", "postgres"));
  if (!icu_locale.empty()) co_await check_icu_knows(session, icu_locale);
  const auto strategy = source.major() >= 15 ? pg::raw("STRATEGY file_copy") : pg::raw("");
  co_await session.query(pg::sql("CREATE DATABASE {} TEMPLATE template0 {}", pg::name(admin_database), strategy));
  const auto facts =
      co_await session.query(pg::sql(R"({1}
      REVOKE ALL ON DATABASE {0} FROM PUBLIC;
      ALTER DATABASE {0} SET log_statement = none; ALTER DATABASE {0} SET log_min_duration_statement = -1;
      ALTER DATABASE {0} SET pg_stat_statements.track = none;
      SELECT setting, EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pg_stat_statements')
      FROM pg_config WHERE name = 'SHAREDIR')",
                                     pg::name(admin_database), cluster::grants_to_every_role(source.major())));
  image.shared_folder = facts.at(0).text(0);
  if (facts.at(0).flag(1)) add_to_conf(target, {{"shared_preload_libraries", "pg_stat_statements"}});
  auto own = co_await pg::connection::open(target.address);
  co_await own.query(pg::sql("CREATE SCHEMA pgsandbox; {}", begin_generation()));
  image = co_await capture_image(source, target, image);
}

task<> make_empty(context& context, provider& source, server& target, std::vector<std::string> extensions,
                  stored_record& image) {
  const auto& options = source.options();
  const auto initial = co_await source.initial_image();
  co_await os::offload(cluster::claim_slot, source.folder_of_image(initial.id), slot_of(target.folder()));
  if (image.may_create_databases) add_to_conf(target, cluster::large_limits());
  const cluster::launch_options with_settings{.settings = options.server_settings, .stops_with_us = true};
  co_await start_server(source, target, with_settings);

  admin_session admin{context.executor, target};
  co_await admin.connect();
  image.database = options.database_name.empty() ? internal_name("empty", image.id) : options.database_name;
  image.role = options.superuser ? cluster::admin_role : source.rules().database_prefix + "_role_private";
  image.details.keeps_name = !options.database_name.empty();
  if (!options.superuser) co_await admin.query(create_role(target, image.role, image.may_create_databases));
  if (image.database == "postgres") co_await drop_database(admin, image.database);
  co_await create_database(admin, image.database, image.role, "template0");
  // Roles that a superuser makes expect to get in, as they would anywhere.
  const auto open = options.superuser ? pg::sql("ALTER DATABASE {} ALLOW_CONNECTIONS true", pg::name(image.database))
                                      : open_database(image.database);
  co_await admin.query(open);
  for (const auto& database : std::array{image.database, std::string("template1")}) {
    if (options.superuser) break;
    auto inside = co_await admin.visit(database);
    co_await give_public_schema(inside, target, image.role);
    co_await record_public_schema_as_given(inside, target, image.role);
  }
  co_await install_everywhere(admin, image, std::move(extensions));
  admin.hang_up();
  image = co_await capture_image(source, target, image);
}

/// The server recovers by itself, but with its unlogged tables emptied.
bool logs_a_crash(const fs::path& log) {
  std::ifstream lines{log};
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with("terminating any other active server processes")) return true;
  }
  return false;
}

/// Builds in a sandbox's folder, so that a sweep finishes after a kill.
task<stored_record> build_in_scratch(context& context, provider& source, stored_record image,
                                     std::function<task<>(server&, stored_record&)> build) {
  image.id = random_uuid();
  const auto scratch_id = random_uuid();
  server target{context};
  begin_folder(context, source, target, scratch_id);
  co_await os::finally(build(target, image), remove_sandbox(context, target, "", 0));
  co_return image;
}

}  // namespace

task<stored_record> build_initial_image(context& context, provider& source) {
  return build_in_scratch(context, source, {}, [&](server& target, stored_record& image) {
    return make_initial(context, source, target, image);
  });
}

task<stored_record> build_empty_image(context& context, provider& source, bool may_create_databases,
                                      std::vector<std::string> extensions) {
  stored_record wanted;
  wanted.may_create_databases = may_create_databases;
  return build_in_scratch(context, source, wanted, [&, extensions](server& target, stored_record& image) {
    return make_empty(context, source, target, extensions, image);
  });
}

void begin_folder(context& context, provider& source, server& target, const std::string& id) {
  source.use_locks().hold(registry::use_lock(id));
  target.place_in(cluster::make_in_home(*context.settings, sandboxes_folder(*context.settings) / id), 0);
}

task<> start_server(provider& source, server& target, cluster::launch_options options) {
  const auto programs = co_await source.programs();
  try {
    co_await target.start(programs, options);
  } catch (const start_failure& problem) {
    const auto& settings = source.options().server_settings;
    if (settings.empty()) throw;
    throw failure{errc::invalid_config,
                  fmt::format("the private server did not start with the settings {}:\n    {}",
                              fmt::join(std::views::keys(settings), ", "), problem.log()),
                  "correct --server-setting"};
  }
}

task<stored_record> capture_image(provider& source, server& target, stored_record facts) {
  const bool stopped = co_await target.stop(shutdown::clean);
  const bool crashed = co_await os::offload(logs_a_crash, target.folder() / "server.log");
  if (!stopped || crashed || fs::exists(target.data_folder / "postmaster.pid")) {
    throw failure{errc::postgres_connection_failed, "the private server crashed, or did not stop cleanly", "try again"};
  }
  source.use_locks().hold(registry::use_lock(facts.id));
  const auto capture = [files = target.data_folder, image = source.folder_of_image(facts.id)] {
    fs::remove(files / "pg_stat/pg_stat_statements.stat");
    cluster::make_image(files, image);
    return cluster::summarise_image(image);
  };
  const auto summary = co_await os::offload(capture);
  facts.major = source.major();
  facts.state = registry::state::sealed;
  facts.checksum = summary.checksum;
  facts.details.size_bytes = summary.bytes;
  facts.boot_id = os::platform::boot_id();
  facts.created_at = now();
  write_record(source.folder_of_image(facts.id), facts);
  co_return facts;
}

task<> install_everywhere(admin_session& admin, database_ref sandbox, std::vector<std::string> extensions) {
  if (extensions.empty()) co_return;
  for (const auto& database : std::array{sandbox.database, std::string("template1")}) {
    auto inside = co_await admin.visit(database);
    co_await install_extensions(inside, sandbox.role, extensions);
    co_await inside.leave();
  }
}

}  // namespace pgsandbox::private_server
