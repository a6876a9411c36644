#include "cluster/image.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <set>

#include "base/crypto.hpp"
#include "os/files.hpp"

namespace pgsandbox::cluster {
namespace {

// The server's account must be able to pass.
constexpr auto passable = fs::perms{0755};

std::vector<fs::path> free_slots(const fs::path& image) { return os::entries_of(image / "free"); }

}  // namespace

std::optional<fs::path> find_irregular_file(const fs::path& files) {
  for (const auto& entry : fs::recursive_directory_iterator{files}) {
    struct stat facts{};
    const auto& name = entry.path().filename().string();
    if (::lstat(entry.path().c_str(), &facts) != 0 || name.starts_with(".s.PGSQL.")) continue;
    const bool is_plain = S_ISDIR(facts.st_mode) || (S_ISREG(facts.st_mode) && facts.st_nlink == 1);
    if (!is_plain || name.size() > max_name_bytes) return entry.path().lexically_relative(files);
  }
  return std::nullopt;
}

void make_image(const fs::path& files, const fs::path& image) {
  os::make_folders(image / "free", passable);
  fs::rename(files, files_of(image));
}

void remove_image(const fs::path& image) {
  std::error_code missing;
  fs::rename(image / "free", image / "closed", missing);
  os::remove_tree(image);
}

void claim_slot(const fs::path& image, const fs::path& slot) {
  os::make_folders(slot.parent_path(), passable);
  std::error_code taken_by_another;
  for (const auto& candidate : free_slots(image)) {
    fs::rename(candidate, slot, taken_by_another);
    if (!taken_by_another) break;
  }
  os::make_folders(slot, passable);
  rewind_slot(image, slot, suspect::changed_folders);
}

void recycle_slot(const fs::path& image, const fs::path& slot, std::size_t max_free) {
  // A crash of the server frees the registry's locks, so a sweep can come while another process is at work here.
  const os::descriptor turn{::open(slot.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  while (turn && ::flock(turn.get(), LOCK_EX) != 0 && errno == EINTR) {
  }
  try {
    if (count_free_slots(image) < max_free && fs::is_directory(fs::symlink_status(slot))) {
      rewind_slot(image, slot, suspect::every_file);
      fs::rename(slot, image / "free" / random_uuid());
      return;
    }
  } catch (const std::system_error&) {  // NOLINT(*-empty-catch): the image may be gone; the slot is removed below.
  }
  os::remove_tree(slot);
}

std::size_t count_free_slots(const fs::path& image) { return free_slots(image).size(); }

void trim_free_slots(const fs::path& image, std::size_t keep) {
  // Out of `free` first, so that nobody claims one half removed. A killed run's leftover goes with the next.
  constexpr auto discarded = ".discarded";
  for (auto slots = free_slots(image); slots.size() > keep; slots.pop_back()) {
    std::error_code taken_by_another;
    fs::rename(slots.back(), image / slots.back().filename().replace_extension(discarded), taken_by_another);
  }
  for (const auto& entry : os::entries_of(image)) {
    if (entry.extension() == discarded) os::remove_tree(entry);
  }
}

image_summary summarise_image(const fs::path& image) {
  const auto files = files_of(image);
  const std::set<fs::directory_entry> entries{fs::recursive_directory_iterator{files}, {}};
  sha256 hash;
  std::int64_t bytes = 0;
  for (const auto& entry : entries) {
    hash.add(entry.path().lexically_relative(files).string());
    if (!entry.is_regular_file()) continue;
    hash.add(os::sha256_of_file({}, entry));
    bytes += static_cast<std::int64_t>(entry.file_size());
  }
  return {hash.finish_hex(), bytes};
}

}  // namespace pgsandbox::cluster
