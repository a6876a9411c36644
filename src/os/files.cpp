#include "os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <pgsandbox/error.hpp>

#include "base/crypto.hpp"
#include "os/beneath.hpp"
#include "os/file_lock.hpp"

namespace pgsandbox::os {
namespace {

constexpr std::string_view temporary_prefix = ".pgsandbox-run-";

/// Hands each piece of a file to `take`, until that returns false.
template <class Take>
void read_pieces(const fs::path& path, Take take) {
  const auto file = descriptor::open(path, O_RDONLY);
  const auto action = "read " + path.string();
  std::array<char, 65536> piece;  // NOLINT(*-member-init): read() fills it.
  while (const int size = checked(read_some(file.get(), piece.data(), piece.size()), action)) {
    if (!take(std::string_view{piece.data(), static_cast<std::size_t>(size)})) return;
  }
}

}  // namespace

std::optional<std::string> read_file(const fs::path& path, std::size_t limit) {
  std::string content;
  try {
    read_pieces(path, [&](std::string_view piece) {
      content += piece.substr(0, limit - content.size());
      return content.size() < limit;
    });
  } catch (const std::system_error& problem) {
    if (problem.code() == std::errc::no_such_file_or_directory) return std::nullopt;
    throw;
  }
  return content;
}

std::string sha256_of_file(const std::stop_token& stop, const fs::path& path) {
  sha256 hash;
  read_pieces(path, [&](std::string_view piece) {
    hash.add(piece);
    return !stop.stop_requested();
  });
  return hash.finish_hex();
}

void sync(const fs::path& path) {
  const auto file = descriptor::open(path, O_RDONLY);
  const auto action = "flush " + path.string();
#ifdef F_FULLFSYNC  // macOS's fsync stops at the disk's cache.
  if (::fcntl(file.get(), F_FULLFSYNC) == 0) return;
#endif
  checked(::fsync(file.get()), action);
}

void replace_durably(const fs::path& path, std::string_view content) {
  // Writers hold a lock, so one fixed name serves, and a killed one leaves nothing to pile up.
  const auto draft = fs::path{path} += ".new";
  if (const int problem = write_all(descriptor::open(draft, O_WRONLY | O_CREAT | O_TRUNC).get(), content)) {
    throw std::system_error{problem, std::generic_category(), "could not write " + draft.string()};
  }
  sync(draft);
  fs::rename(draft, path);
  sync(path.parent_path());
}

void replace_link(const fs::path& link, const fs::path& target) {
  const auto draft = link.parent_path() / ("." + random_uuid());
  fs::create_symlink(target, draft);
  fs::rename(draft, link);
}

void make_folders(const fs::path& path, fs::perms mode) {
  if (path.empty() || fs::is_directory(path)) return;
  make_folders(path.parent_path(), mode);
  if (fs::create_directory(path)) fs::permissions(path, mode);
}

fs::path folder_of_user() {
  fs::path folder = fmt::format("/tmp/pgsandbox-{}", ::geteuid());
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat facts{};
  if (::lstat(folder.c_str(), &facts) != 0 || !S_ISDIR(facts.st_mode) || facts.st_uid != ::geteuid()) {
    throw failure{errc::lifecycle_failed, fmt::format("could not make {} a folder of this user's", folder.string()),
                  "remove what is there, or set PGSANDBOX_HOME to a short path that you can write to"};
  }
  return folder;
}

void remove_tree(const fs::path& path) { remove_at(AT_FDCWD, path.c_str()); }

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code missing;
  return {fs::directory_iterator{folder, missing}, {}};
}

std::vector<fs::path> project_folders(const fs::path& start) {
  std::vector<fs::path> folders{fs::weakly_canonical(fs::absolute(start))};
  for (std::error_code unreadable; !fs::exists(folders.back() / ".git", unreadable);) {
    if (!folders.back().has_relative_path()) return {folders.front()};
    folders.push_back(folders.back().parent_path());
  }
  return folders;
}

bool is_program(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable) && ::access(path.c_str(), X_OK) == 0;
}

std::string identity_of(const fs::path& file) {
  struct stat facts{};
  if (::stat(file.c_str(), &facts) != 0) return "";
  return fmt::format("{} {} {}", facts.st_ino, facts.st_size, facts.st_mtime);
}

temporary_folder::temporary_folder(const fs::path& parent) {
  auto name = (parent / (std::string{temporary_prefix} + "XXXXXX")).string();
  const auto action = "make a folder in " + parent.string();
  checked(::mkdtemp(name.data()) == nullptr ? -1 : 0, action);
  path_ = name;
  lock_ = descriptor::open(path_, O_RDONLY);
  try_lock(lock_);
}

void temporary_folder::remove_abandoned(const fs::path& parent) {
  std::error_code vanished;
  for (const auto& entry : fs::directory_iterator{parent, vanished}) {
    if (!entry.path().filename().string().starts_with(temporary_prefix)) continue;
    const descriptor folder{::open(entry.path().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
    struct stat facts{};
    if (::fstat(folder.get(), &facts) != 0 || facts.st_uid != ::geteuid()) continue;
    // An empty one may not have been locked yet.
    if (!fs::is_empty(entry.path(), vanished) && try_lock(folder)) fs::remove_all(entry.path(), vanished);
  }
}

temporary_folder::~temporary_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace pgsandbox::os
