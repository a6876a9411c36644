#pragma once

#include <cstdint>
#include <set>

#include "admin/session.hpp"
#include "base/names.hpp"

// Each registered object has two advisory locks. Those who use it share the *use* lock. Whoever creates or drops it has
// the *work* lock, which a killed run's backend keeps until its statement ends. A sweep needs both to itself.
namespace pgsandbox::registry {

inline std::int64_t use_lock(const std::string& id) { return lock_key(id) * 2; }
inline std::int64_t work_lock(const std::string& id) { return use_lock(id) + 1; }

inline pg::fragment lock_for_work(const std::string& id) {
  return pg::sql("SELECT pg_advisory_lock({});", work_lock(id));
}
inline pg::fragment unlock_work(const std::string& id) {
  return pg::sql("SELECT pg_advisory_unlock({});", work_lock(id));
}

/// Locks for those who look and then write. Their two-part keys cannot collide with the objects' one-part keys.
enum class topic { bootstrap = 1885827938, quota, publishing };

inline pg::fragment lock_until_commit(topic what, std::string_view which = "") {
  return pg::sql("SELECT pg_advisory_xact_lock({}, {});", static_cast<int>(what),
                 which.empty() ? pg::raw("0") : pg::sql("hashtext({})", which));
}

/// The use locks that some session holds.
inline pg::fragment select_locks_in_use() {
  return pg::raw(R"(
      SELECT classid::bigint << 32 | objid::bigint FROM pg_locks
      WHERE locktype = 'advisory' AND mode = 'ShareLock' AND granted AND objsubid = 1)");
}

inline task<std::set<std::int64_t>> locks_in_use(admin_session& admin) {
  const auto rows = co_await admin.query(select_locks_in_use());
  std::set<std::int64_t> locks;
  for (const auto& row : rows) locks.insert(row.number(0));
  co_return locks;
}

}  // namespace pgsandbox::registry
