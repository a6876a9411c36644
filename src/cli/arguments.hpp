#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <pgsandbox/options.hpp>
#include <string>
#include <variant>
#include <vector>

namespace CLI {
class App;
}

namespace pgsandbox::cli {

inline constexpr int exit_bad_usage = 2;

enum class verb {
  with_database,
  with_partitions,
  exec,
  create_database,
  list_databases,
  get_connection_string,
  delete_database,
  cleanup_expired,
  schema_digest,
  create_template,
  list_templates,
  delete_template,
  list_profiles,
  list_extensions,
  doctor,
  start_local,
  local_status,
  stop_local,
  reset_local
};

enum class format { human, json };

/// All that a command line can say. Each verb reads the parts that it has options for.
struct request {
  verb action = verb::with_database;
  partition_options run;
  std::string database_id;
  std::string database_name;
  std::optional<std::string> owner_filter;
  bool dry_run = false;
  bool replace = false;
  bool include_credentials = false;

  std::optional<format> result_format;
  std::filesystem::path result_file;
  bool quiet = false;

  bool runs_command() const noexcept { return action <= verb::exec; }
};

/// The one definition of the command line. `--help`, the man page and the completions all come from it.
/// If `first_word` names a command, only that one is defined, which saves every run most of a millisecond.
std::shared_ptr<CLI::App> define_arguments(request& into, std::string_view first_word = {});

/// The request, or the exit code once help or a usage error has been printed.
std::variant<request, int> parse_arguments(const std::vector<std::string>& arguments);

}  // namespace pgsandbox::cli
