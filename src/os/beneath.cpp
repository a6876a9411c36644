#include "os/beneath.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

namespace pgsandbox::os {

descriptor open_at(int folder, const char* name, int flags) {
  const int opened = ::openat(folder, name, flags | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  return descriptor{checked(opened, opened < 0 ? std::string{"open "} + name : "")};
}

descriptor open_folder_at(int folder, const char* name) { return open_at(folder, name, O_RDONLY | O_DIRECTORY); }

std::vector<std::string> names_in(const descriptor& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing{::fdopendir(open_folder_at(folder.get(), ".").release()),
                                                    ::closedir};
  checked(listing ? 0 : -1, "list a folder");
  std::vector<std::string> names;
  while (const auto* entry = ::readdir(listing.get())) {  // NOLINT(concurrency-mt-unsafe): the stream is ours alone.
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

void remove_at(int folder, const char* name) {
  if (::unlinkat(folder, name, 0) == 0 || errno == ENOENT) return;
  try {
    ::fchmodat(folder, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
    const auto doomed = open_folder_at(folder, name);
    // Another run may put a lock file or a draft in it, just after it was listed.
    for (int passes_left = 8;; --passes_left) {
      for (const auto& inner : names_in(doomed)) remove_at(doomed.get(), inner.c_str());
      if (::unlinkat(folder, name, AT_REMOVEDIR) == 0) return;
      if (errno != ENOTEMPTY || passes_left == 0) checked(-1, "remove a folder");
    }
  } catch (const std::system_error& problem) {
    if (problem.code() != std::errc::no_such_file_or_directory) throw;
  }
}

}  // namespace pgsandbox::os
