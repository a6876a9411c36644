// Every step is relative to an open folder and follows no link, since the slot's last user could leave anything there.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <future>
#include <span>
#include <vector>

#include "cluster/image.hpp"
#include "cluster/server_process.hpp"
#include "os/beneath.hpp"
#include "os/files.hpp"
#include "os/platform.hpp"

namespace pgsandbox::cluster {
namespace {

using os::checked;
using os::descriptor;
using os::names_in;
using os::open_at;
using os::open_folder_at;
using os::remove_at;

constexpr timespec stamp_time{1'000'000'000, 0};
constexpr std::string_view stamps_heading = "pgsandbox stamps 1\n";

/// What `lstat` said when a file was last known to equal the image's. A slot's `stamps` holds one for each file of the
/// image: a folder's comes before its children's, and those are in order of name.
struct stamp {
  std::array<char, max_name_bytes + 1> name{};
  std::uint64_t descendants = 0;
  std::uint64_t is_folder = 0;
  std::uint64_t mode = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t changed = 0;

  void record(const struct stat& facts) {
    mode = facts.st_mode;
    inode = facts.st_ino;
    size = facts.st_size;
    changed = os::platform::change_time(facts);
  }

  bool matches(const struct stat& facts) const {
    return mode == facts.st_mode && inode == facts.st_ino && size == facts.st_size &&
           facts.st_mtime == stamp_time.tv_sec && changed == os::platform::change_time(facts);
  }
};

/// Lists the image with stamps that nothing matches.
void list_image(int parent, const std::string& name, std::vector<stamp>& stamps) {
  struct stat facts{};
  checked(::fstatat(parent, name.c_str(), &facts, AT_SYMLINK_NOFOLLOW), "read an image");
  const auto index = stamps.size();
  if (name.size() >= stamp{}.name.size()) throw std::system_error{ENAMETOOLONG, std::generic_category(), name};
  std::ranges::copy(name, stamps.emplace_back().name.begin());
  if (!S_ISDIR(facts.st_mode)) return;
  const auto folder = open_folder_at(parent, name.c_str());
  for (const auto& inner : names_in(folder)) list_image(folder.get(), inner, stamps);
  stamps[index].is_folder = 1;
  stamps[index].descendants = stamps.size() - index - 1;
}

/// None unless they are whole.
std::vector<stamp> read_stamps(const descriptor& file) {
  struct stat facts{};
  std::string heading(stamps_heading.size(), '\0');
  if (::fstat(file.get(), &facts) != 0 || ::read(file.get(), heading.data(), heading.size()) < 0 ||
      heading != stamps_heading)
    return {};
  std::vector<stamp> stamps((static_cast<std::size_t>(facts.st_size) - heading.size()) / sizeof(stamp));
  const auto bytes = std::as_writable_bytes(std::span{stamps});
  const bool is_whole = !stamps.empty() && ::read(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes) &&
                        stamps.front().descendants + 1 == stamps.size() &&
                        std::ranges::all_of(stamps, [](const stamp& each) {
                          return each.name.front() != '\0' && each.name.back() == '\0';
                        });
  return is_whole ? stamps : std::vector<stamp>{};
}

/// All zeros if it is missing, which no stamp matches.
struct stat look_at(const descriptor& folder, const stamp& wanted) {
  struct stat facts{};
  if (::fstatat(folder.get(), wanted.name.data(), &facts, AT_SYMLINK_NOFOLLOW) != 0) facts = {};
  return facts;
}

std::vector<stamp*> changed_among(const descriptor& folder, std::span<stamp* const> files) {
  std::vector<stamp*> changed;
  std::ranges::copy_if(files, std::back_inserter(changed),
                       [&](const stamp* each) { return !each->matches(look_at(folder, *each)); });
  return changed;
}

/// This is most of a rewind, so a large folder is shared with a second thread.
std::vector<stamp*> find_changed(const descriptor& folder, std::span<stamp* const> files) {
  constexpr std::size_t worth_a_thread = 600;
  if (files.size() < worth_a_thread) return changed_among(folder, files);
  // With a descriptor of its own, or the two would contend for its reference count.
  auto latter =
      std::async([&] { return changed_among(open_folder_at(folder.get(), "."), files.subspan(files.size() / 2)); });
  auto changed = changed_among(folder, files.first(files.size() / 2));
  std::ranges::copy(latter.get(), std::back_inserter(changed));
  return changed;
}

class rewinder {
 public:
  rewinder(const descriptor& stamps_file, std::span<stamp> all, bool stamps_are_saved, suspect where)
      : stamps_file_(stamps_file), all_(all), stamps_are_saved_(stamps_are_saved), where_(where) {}

  /// `siblings` are the stamps of one folder's children, each followed by its descendants'.
  void restore(const descriptor& image, const descriptor& slot, std::span<stamp> siblings, bool checks_files) {
    std::vector<stamp*> files;
    for (; !siblings.empty(); siblings = siblings.subspan(1 + siblings.front().descendants)) {
      auto& wanted = siblings.front();
      if (wanted.descendants >= siblings.size())
        throw std::system_error{EINVAL, std::generic_category(), "a slot's stamps"};
      if (wanted.is_folder != 0) {
        restore_folder(image, slot, siblings.first(1 + wanted.descendants));
      } else if (checks_files) {
        files.push_back(&wanted);
      }
    }
    for (auto* changed : find_changed(slot, files)) restore_file(image, slot, *changed);
  }

 private:
  void restore_folder(const descriptor& image, const descriptor& slot, std::span<stamp> family) {
    const auto facts = look_at(slot, family.front());
    const bool has_same_entries = family.front().matches(facts);
    if (!has_same_entries && (facts.st_mode & (S_IFMT | S_IRWXU)) != (S_IFDIR | S_IRWXU)) {
      remove_at(slot.get(), family.front().name.data());
      checked(::mkdirat(slot.get(), family.front().name.data(), S_IRWXU), "make a folder");
    }
    const auto original = open_folder_at(image.get(), family.front().name.data());
    const auto folder = open_folder_at(slot.get(), family.front().name.data());
    if (!has_same_entries) remove_strays(folder, family.subspan(1));
    const auto changes_before = changes_;
    restore(original, folder, family.subspan(1), where_ == suspect::every_file || !has_same_entries);
    if (!has_same_entries || changes_ != changes_before) apply_stamp(folder, S_IRWXU, family.front());
  }

  static void remove_strays(const descriptor& folder, std::span<const stamp> children) {
    for (const auto& name : names_in(folder)) {
      while (!children.empty() && children.front().name.data() < name) {
        children = children.subspan(std::min<std::size_t>(children.size(), 1 + children.front().descendants));
      }
      if (children.empty() || children.front().name.data() != name) remove_at(folder.get(), name.c_str());
    }
  }

  void restore_file(const descriptor& image, const descriptor& slot, stamp& wanted) {
    remove_at(slot.get(), wanted.name.data());  // It could be a hard link to something else.
    const auto copy = open_at(slot.get(), wanted.name.data(), O_WRONLY | O_CREAT | O_EXCL);
    os::platform::copy_content(open_at(image.get(), wanted.name.data(), O_RDONLY), copy);
    apply_stamp(copy, S_IRUSR | S_IWUSR, wanted);
  }

  void apply_stamp(const descriptor& file, mode_t mode, stamp& wanted) {
    constexpr std::array times{stamp_time, stamp_time};
    struct stat facts{};
    if (owner_) checked(::fchown(file.get(), owner_->user, owner_->group), "hand a file to the server");
    checked(::fchmod(file.get(), mode) | ::futimens(file.get(), times.data()) | ::fstat(file.get(), &facts),
            "stamp a file");
    wanted.record(facts);
    ++changes_;
    if (!stamps_are_saved_) return;
    const auto offset = stamps_heading.size() + (static_cast<std::size_t>(&wanted - all_.data()) * sizeof wanted);
    checked(::pwrite(stamps_file_.get(), &wanted, sizeof wanted, static_cast<off_t>(offset)), "write a slot's stamps");
  }

  const descriptor& stamps_file_;
  std::span<stamp> all_;
  std::optional<os::account> owner_ = server_account();
  bool stamps_are_saved_;
  suspect where_;
  std::size_t changes_ = 0;
};

}  // namespace

void rewind_slot(const fs::path& image, const fs::path& slot, suspect where) {
  const auto original = open_folder_at(AT_FDCWD, image.c_str());
  const auto working = open_folder_at(AT_FDCWD, slot.c_str());
  auto file = open_at(working.get(), "stamps", O_RDWR | O_CREAT);
  auto stamps = read_stamps(file);
  const bool were_saved = !stamps.empty();
  if (!were_saved) list_image(original.get(), "files", stamps);

  rewinder worker{file, stamps, were_saved, where};
  worker.restore(original, working, stamps, true);
  if (were_saved) return;
  remove_at(working.get(), "stamps");
  file = open_at(working.get(), "stamps", O_WRONLY | O_CREAT | O_EXCL);
  const std::string_view bytes{reinterpret_cast<const char*>(stamps.data()), stamps.size() * sizeof(stamp)};
  for (const auto part : {stamps_heading, bytes}) {
    if (const int problem = os::write_all(file.get(), part))
      throw std::system_error{problem, std::generic_category(), "could not write a slot's stamps"};
  }
}

}  // namespace pgsandbox::cluster
