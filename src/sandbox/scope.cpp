#include "sandbox/scope.hpp"

#include <fmt/ranges.h>
#include <boost/algorithm/string/erase.hpp>
#include <ranges>

#include "base/text.hpp"
#include "config/private_options.hpp"
#include "config/profile_rules.hpp"
#include "os/task_group.hpp"
#include "sandbox/providers.hpp"

namespace pgsandbox {
namespace {

task<> in_scope(sandbox& held, task<> body) {
  return os::finally(os::beside(std::move(body), held.keep_alive()), held.abandon());
}

task<std::unique_ptr<provider>> check_and_connect(context& context, const session_options& options) {
  const auto extensions = checked_extensions(options.extensions);
  auto rules = co_await resolve_profile(context, options);
  // A superuser could create any of them.
  const bool is_superuser = wants_private_server(options, rules) && checked_private_options(options).superuser;
  if (!is_superuser) check_extensions_allowed(rules, extensions);
  checked_ttl(rules, options.ttl);
  check_connection_mode(options, rules, context.settings->environment);
  co_return co_await connect_for(context, std::move(rules), options);
}

struct located_sandbox {
  std::shared_ptr<provider> source;
  registry::record record;
  std::string lease;  ///< The database of the kept lease that was named.
};

bool is_named_by(const sandbox_selector& selector, const registry::record& each) {
  const auto word = trimmed(selector.sandbox);
  const auto name = word.empty() ? trimmed(selector.database_name) : word;
  if (!name.empty() && (each.database == name || each.database == folded(name))) return true;
  if (each.kind != registry::kind::sandbox) return false;
  constexpr std::size_t least_digits = 8;
  const auto digits = boost::erase_all_copy(folded(word), "-");
  return each.id == folded(selector.database_id) ||
         (digits.size() >= least_digits && boost::erase_all_copy(each.id, "-").starts_with(digits));
}

task<> search(const search_place& place, const sandbox_selector& selector,
              std::map<std::string, located_sandbox>& found) {
  const std::shared_ptr source = co_await place.connect();
  // Deleting many sandboxes comes here for each, by its id.
  const auto id = folded(selector.database_id);
  const auto only_id = is_word(id, "-") ? std::optional{id} : std::nullopt;
  const auto all = co_await source->list_sandboxes(only_id);
  for (const auto& each : all) {
    if (!is_named_by(selector, each)) continue;
    const auto sandbox = std::ranges::find(all, each.sandbox_id.value_or(each.id), &registry::record::id);
    if (sandbox == all.end()) continue;
    // Two profiles can share a server; the one that made the sandbox has the right rules for it.
    if (!found.contains(sandbox->id) || sandbox->details.profile == place.profile) {
      found[sandbox->id] = {source, *sandbox, each.sandbox_id ? each.database : ""};
    }
  }
}

task<located_sandbox> locate(context& context, const sandbox_selector& selector) {
  const auto typed = trimmed(selector.sandbox + selector.database_id + selector.database_name);
  std::map<std::string, located_sandbox> found;
  std::optional<error> unsearched;
  const auto places = co_await places_to_search(context, selector);
  for (const auto& place : places) {
    // Only private sandboxes can share a name, so no other server is woken once its maker has shown one.
    const bool is_settled =
        !found.empty() && (found.begin()->second.record.details.profile == found.begin()->second.source->rules().name);
    if (is_settled && !place.is_private) continue;
    try {
      co_await search(place, selector, found);
    } catch (const failure& problem) {
      unsearched = problem.cause();
    }
  }
  if (found.size() == 1) co_return found.begin()->second;
  if (found.size() > 1) {
    throw failure{
        errc::ambiguous_sandbox,
        fmt::format("\"{}\" names {} sandboxes: {}", typed, found.size(), fmt::join(std::views::keys(found), ", ")),
        "give one of those ids with --database-id"};
  }
  if (unsearched) throw failure{*unsearched};
  throw failure{errc::database_not_found, fmt::format("no sandbox is registered as \"{}\"", typed),
                "`pgsandbox list-databases` shows those there are"};
}

}  // namespace

task<> with_new_sandbox(context& context, session_options options, sandbox_user body) {
  const auto source = co_await context.limit(check_and_connect(context, options));
  const auto held = source->new_sandbox(options);
  co_await context.limit(held->check_options());
  co_await in_scope(*held, body(*held));
}

task<> with_existing_sandbox(context& context, sandbox_selector selector, sandbox_user body, selected what) {
  const auto found = co_await context.limit(locate(context, selector));
  const auto held = found.source->new_sandbox(own_sandbox_options(selector, ""));
  if (!found.lease.empty() && what != selected::sandbox_or_lease) {
    throw failure{errc::database_not_found,
                  fmt::format("{} is a lease of sandbox {}", found.lease, found.record.database),
                  "this command takes only the sandbox, which is another database; deleting that deletes its leases"};
  }
  held->open_lease_instead(found.lease);
  co_await context.limit(held->attach(found.record));
  if (what != selected::to_remove) co_await context.limit(held->wake());
  co_await in_scope(*held, body(*held));
}

session_options own_sandbox_options(const server_options& server, std::string name_hint) {
  session_options options;
  static_cast<server_options&>(options) = server;
  options.owner = "pgsandbox " + name_hint;
  options.name_hint = std::move(name_hint);
  return options;
}

}  // namespace pgsandbox
