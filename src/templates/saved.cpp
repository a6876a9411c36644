#include "templates/saved.hpp"

#include <fmt/format.h>

#include <fstream>
#include <pgsandbox/error.hpp>

#include "base/json.hpp"
#include "os/files.hpp"
#include "templates/dump_filter.hpp"

namespace pgsandbox {

BOOST_DESCRIBE_STRUCT(manifest, (),
                      (version, server_database, altered_settings, password_roles, identity, postgres_version, role,
                       extensions, privileged_extensions, traits, digest, script_sha256, size_bytes, saved_at))

namespace {

constexpr const char* manifest_name = "manifest.json";

[[noreturn]] void refuse_as_damaged(const fs::path& file) {
  throw failure{errc::lifecycle_failed, fmt::format("the saved template {} is missing or damaged", file.string()),
                "restore it from a backup, or make the template again with --replace"};
}

}  // namespace

fs::path script_of(const fs::path& folder, const manifest& saved) { return folder / (saved.identity + ".sql"); }

std::optional<manifest> read_manifest(const fs::path& folder) {
  const auto text = os::read_file(folder / manifest_name);
  if (!text) return std::nullopt;
  auto saved = from_text<manifest>(*text);
  if (saved && saved->version > manifest{}.version) {
    throw failure{errc::lifecycle_failed, folder.string() + " was saved by a newer pgsandbox", "upgrade pgsandbox"};
  }
  if (!saved || !is_word(saved->identity, "-") || saved->role.empty()) refuse_as_damaged(folder / manifest_name);
  return saved;
}

void commit_manifest(const fs::path& draft, const fs::path& folder, const manifest& saved) {
  const auto script = script_of(folder, saved);
  os::make_folders(folder);
  fs::rename(script_of(draft, saved), script);
  os::sync(script);
  os::replace_durably(folder / manifest_name, to_text(saved) + "\n");
  // The folders for the name, for the profile and for all templates may each be new.
  auto above = folder;
  for (int level = 0; level < 3; ++level) os::sync(above = above.parent_path());
  for (const auto& entry : fs::directory_iterator{folder}) {
    if (entry.path().extension() == ".sql" && entry.path() != script) fs::remove(entry);
  }
}

void adapt_script(const std::stop_token& stop, const fs::path& folder, const manifest& saved, const std::string& role,
                  const fs::path& output) {
  const auto script = script_of(folder, saved);
  if (!fs::exists(script) || os::sha256_of_file(stop, script) != saved.script_sha256) refuse_as_damaged(script);
  std::ifstream source{script};
  std::ofstream adapted{output};
  dump_filter filter{saved.role, role, saved.privileged_extensions};
  for (std::string line; !stop.stop_requested() && std::getline(source, line);) {
    if (saved.server_database.empty()) filter.adapt(line);
    if (!saved.server_database.empty()) filter.adapt_for_whole_server(line);
    adapted << line << '\n';
  }
  if (!source.eof() || !adapted.flush()) {
    throw std::system_error{errno, std::generic_category(), "could not prepare " + script.string()};
  }
}

void remove_saved_template(const fs::path& folder) {
  if (fs::remove(folder / manifest_name)) os::sync(folder);
  os::remove_tree(folder);
}

}  // namespace pgsandbox
