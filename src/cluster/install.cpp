#include "cluster/install.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/text.hpp"
#include "config/profile_choice.hpp"
#include "os/children/tool.hpp"
#include "os/file_lock.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"

namespace pgsandbox::cluster {
namespace {

using namespace std::chrono_literals;

// A conda environment cannot be moved, so it is made in place, and counts only once it has a marker beside it.
fs::path section(int major) { return fs::path{"installs"} / std::to_string(major); }

[[noreturn]] void refuse(int major, const std::string& why) {
  throw failure{errc::postgres_version_unavailable, fmt::format("PostgreSQL {} is not installed, and {}", major, why),
                fmt::format("install postgresql-{0}, or set PGSANDBOX_POSTGRES_{0}_BIN_DIR; with micromamba on PATH "
                            "and PGSANDBOX_NO_INSTALL unset, pgsandbox installs it from conda-forge",
                            major)};
}

/// As opposed to a network fault, which must not leave a major without pgvector for good.
bool is_conflict(const std::string& output) {
  return mentions_any(output, {"Could not solve", "Unsatisfiable", "incompatible", "PackagesNotFound"});
}

task<> show_progress(int major, const context& context) {
  for (auto waited = 5s;; waited += 5s) {
    co_await os::sleep(5s);
    context.inform(fmt::format("still installing PostgreSQL {} ({} s)", major, waited.count()));
  }
}

}  // namespace

std::optional<fs::path> find_installer(const config& settings) {
  if (!setting(settings.environment, "PGSANDBOX_NO_INSTALL").empty()) return std::nullopt;
  for (const auto* name : {"micromamba", "mamba", "conda"}) {
    if (auto program = os::find_program(name, settings.environment)) return program;
  }
  return std::nullopt;
}

std::optional<fs::path> installed_programs(const config& settings, int major) {
  const auto folder = settings.home / section(major);
  if (!fs::exists(folder / "complete") || !os::is_program(folder / "env/bin/postgres")) return std::nullopt;
  return folder / "env/bin";
}

bool needs_postgis(const std::vector<std::string>& extensions) {
  return std::ranges::any_of(extensions, [](const std::string& name) {
    return name.starts_with("postgis") || name.starts_with("address_standardizer");
  });
}

task<> install_postgis(const context& context, int major, std::function<task<bool>()> is_there) {
  const auto& settings = *context.settings;
  const auto folder = settings.home / section(major);
  const auto installer = find_installer(settings);
  if (!installer || !installed_programs(settings, major)) co_return;
  const auto lock = os::descriptor::open(folder, O_RDONLY);
  co_await os::limited(os::lock(lock), show_progress(major, context));
  const bool present = co_await is_there();
  if (present) co_return;
  const auto shown = context.doing("installing PostGIS");
  context.inform(fmt::format("installing PostGIS from conda-forge into {}", folder.string()));

  os::launch_plan plan;
  plan.environment = settings.environment;
  plan.third = lock.get();
  plan.arguments = {*installer,     "install",
                    "--yes",        "--prefix",
                    folder / "env", "--override-channels",
                    "--channel",    "conda-forge",
                    "postgis",      fmt::format("postgresql={}", major)};
  const auto outcome = co_await os::limited(os::run_tool(plan), show_progress(major, context));
  if (!outcome.succeeded) {
    throw failure{errc::invalid_extensions, "installing PostGIS failed:\n    " + last_lines(outcome.output, 8),
                  "try again, or choose a major for which conda-forge has PostGIS"};
  }
}

task<fs::path> install(const context& context, int major) {
  const auto& settings = *context.settings;
  if (major < oldest_major) {
    throw failure{errc::postgres_version_unavailable, fmt::format("PostgreSQL {} is too old", major),
                  fmt::format("use {} or later", oldest_major)};
  }
  const auto installer = find_installer(settings);
  if (!installer) refuse(major, "pgsandbox may not or cannot install it");

  // The installer inherits the lock, so one that outlives a killed run is waited for.
  const auto folder = make_in_home(settings, section(major));
  const auto lock = os::descriptor::open(folder, O_RDONLY);
  const auto shown = context.doing(fmt::format("installing PostgreSQL {}", major));
  context.inform(fmt::format("installing PostgreSQL {} from conda-forge into {}", major, folder.string()));
  co_await os::limited(os::lock(lock), show_progress(major, context));
  if (const auto done = installed_programs(settings, major)) co_return *done;

  os::launch_plan plan;
  plan.environment = settings.environment;
  plan.third = lock.get();
  os::tool_result outcome;
  for (const bool with_vector : {true, false}) {
    plan.arguments = {*installer,  "create",       "--yes",

                      "--prefix",  folder / "env", "--override-channels",
                      "--channel", "conda-forge",  fmt::format("postgresql={}", major)};
    if (with_vector) plan.arguments.emplace_back("pgvector");
    fs::remove(folder / "complete");
    co_await os::offload(os::remove_tree, folder / "env");
    outcome = co_await os::limited(os::run_tool(plan), show_progress(major, context));
    if (outcome.succeeded || !is_conflict(outcome.output)) break;
  }
  if (!outcome.succeeded) refuse(major, "installing it failed:\n    " + last_lines(outcome.output, 8));
  co_await os::offload(os::replace_durably, folder / "complete", std::string("1\n"));
  co_return folder / "env/bin";
}

}  // namespace pgsandbox::cluster
