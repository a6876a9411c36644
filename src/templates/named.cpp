#include "templates/named.hpp"

#include "base/crypto.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "os/offload.hpp"
#include "sandbox/lock_file.hpp"
#include "templates/dumps.hpp"
#include "templates/key.hpp"
#include "templates/lock.hpp"

namespace pgsandbox {
namespace {

using registry::record;

fs::path profile_folder(const config& settings, const profile& rules) {
  const auto name = folded(rules.name);
  return settings.home / "templates" / (is_word(name, "_-") ? name : sha256_hex(name));
}

/// Where the template that a sandbox's options name is kept.
struct named_place {
  explicit named_place(const sandbox& sandbox)
      : name{registry::kind::named, checked_template_name(sandbox.options().template_name)},
        folder(profile_folder(*sandbox.context().settings, sandbox.provider().rules()) / name.name) {}

  template_name name;
  fs::path folder;
};

/// On a shared server, another home may have replaced the template since we saved ours.
bool is_current(const std::optional<record>& published, const std::optional<manifest>& saved) {
  if (!published || !saved) return published.has_value();
  return saved->identity == published->details.identity ? published->details.inspected
                                                        : saved->saved_at < published->details.saved_at;
}

registry::details described_by(registry::details facts, const manifest& saved) {
  facts.identity = saved.identity;
  facts.extensions = saved.extensions;
  facts.traits = saved.traits;
  facts.saved_at = saved.saved_at;
  return facts;
}

task<> seal_restored(sandbox& sandbox) {
  co_await sandbox.context().limit(sandbox.inspect_for_copying());
  co_await sandbox.seal();
}

/// With `may_restore` it always finds one, or throws.
task<> look_up(sandbox& sandbox, const named_place& where, bool may_restore, std::optional<record>& found) {
  auto& context = sandbox.context();
  found = co_await context.limit(sandbox.provider().find_template(where.name));
  std::optional<manifest> saved;
  try {
    saved = read_manifest(where.folder);
  } catch (const failure& problem) {
    if (!found) throw;
    context.warn(problem.what());
  }
  if (!found && !saved) {
    throw failure{errc::template_not_found,
                  fmt::format(R"(profile "{}" has no template "{}")", sandbox.provider().rules().name, where.name.name),
                  "`pgsandbox list-templates` shows the named ones; a cached one is reached only through its set-up"};
  }
  if (is_current(found, saved)) co_return;
  found.reset();
  if (!may_restore) co_return;
  const auto shown = context.doing("restoring template " + where.name.name);
  context.inform(fmt::format("restoring template {} from its dump", where.name.name));
  co_await restore(sandbox, where.folder, *saved);
  co_await seal_restored(sandbox);
  co_await sandbox.publish_source(where.name, described_by(sandbox.source()->details, *saved));
  found = sandbox.source();
}

task<> save(sandbox& sandbox, pgsandbox::sandbox& original, const named_place& where, bool replace) {
  auto& context = sandbox.context();
  const auto published = co_await context.limit(sandbox.provider().find_template(where.name));
  if (!replace && (published || read_manifest(where.folder))) {
    throw failure{errc::template_exists, fmt::format("there already is a template \"{}\"", where.name.name),
                  "add --replace, or choose another name"};
  }
  const auto shown = context.doing("saving template " + where.name.name);
  // The provider's copy is made from the dump, which proves that the dump can be restored.
  const os::temporary_folder draft{drafts_folder(*context.settings)};
  auto saved = co_await context.limit(dump(original, draft.path()));
  co_await restore(sandbox, draft.path(), saved);
  co_await context.limit(warn_of_differences(original, sandbox));
  co_await seal_restored(sandbox);
  const auto facts = described_by(sandbox.source()->details, saved);
  if (saved.digest != facts.digest) {
    context.warn(
        "the template's schema digest differs from the sandbox's; the schema changed meanwhile, or holds the role's "
        "name as text");
  }
  saved.digest = facts.digest;
  saved.size_bytes = facts.size_bytes;
  co_await os::offload(commit_manifest, draft.path(), where.folder, saved);
  co_await sandbox.publish_source(where.name, facts);
}

}  // namespace

task<record> find_named(sandbox& sandbox) {
  const named_place where{sandbox};
  std::optional<record> found;
  co_await look_up(sandbox, where, false, found);
  const auto second_try = [&](template_turn) { return look_up(sandbox, where, true, found); };
  if (!found) co_await with_dump_and_template_locks(sandbox, where.folder, where.name, second_try);
  co_return found.value();
}

task<> create_from_named(sandbox& sandbox, bool may_be_sealed) {
  const named_place where{sandbox};
  for (int tries = 1;; ++tries) {
    blueprint plan{std::nullopt, sandbox.extensions(), may_be_sealed};
    plan.source = co_await find_named(sandbox);
    try {
      co_return co_await sandbox.create(plan);
    } catch (const stale_template& problem) {
      if (tries == 3) {
        throw failure{errc::lifecycle_failed,
                      fmt::format("template \"{}\" cannot be used: {}", where.name.name, problem.what()),
                      "make it again with `pgsandbox create-template-from-sandbox` and --replace"};
      }
    }
    // Without a dump of it, the damaged database is all that is left of the user's data.
    const auto saved = read_manifest(where.folder);
    if (saved && (plan.source->details.identity.empty() || saved->identity == plan.source->details.identity)) {
      co_await sandbox.release_source();
      co_await sandbox.context().limit(sandbox.provider().retire_template(*plan.source));
    }
  }
}

task<record> save_named(sandbox& sandbox, pgsandbox::sandbox& original, bool replace) {
  const named_place where{sandbox};
  const auto in_turn = [&](template_turn turn) {
    if (turn != template_turn::holder_stalled) return save(sandbox, original, where, replace);
    throw failure{errc::provision_timeout, "another run was changing this template, and has stopped responding",
                  "resume or end that run, and try again"};
  };
  co_await with_dump_and_template_locks(sandbox, where.folder, where.name, in_turn);
  co_return sandbox.source().value();
}

task<bool> delete_named(context& context, provider& provider, std::string name) {
  // A run that is restoring it would publish it again.
  const template_name named{registry::kind::named, name};
  const auto folder = profile_folder(*context.settings, provider.rules()) / name;
  // A configured profile has one provider, and may have no home.
  std::optional<lock_file> dump_lock;
  if (provider.rules().managed()) dump_lock.emplace(lock_path_of_dump(*context.settings, folder));
  for (;; co_await os::sleep(std::chrono::milliseconds(25))) {
    if (dump_lock && dump_lock->try_lock() == lock_state::busy) continue;
    const auto state = co_await provider.try_lock_template(named);
    if (state != lock_state::busy) break;
  }
  const bool was_saved = fs::exists(folder / "manifest.json");
  co_await os::offload(remove_saved_template, folder);
  const auto templates = co_await provider.list_templates();
  co_await provider.unlock_template(named);
  auto published = std::ranges::find(templates, name, &record::template_name);
  if (published == templates.end() && !was_saved) {
    published = std::ranges::find_if(templates, [&](const record& each) {
      return each.kind == registry::kind::cached && short_key(each.template_name) == name;
    });
  }
  if (published == templates.end()) co_return was_saved;
  for (const auto& each : templates) {
    if (each.template_name == published->template_name) co_await provider.retire_template(each);
  }
  co_return true;
}

task<std::vector<record>> all_templates(context& context, provider& provider) {
  auto templates = co_await provider.list_templates();
  for (const auto& folder : os::entries_of(profile_folder(*context.settings, provider.rules()))) {
    record only_saved;
    only_saved.kind = registry::kind::named;
    only_saved.template_name = folder.filename();
    if (std::ranges::count(templates, only_saved.template_name, &record::template_name) > 0) continue;
    try {
      const auto saved = read_manifest(folder);
      if (!saved) continue;
      only_saved.details = described_by({.digest = saved->digest, .size_bytes = saved->size_bytes}, *saved);
      templates.push_back(std::move(only_saved));
    } catch (const std::exception& problem) {
      context.warn(problem.what());
    }
  }
  co_return templates;
}

template_info describe_template(const provider& provider, const record& published) {
  const bool named = published.kind == registry::kind::named;
  template_info info{
      .template_name = published.template_name,
      .kind = std::string{to_string(published.kind)},
      .profile = provider.rules().name,
      .postgres_version = std::to_string(provider.major()),
      .schema_digest = published.details.digest,
      .size_bytes = published.details.size_bytes,
      .created_at = named ? timestamp{std::chrono::seconds{published.details.saved_at}} : published.created_at};
  info.last_used_at = std::max(info.created_at, published.last_used_at);
  if (named) return info;
  info.setup = published.details.setup;
  info.folder = published.details.folder;
  return info;
}

}  // namespace pgsandbox
