#include "sandbox/shared/sweep.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"
#include "registry/locks.hpp"
#include "registry/transitions.hpp"
#include "sandbox/shared/removal.hpp"

namespace pgsandbox::shared {
namespace {

using registry::record;

// Even the shortest run removes this many, or a loop of short runs would never catch up.
constexpr std::size_t least_removals = 4;

bool goes_with_its_run(const record& object) {
  using enum registry::state;
  return object.state == creating || object.state == temporary || object.state == sealed;
}

pg::fragment looks_reclaimable(const server& target) {
  if (!target.run_locks) return pg::raw("expires_at <= now()");
  return pg::sql(
      "(expires_at <= now() OR state IN ('creating', 'temporary', 'sealed') OR state <> 'lasting' AND NOT {})",
      is_of_this_epoch(target));
}

task<bool> remove_if_reclaimable(admin_session& admin, const record& object) {
  // A lease is in use for as long as its sandbox is.
  const auto locked = co_await admin.query(pg::sql("SELECT pg_try_advisory_lock({}) AND pg_try_advisory_lock({})",
                                                   registry::use_lock(object.sandbox_id.value_or(object.id)),
                                                   registry::work_lock(object.id)));
  if (!locked.at(0).flag(0)) co_return false;
  const auto& target = server_of(admin);
  const auto still =
      co_await admin.query(registry::select_where(pg::sql("id = {} AND {}", object.id, looks_reclaimable(target))));
  if (still.empty() || target.is_held_by_live_run(object)) co_return false;
  co_await remove(admin, object.id);
  co_return true;
}

/// A server that dies in CREATE DATABASE leaves one.
task<> remove_orphan_folders(admin_session& admin) {
  if (!admin.server().is_ours()) co_return;
  const auto base = admin.server().data_folder / "base";
  std::vector<std::string> oids;
  for (const auto& entry : fs::directory_iterator{base}) {
    if (parse_number(entry.path().filename().string())) oids.push_back(entry.path().filename());
  }
  const auto unlisted = pg::sql("SELECT unnest(string_to_array({}, ' ')::oid[]) EXCEPT SELECT oid FROM pg_database",
                                fmt::to_string(fmt::join(oids, " ")));
  auto orphans = co_await admin.query(unlisted);
  if (orphans.empty()) co_return;
  // CREATE DATABASE holds this lock from before it makes its folder until its row can be seen.
  const auto creating = co_await admin.query(
      pg::raw("SELECT FROM pg_locks WHERE relation = 'pg_database'::regclass AND mode = 'RowExclusiveLock'"));
  if (!creating.empty()) co_return;
  orphans = co_await admin.query(unlisted);
  for (const auto& orphan : orphans) co_await os::offload(os::remove_tree, base / orphan.text(0));
}

}  // namespace

pg::fragment is_of_this_epoch(const server& target) {
  return target.epoch.empty() ? pg::raw("true") : pg::sql("epoch = {}", target.epoch);
}

task<std::vector<record>> find_reclaimable(admin_session& admin, past_failures failed) {
  const auto& target = server_of(admin);
  auto found = registry::all_records(co_await admin.query(registry::select_where(
      pg::sql("{} AND ({} OR sweep_after <= now())", looks_reclaimable(target), failed == past_failures::retry))));
  std::erase_if(found, [&](const record& object) { return target.is_held_by_live_run(object); });
  // Here, since a new session takes half a millisecond to plan its first ORDER BY.
  std::ranges::sort(found, {}, [](const record& object) {
    return std::tuple{object.kind == registry::kind::lease, !goes_with_its_run(object), object.expires_at};
  });
  co_return found;
}

task<bool> reclaim(admin_session& admin, const record& object) {
  std::optional<bool> removed;
  const auto thrown = co_await os::attempt(os::store_in(removed, admin.pinned(remove_if_reclaimable(admin, object))));
  co_await admin.query(pg::raw("SELECT pg_advisory_unlock_all()"));
  if (thrown) {
    co_await admin.query(registry::postpone_sweep(object.id));  // It should not slow down every run.
    std::rethrow_exception(thrown);
  }
  co_return removed.value();
}

task<sweep_report> sweep(admin_session& admin, const os::event* released) {
  sweep_report report;
  const auto found = co_await find_reclaimable(admin, released != nullptr ? past_failures::skip : past_failures::retry);
  const auto executor = co_await asio::this_coro::executor;
  admin_session sweeper{executor, admin.server()};
  for (std::size_t tried = 0; const auto& object : found) {
    // What killed runs left goes first, and is never put off.
    if (released != nullptr && released->is_set() && tried >= least_removals && !goes_with_its_run(object)) break;
    const bool is_sandbox = object.kind == registry::kind::sandbox;
    const auto note_failure = [&](const std::exception& problem) {
      report.failures.push_back({object.id, fmt::format("could not remove {}. {}", object.database, problem.what())});
    };
    try {
      const bool removed = co_await reclaim(sweeper, object);
      if (!removed) continue;
      if (is_sandbox) report.deleted.push_back(object.id);
    } catch (const pg::error& problem) {
      if (problem.is_connection_failure()) throw;
      note_failure(problem);
    } catch (const std::system_error& problem) {
      note_failure(problem);
    }
    if (is_sandbox) report.selected.push_back(object.id);
    ++tried;
  }
  co_await remove_orphan_folders(admin);
  co_return report;
}

}  // namespace pgsandbox::shared
