#include "sandbox/private/provider.hpp"

#include <fmt/ranges.h>

#include "base/crypto.hpp"
#include "base/text.hpp"
#include "cluster/image.hpp"
#include "cluster/install.hpp"
#include "cluster/programs.hpp"
#include "config/private_options.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"
#include "os/platform.hpp"
#include "os/task_group.hpp"
#include "registry/locks.hpp"
#include "sandbox/eviction.hpp"
#include "sandbox/private/base_images.hpp"
#include "sandbox/private/sandbox.hpp"
#include "sandbox/private/sweep.hpp"

namespace pgsandbox::private_server {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view initial_prefix = "initial ";

fs::path major_folder(const config& settings, int major) { return settings.home / "private" / std::to_string(major); }

/// The last used first. A record's time stamp says when that was.
std::vector<stored_record> published_images(const config& settings) {
  auto images = read_records(images_folder(settings));
  std::erase_if(images, [](const stored_record& each) { return each.state != registry::state::published; });
  std::map<std::string, fs::file_time_type> used;
  for (auto& each : images) {
    std::error_code gone;
    used[each.id] = fs::last_write_time(images_folder(settings) / each.id / "record.json", gone);
    each.last_used_at = std::chrono::floor<std::chrono::seconds>(fs::file_time_type::clock::to_sys(used[each.id]));
    each.expires_at = each.last_used_at + std::chrono::days{14};
    each.ttl = std::chrono::days{14};
  }
  std::ranges::sort(images, std::greater{}, [&](const stored_record& each) { return used[each.id]; });
  return images;
}

string_map read_extension_versions(const fs::path& shared_folder, const std::vector<std::string>& names) {
  string_map versions;
  for (const auto& name : names) {
    for (const auto& line :
         split(os::read_file(shared_folder / "extension" / (name + ".control")).value_or(""), "\n")) {
      if (trimmed(line).starts_with("default_version")) versions[name] = trimmed(line.substr(line.find('=') + 1));
    }
  }
  return versions;
}

}  // namespace

provider::provider(context& owner, const profile& chosen, const session_options& wanted)
    : pgsandbox::provider(chosen),
      context_(owner),
      options_(checked_private_options(wanted)),
      may_create_databases_(wanted.allow_createdb) {
  fingerprint_ = {{"private server", fmt::format("{} {} {} {:?} {:?} {} {}", chosen.database_prefix, options_.superuser,
                                                 may_create_databases_, options_.command_role, options_.database_name,
                                                 options_.locale, options_.server_settings)}};
}

task<fs::path> provider::programs() {
  if (programs_) co_return *programs_;
  auto found = co_await cluster::find_programs(*context_.settings, major());
  if (!found) found = co_await cluster::install(context_, major());
  cluster::make_in_home(*context_.settings, client_programs().parent_path());
  cluster::link_clients(*found, client_programs());
  programs_ = found;
  co_return *programs_;
}

fs::path provider::client_programs() const { return major_folder(*context_.settings, major()) / "bin"; }

os::byte_locks& provider::use_locks() {
  if (!use_locks_) use_locks_.emplace(open_use_locks(*context_.settings));
  return *use_locks_;
}

task<string_map> provider::available_extensions(std::vector<std::string> wanted) {
  const auto initial = co_await initial_image();
  const auto has_postgis = [&]() -> task<bool> {
    co_return fs::exists(fs::path(initial.shared_folder) / "extension/postgis.control");
  };
  if (cluster::needs_postgis(wanted)) co_await cluster::install_postgis(context_, major(), has_postgis);
  co_return read_extension_versions(initial.shared_folder, wanted);
}

std::unique_ptr<pgsandbox::sandbox> provider::new_sandbox(const session_options& options) {
  return std::make_unique<sandbox>(context_, *this, options);
}

task<std::vector<registry::record>> provider::list_sandboxes(std::optional<std::string> only_id) {
  std::vector<registry::record> found;
  for (auto& each : read_records(sandboxes_folder(*context_.settings), only_id)) {
    if (each.major != major()) continue;
    each.in_use = use_locks().is_held(registry::use_lock(each.id));
    found.push_back(each);
    for (const auto& database : each.kept_leases) {
      auto& lease = found.emplace_back(each);
      lease.kind = registry::kind::lease;
      lease.sandbox_id = std::exchange(lease.id, database);
      lease.database = database;
    }
  }
  std::ranges::stable_sort(found, {}, &registry::record::created_at);
  co_return found;
}

task<sweep_report> provider::sweep(sweep_mode mode) {
  auto report = co_await sweep_sandboxes(context_, major(), mode);
  if (mode == sweep_mode::thorough) co_await evict_images();
  co_return report;
}

// Finding images.

std::string provider::recipe_of(registry::kind kind) const {
  return kind == registry::kind::named ? fingerprint_.begin()->second : "";  // The others' names cover it.
}

/// Records that it is whole in this boot, if it is, and has not been retired meanwhile.
task<bool> provider::vouch_for(stored_record& image) {
  const auto folder = folder_of_image(image.id);
  const auto is_whole = [folder, checksum = image.checksum] {
    if (!read_record(folder)) return false;
    cluster::trim_free_slots(folder, 0);
    return fs::exists(cluster::files_of(folder)) && cluster::summarise_image(folder).checksum == checksum;
  };
  use_locks().hold(registry::use_lock(image.id));
  const bool whole = co_await os::offload(is_whole);
  image.boot_id = os::platform::boot_id();
  const bool vouched = whole && read_record(folder) && write_record(folder, image);
  use_locks().release(registry::use_lock(image.id));
  co_return vouched;
}

task<std::optional<stored_record>> provider::find_image(template_name wanted) {
  auto images = published_images(*context_.settings);
  const auto found = std::ranges::find_if(images, [&](const stored_record& each) {
    return each.major == major() && each.kind == wanted.kind && each.template_name == wanted.name &&
           each.recipe == recipe_of(wanted.kind);
  });
  if (found == images.end()) co_return std::nullopt;
  const auto folder = folder_of_image(found->id);
  // Nothing of it was flushed, so a crash of the machine may have damaged it.
  if (found->boot_id != os::platform::boot_id()) {
    const bool whole = co_await vouch_for(*found);
    if (!whole) {
      co_await remove_image(found->id);
      co_return std::nullopt;
    }
  }
  std::error_code gone;
  fs::last_write_time(folder / "record.json", fs::file_time_type::clock::now(), gone);
  co_return *found;
}

task<std::optional<registry::record>> provider::find_template(template_name wanted) {
  co_return co_await find_image(std::move(wanted));
}

task<std::vector<registry::record>> provider::list_templates() {
  std::vector<registry::record> found;
  for (const auto& each : published_images(*context_.settings)) {
    if (each.major == major() && each.kind != registry::kind::base) found.push_back(each);
  }
  std::ranges::stable_sort(found, std::greater{}, &registry::record::created_at);
  co_return found;
}

task<stored_record> provider::find_or_build(template_name name, std::function<task<stored_record>()> build) {
  for (bool has_turn = false;;) {
    auto image = co_await find_image(name);
    if (!image && has_turn) {
      const auto show_life = [this]() -> task<> {
        for (;; co_await show_sign_of_life()) co_await os::sleep(1s);
      };
      co_await os::beside(os::store_in(image, build()), show_life());
      image->kind = name.kind;
      image->template_name = name.name;
      image = co_await publish_image(*image);
    }
    if (image) {
      use_locks().hold(registry::use_lock(image->id));
      co_await unlock_template(name);
      if (read_record(folder_of_image(image->id))) co_return *image;
    }
    const auto state = co_await try_lock_template(name);
    has_turn = state != lock_state::busy;
    if (!has_turn) co_await os::sleep(10ms);
  }
}

task<stored_record> provider::initial_image() {
  const auto found = co_await programs();
  const template_name name{registry::kind::base,
                           fmt::format("{}{} {}", initial_prefix, options_.locale, found.string())};
  const auto build = [&] { return build_initial_image(context_, *this); };
  co_return co_await find_or_build(name, build);
}

task<stored_record> provider::empty_image(string_map extension_versions, std::vector<std::string> extensions) {
  const auto found = co_await programs();
  const template_name name{registry::kind::base, sha256_hex(fmt::format("{} {} {} {}", fingerprint_, extensions,
                                                                        extension_versions, found.string()))};
  const auto build = [&] { return build_empty_image(context_, *this, may_create_databases_, extensions); };
  co_return co_await find_or_build(name, build);
}

// Changing them.

task<stored_record> provider::publish_image(stored_record image) {
  image.state = registry::state::published;
  image.recipe = recipe_of(image.kind);
  const auto others = published_images(*context_.settings);
  write_record(folder_of_image(image.id), image);
  for (const auto& each : others) {
    const bool is_replaced = std::tie(each.major, each.kind, each.template_name, each.recipe) ==
                             std::tie(image.major, image.kind, image.template_name, image.recipe);
    if (is_replaced) co_await remove_image(each.id);
  }
  co_await evict_images();
  co_return image;
}

/// Nobody finds it from now on. If it is being copied, a later eviction removes its files.
task<> provider::remove_image(std::string id) {
  remove_record(folder_of_image(id));
  if (!use_locks().is_held(registry::use_lock(id))) co_await os::offload(cluster::remove_image, folder_of_image(id));
}

task<> provider::retire_template(registry::record published) { return remove_image(published.id); }

task<> provider::evict_images() {
  const auto& settings = *context_.settings;
  std::vector<registry::record> cache;
  std::set<std::string> staying;
  for (auto& each : published_images(settings)) {
    each.in_use = use_locks().is_held(registry::use_lock(each.id));
    if (each.expires_at <= now() && !each.in_use) continue;
    staying.insert(each.id);
    if (each.template_name.starts_with(initial_prefix)) continue;
    cache.push_back(each);
    registry::record slot{.kind = registry::kind::slot, .source_id = each.id, .details = each.details};
    slot.id = "slot of " + each.id;
    cache.insert(cache.end(), cluster::count_free_slots(folder_of_image(each.id)), slot);
  }
  const auto plan = choose_evictions(cache, rules().max_cache_megabytes - other.cache_megabytes());
  for (const auto& id : plan.evicted) staying.erase(id);

  const auto folders = os::entries_of(images_folder(settings));
  for (const auto& folder : folders) {
    const std::string id = folder.filename();
    const auto slot_id = "slot of " + id;
    if (const auto extra = std::ranges::count(plan.evicted, slot_id); extra > 0 && staying.contains(id)) {
      co_await os::offload(cluster::trim_free_slots, folder,
                           static_cast<std::size_t>(std::ranges::count(cache, slot_id, &registry::record::id) - extra));
    }
    if (staying.contains(id) || id.size() != 36 || use_locks().is_held(registry::use_lock(id))) continue;
    if (is_of_later_release(folder)) continue;
    // One that was published since we looked stays too.
    const auto record = read_record(folder);
    const bool is_new = record && record->state == registry::state::published && record->created_at + 1h > now() &&
                        std::ranges::count(plan.evicted, id) == 0;
    if (!is_new) co_await remove_image(id);
  }
}

std::size_t provider::max_free_slots(const std::string& image_id) const {
  constexpr std::size_t enough = 16;
  const auto folder = folder_of_image(image_id);
  const auto image = read_record(folder);
  if (!image || image->state != registry::state::published) return 0;
  const auto room = rules().max_cache_megabytes - other.cache_megabytes() - cache_megabytes(*context_.settings);
  return room < megabytes_of(*image) ? 0 : enough;
}

// The turn to build one.

fs::path provider::lock_file_of(const template_name& name) const {
  return major_folder(*context_.settings, major()) /
         (sha256_hex(fmt::format("{} {}", to_string(name.kind), name.name)) + ".lock");
}

task<lock_state> provider::try_lock_template(template_name wanted) {
  const auto path = lock_file_of(wanted);
  cluster::make_in_home(*context_.settings, path.parent_path());
  co_return template_locks_.try_emplace(path, path).first->second.try_lock();
}

task<> provider::show_sign_of_life() {
  for (const auto& [path, lock] : template_locks_) lock.show_sign_of_life();
  co_return;
}

task<> provider::unlock_template(template_name wanted) {
  if (!template_locks_.empty()) template_locks_.erase(lock_file_of(wanted));
  co_return;
}

bool may_hold_anything(const config& settings, const profile& rules) {
  return fs::exists(major_folder(settings, rules.postgres_version.value()));
}

double cache_megabytes(const config& settings) {
  double bytes = 0;
  for (const auto& each : read_records(images_folder(settings))) {
    if (each.template_name.starts_with(initial_prefix)) continue;
    bytes += static_cast<double>(each.details.size_bytes) *
             static_cast<double>(1 + cluster::count_free_slots(images_folder(settings) / each.id));
  }
  return bytes / 1e6;
}

}  // namespace pgsandbox::private_server
