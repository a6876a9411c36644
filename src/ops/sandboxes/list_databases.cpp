#include <pgsandbox/text.hpp>
#include <set>

#include "ops/define.hpp"
#include "ops/sandboxes/creation.hpp"
#include "sandbox/providers.hpp"

namespace pgsandbox {
namespace {

struct list_databases_operation {
  static constexpr auto name = "list-databases";
  static constexpr auto summary = "Lists sandboxes";
  static constexpr auto effect = pgsandbox::effect::reads;

  static void fields(field_list& list, list_options& options) { ops::add_filter_fields(list, options); }

  static task<reply<sandbox_list>> run(context& context, list_options options) {
    sandbox_list list;
    std::set<std::string> seen;  // Two profiles can share a server.
    const auto add = [&](provider& source) -> task<> {
      const auto all = co_await source.list_sandboxes(std::nullopt);
      for (const auto& each : all) {
        const bool is_listed = each.kind == registry::kind::sandbox && each.state != registry::state::creating &&
                               each.owner == options.owner.value_or(each.owner) &&
                               std::ranges::includes(each.details.labels, options.labels);
        if (is_listed && seen.insert(each.id).second) list.databases.push_back(ops::describe_sandbox(source, each));
      }
    };
    co_await context.limit(for_each_provider(context, options, add));
    co_return ops::success(list, counted(list.databases.size(), "sandbox.", "sandboxes."));
  }

  static std::string text(const sandbox_list& list) {
    text_table rows{{"NAME", "PROFILE", "OWNER", "EXPIRES", "STATE", "ID"}};
    for (const auto& each : list.databases) {
      const char* idle_state = each.expired ? "expired" : "idle";
      rows.add({each.database_name, each.profile, each.owner, to_string(each.expires_at),
                each.in_use ? "in use" : idle_state, each.database_id});
    }
    return rows.text();
  }
};

}  // namespace

constinit decltype(operations::list_databases) operations::list_databases = ops::define<list_databases_operation>;

}  // namespace pgsandbox
