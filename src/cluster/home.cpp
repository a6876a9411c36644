#include "cluster/home.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "base/crypto.hpp"
#include "base/text.hpp"
#include "os/account.hpp"
#include "os/file_lock.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"

namespace pgsandbox::cluster {

fs::path default_home(const string_map& environment) {
  if (const auto given = setting(environment, "PGSANDBOX_HOME"); !given.empty()) return fs::absolute(given);
  if (os::is_root()) return "/var/lib/pgsandbox";
  if (const fs::path data = setting(environment, "XDG_DATA_HOME"); data.is_absolute()) return data / "pgsandbox";
  fs::path home = setting(environment, "HOME");
  if (home.empty()) home = os::own_account().value_or(os::account{}).home;
  // As under `docker run --user`, where the user has no home.
  if (home.empty() || home == "/") return os::folder_of_user() / "home";
  return fs::absolute(home / ".local/share/pgsandbox");
}

void check_home_owner(const fs::path& home) {
  struct stat facts{};
  if (::stat((home / "secret").c_str(), &facts) != 0 && (!os::is_root() || ::stat(home.c_str(), &facts) != 0)) return;
  if (facts.st_uid == ::geteuid()) return;
  throw failure{errc::invalid_config, fmt::format("the home {} belongs to user {}", home.string(), facts.st_uid),
                "run as that user, or set PGSANDBOX_HOME to a folder of your own"};
}

fs::path make_in_home(const config& settings, const fs::path& relative) {
  // Listing is allowed as well, since PostgreSQL's programs look around their own folders.
  constexpr auto passable = fs::perms{0755};
  check_home_owner(settings.home);
  auto folder = settings.home / relative;
  try {
    os::make_folders(folder, os::is_root() ? passable : fs::perms::owner_all);
    if (os::is_root()) fs::permissions(settings.home, fs::perms{0011}, fs::perm_options::add);
  } catch (const fs::filesystem_error& problem) {
    throw failure{errc::lifecycle_failed,
                  fmt::format("could not make {}: {}", folder.string(), problem.code().message()),
                  "set PGSANDBOX_HOME to a folder that you can write to, on a disk with room"};
  }
  return folder;
}

task<secret> home_secret(const config& settings) {
  const auto file = settings.home / "secret";
  auto text = os::read_file(file).value_or("");
  if (text.empty()) {
    const auto folder = os::descriptor::open(make_in_home(settings, ""), O_RDONLY);
    co_await os::lock(folder);
    text = os::read_file(file).value_or("");
    if (text.empty()) {
      text = "1:" + random_uuid() + random_uuid();
      co_await os::offload(os::replace_durably, file, text);
    }
  }
  co_return secret{text};
}

std::vector<int> majors_in(const config& settings) {
  std::set<int> majors;
  for (const auto* section : {"clusters", "private"}) {
    for (const auto& folder : os::entries_of(settings.home / section)) {
      if (const auto major = parse_major(folder.filename().string())) majors.insert(*major);
    }
  }
  return {majors.begin(), majors.end()};
}

}  // namespace pgsandbox::cluster
