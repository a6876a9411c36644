#include "sandbox/private/sweep.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "cluster/image.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"
#include "registry/locks.hpp"
#include "sandbox/private/records.hpp"

namespace pgsandbox::private_server {
namespace {

/// Its record, or one that stands for a folder that has none. Nothing if it must stay.
std::optional<stored_record> if_reclaimable(const fs::path& folder, const os::byte_locks& locks) {
  const auto id = folder.filename().string();
  if (id.size() != 36 || id.find_first_not_of("0123456789abcdef-") != std::string::npos ||
      locks.is_held(registry::use_lock(id)))
    return std::nullopt;
  try {
    auto record = read_record(folder).value_or(stored_record{});
    if (record.state == registry::state::lasting && !record.expired) return std::nullopt;
    record.id = id;
    return record;
  } catch (const failure&) {
    return std::nullopt;  // A later release's.
  }
}

/// Its lock file goes just before a folder does, so holding a new one does not keep the folder.
bool place_unless_gone(server& target, const fs::path& folder) {
  try {
    target.place_in(folder, 0);
    return true;
  } catch (const failure&) {
    return false;
  }
}

task<os::descriptor> lock_in(fs::path folder, const char* name) {
  os::descriptor lock{::open((folder / name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
  if (!lock && errno != ENOENT) os::checked(-1, "lock " + folder.string());
  if (lock) co_await os::lock(lock);
  if (!fs::exists(folder)) co_return os::descriptor();
  co_return lock;
}

task<bool> reclaim(context& context, const fs::path& folder, const os::byte_locks& locks) {
  const auto lock = co_await lock_for_work(folder);
  if (!lock || !if_reclaimable(folder, locks)) co_return false;
  server target{context};
  if (!place_unless_gone(target, folder)) co_return false;
  co_await remove_sandbox(context, target, "", 0);
  co_return true;
}

}  // namespace

task<os::descriptor> lock_for_work(fs::path folder) { return lock_in(std::move(folder), "work.lock"); }

task<os::descriptor> lock_record(fs::path folder) { return lock_in(std::move(folder), "record.lock"); }

task<> remove_sandbox(context& context, server& target, std::string image_id, std::size_t max_free_slots) {
  const auto folder = target.folder();
  remove_record(folder);
  const bool is_unused = co_await target.stop(shutdown::immediate);
  const auto recycle_and_remove = [=, image = images_folder(*context.settings) / image_id] {
    if (is_unused && !image_id.empty()) cluster::recycle_slot(image, slot_of(folder), max_free_slots);
    os::remove_tree(folder);
  };
  co_await os::offload(recycle_and_remove);
}

task<sweep_report> sweep_sandboxes(context& context, std::optional<int> major, sweep_mode mode) {
  sweep_report report;
  const auto folders = os::entries_of(sandboxes_folder(*context.settings));
  if (folders.empty()) co_return report;
  const auto locks = open_use_locks(*context.settings);
  for (const auto& folder : folders) {
    const auto record = if_reclaimable(folder, locks);
    if (!record || (record->major != 0 && record->major != major.value_or(record->major))) continue;
    const auto note_failure = [&](const std::exception& problem) {
      report.failures.push_back({record->id, fmt::format("could not remove {}. {}", folder.string(), problem.what())});
    };
    try {
      if (mode == sweep_mode::thorough) {
        const bool removed = co_await reclaim(context, folder, locks);
        if (!removed) continue;
        report.deleted.push_back(record->id);
      }
    } catch (const failure& problem) {
      note_failure(problem);
    } catch (const std::system_error& problem) {
      note_failure(problem);
    }
    report.selected.push_back(record->id);
  }
  co_return report;
}

task<> sweep_beside_run(context& context) {
  const auto report = co_await sweep_sandboxes(context, std::nullopt, sweep_mode::thorough);
  for (const auto& failed : report.failures) context.inform("while sweeping, " + failed.message);
}

task<> stop_all(context& context, int major) {
  const auto folders = os::entries_of(sandboxes_folder(*context.settings));
  for (const auto& folder : folders) {
    if (is_of_later_release(folder)) continue;
    const auto lock = co_await lock_for_work(folder);
    const auto record = read_record(folder);
    if (!lock || (record && record->major != major)) continue;
    server target{context};
    if (place_unless_gone(target, folder)) co_await target.stop(shutdown::clean);
  }
}

}  // namespace pgsandbox::private_server
