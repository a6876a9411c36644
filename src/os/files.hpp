#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

// These block. Call them directly only for our own small files, and through `offload` otherwise.
namespace pgsandbox::os {

/// The first `limit` bytes, or nothing if there is no such file.
std::optional<std::string> read_file(const fs::path& path, std::size_t limit = std::string::npos);

std::string sha256_of_file(const std::stop_token& stop, const fs::path& path);

/// Makes a file or a folder's entries survive a crash of the machine.
void sync(const fs::path& path);

/// Replaces a file, so that readers and crashes see the old one or the new one, whole.
void replace_durably(const fs::path& path, std::string_view content);

/// Makes or replaces a link, so that it is never missing in between. It needs no lock.
void replace_link(const fs::path& link, const fs::path& target);

/// Makes any missing folders, each with exactly this mode, whatever the umask.
void make_folders(const fs::path& path, fs::perms mode = fs::perms::owner_all);

/// This user's own folder in /tmp, made on first use.
fs::path folder_of_user();

/// Whatever its modes, and following no link. It need not exist.
void remove_tree(const fs::path& path);

/// None if the folder cannot be opened, as when it has not been made yet.
std::vector<fs::path> entries_of(const fs::path& folder);

/// `start` and each parent up to the repository's root; outside a repository, `start` alone.
std::vector<fs::path> project_folders(const fs::path& start);

bool is_program(const fs::path& path);

/// Changes when the file is replaced. Empty if there is none.
std::string identity_of(const fs::path& file);

/// A folder that only we can enter, removed with its content when this is destroyed.
class temporary_folder {
 public:
  explicit temporary_folder(const fs::path& parent);
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder();

  const fs::path& path() const noexcept { return path_; }

  /// Removes those that killed processes of this user left in `parent`.
  static void remove_abandoned(const fs::path& parent);

 private:
  fs::path path_;
  descriptor lock_;
};

}  // namespace pgsandbox::os
