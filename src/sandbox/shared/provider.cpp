#include "sandbox/shared/provider.hpp"

#include <fstream>

#include "admin/extensions.hpp"
#include "base/crypto.hpp"
#include "base/text.hpp"
#include "cluster/install.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"
#include "os/task_group.hpp"
#include "registry/locks.hpp"
#include "registry/transitions.hpp"
#include "sandbox/eviction.hpp"
#include "sandbox/shared/sandbox.hpp"
#include "sandbox/shared/sweep.hpp"

namespace pgsandbox::shared {

using registry::all_records;
using registry::record;
using registry::select_where;

// For the home's other providers, which must not have to start this server to ask.
constexpr const char* cache_size_file = "cache-megabytes";

provider::provider(context& owner, const profile& chosen)
    : pgsandbox::provider(chosen), context_(owner), server_(owner, chosen), admin_(owner.executor, server_) {}

task<> provider::connect() {
  co_await server_.locate();
  co_await admin_.connect();
}

task<string_map> provider::available_extensions(std::vector<std::string> wanted) {
  const auto has_postgis = [this]() -> task<bool> {
    const auto available = co_await pgsandbox::available_extensions(admin_);
    co_return available.contains("postgis");
  };
  if (server_.is_ours() && cluster::needs_postgis(wanted))
    co_await cluster::install_postgis(context_, major(), has_postgis);
  co_return co_await pgsandbox::available_extensions(admin_);
}

std::unique_ptr<pgsandbox::sandbox> provider::new_sandbox(const session_options& options) {
  if (server_.cluster) server_.cluster->check_port_is_in_reach(server_.port);
  return std::make_unique<sandbox>(context_, *this, options);
}

task<> provider::mark_in_use(std::vector<record>& objects) {
  const auto locks = co_await registry::locks_in_use(admin_);
  for (auto& each : objects)
    each.in_use = locks.contains(registry::use_lock(each.id)) || server_.is_held_by_live_run(each);
}

task<std::vector<record>> provider::list_sandboxes(std::optional<std::string> only_id) {
  const auto wanted = only_id ? pg::sql("(id = {0} OR sandbox_id = {0})", *only_id) : pg::raw("true");
  auto found = all_records(co_await admin_.query(select_where(
      pg::sql("{} AND (kind = 'sandbox' OR kind = 'lease' AND state = 'lasting') ORDER BY created_at", wanted))));
  co_await mark_in_use(found);
  co_return found;
}

task<sweep_report> provider::sweep(sweep_mode mode) {
  if (mode == sweep_mode::thorough) {
    co_await evict();
    co_return co_await shared::sweep(admin_, nullptr);
  }
  auto found = co_await find_reclaimable(admin_, past_failures::retry);
  co_await mark_in_use(found);
  sweep_report report;
  for (const auto& each : found) {
    if (each.kind == registry::kind::sandbox && !each.in_use) report.selected.push_back(each.id);
  }
  co_return report;
}

task<std::string> provider::home_of(registry::kind kind) {
  if (kind == registry::kind::named || server_.is_ours() || rules().share_templates) co_return "";
  const auto key = co_await cluster::home_secret(*context_.settings);
  co_return sha256_hex("home " + key.reveal());
}

task<pg::fragment> provider::is_published_as(template_name wanted) {
  const auto home = co_await home_of(wanted.kind);
  co_return pg::sql("state = 'published' AND kind = {} AND template_name = {} AND home = {} AND {}",
                    to_string(wanted.kind), wanted.name, home, is_of_this_epoch(server_));
}

task<std::optional<record>> provider::find_template(template_name wanted) {
  const auto condition = co_await is_published_as(std::move(wanted));
  co_return registry::first_record(co_await admin_.query(registry::renew(condition)));
}

task<std::vector<record>> provider::list_templates() {
  const auto home = co_await home_of(registry::kind::cached);
  co_return all_records(co_await admin_.query(
      select_where(pg::sql("state = 'published' AND (kind = 'named' OR home = {}) AND {} ORDER BY created_at DESC",
                           home, is_of_this_epoch(server_)))));
}

task<record> provider::publish_template(record sealed) {
  const template_name as{sealed.kind, sealed.template_name};
  sealed.home = co_await home_of(as.kind);
  const auto replaced = co_await is_published_as(as);
  const auto rows = co_await admin_.query(pg::sql("{} {} {}", lock_until_commit(registry::topic::publishing, as.name),
                                                  registry::retire(replaced), registry::publish(sealed)));
  co_await evict();
  co_return all_records(rows).at(0);
}

task<> provider::retire_template(record published) {
  co_await admin_.query(registry::retire(pg::sql("id = {}", published.id)));
  admin_session sweeper{context_.executor, server_};
  co_await reclaim(sweeper, published);
}

task<std::vector<record>> provider::evict() {
  const auto home = co_await home_of(registry::kind::cached);
  auto cache = all_records(co_await admin_.query(select_where(pg::sql(R"(
      kind = 'cached' AND state = 'published' AND home = {} OR state = 'free'
      OR kind = 'sandbox' AND image <> '' AND use_lock IN ({}) ORDER BY used_at DESC)",
                                                                      home, registry::select_locks_in_use()))));
  co_await mark_in_use(cache);
  double lent_megabytes = 0;
  for (auto& each : cache) {
    if (each.image.empty()) continue;
    const bool is_lent = each.kind == registry::kind::sandbox;
    each.details.size_bytes *= static_cast<std::int64_t>((is_lent ? 2 : 1) + count_free_copies(server_, each.image));
    if (is_lent) lent_megabytes += megabytes_of(each);
  }
  std::erase_if(cache, [](const record& each) { return each.kind == registry::kind::sandbox; });

  double elsewhere = other.cache_megabytes();
  if (server_.cluster) {
    fs::remove(server_.cluster->folder() / cache_size_file);
    elsewhere += cache_megabytes(*context_.settings);
  }
  const auto plan = choose_evictions(cache, rules().max_cache_megabytes - elsewhere);
  // With the slots that runs will bring back, so that each of those sees whether it must trim.
  if (server_.cluster)
    std::ofstream{server_.cluster->folder() / cache_size_file} << plan.megabytes_left + lent_megabytes;

  std::erase_if(cache, [&](const record& each) { return std::ranges::count(plan.evicted, each.id) == 0; });
  for (const auto& each : cache) co_await admin_.query(registry::retire(pg::sql("id = {}", each.id)));
  co_return cache;
}

bool provider::cache_looks_too_large() const {
  return cache_megabytes(*context_.settings) > rules().max_cache_megabytes;
}

task<> provider::trim_cache() {
  const auto evicted = co_await evict();
  admin_session sweeper{context_.executor, server_};
  for (const auto& each : evicted) co_await reclaim(sweeper, each);
}

task<std::int64_t> provider::builder_lock(template_name wanted) {
  const auto home = co_await home_of(wanted.kind);
  co_return registry::work_lock(sha256_hex(fmt::format("{} {} {}", to_string(wanted.kind), home, wanted.name)));
}

task<lock_state> provider::try_lock_template(template_name wanted) {
  const auto key = co_await builder_lock(std::move(wanted));
  const auto taken = co_await admin_.query(pg::sql("SELECT pg_try_advisory_lock({})", key));
  if (taken.at(0).flag(0)) co_return lock_state::taken;
  const auto stalled = co_await admin_.query(pg::sql(R"(
      SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE locktype = 'advisory' AND granted AND classid::bigint << 32 | objid::bigint = {}
        AND state = 'idle' AND state_change < now() - interval '5 s')",
                                                     key));
  co_return stalled.empty() ? lock_state::busy : lock_state::holder_stalled;
}

task<> provider::show_sign_of_life() { co_await admin_.query(pg::raw("SELECT")); }

task<> provider::unlock_template(template_name wanted) {
  const auto key = co_await builder_lock(std::move(wanted));
  co_await admin_.query(pg::sql("SELECT pg_advisory_unlock({})", key));
}

task<std::unique_ptr<pgsandbox::provider>> connect(context& context, profile rules) {
  auto connected = std::make_unique<provider>(context, rules);
  // OpenSSL takes 2 ms over its first hash, which can pass while the server starts our session.
  co_await os::beside(connected->connect(), os::offload(warm_up_hashing));
  co_return connected;
}

bool may_hold_anything(context& context, const profile& rules) {
  return !rules.managed() || cluster::managed_cluster{context, rules.postgres_version.value()}.exists();
}

double cache_megabytes(const config& settings) {
  double total = 0;
  for (const int major : cluster::majors_in(settings)) {
    total +=
        parse_number(os::read_file(settings.home / "clusters" / std::to_string(major) / cache_size_file).value_or(""))
            .value_or(0);
  }
  return total;
}

}  // namespace pgsandbox::shared
