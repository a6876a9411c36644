#include "catalog/objects.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <set>

#include "base/text.hpp"
#include "catalog/sources.hpp"

namespace pgsandbox::catalog {
namespace {

pg::fragment all_parts(const std::vector<source>& sources, purpose wanted) {
  pg::fragment parts;
  for (int rank = 0; const auto& each : sources) {
    const bool has_fact = wanted == purpose::comparison && !each.line.empty();
    if (!has_fact && each.definition.empty() && each.identity.starts_with("NULL")) continue;
    const auto fact = has_fact ? "row(" + (each.compared.empty() ? each.line : each.compared) + ")" : "NULL";
    parts.text +=
        fmt::format("{}SELECT {}, {}, {}, ({})::text, {}::text FROM {}", rank > 0 ? "\nUNION ALL " : "", rank,
                    each.object, each.identity, each.definition.empty() ? "NULL" : each.definition, fact, each.from);
    ++rank;
  }
  return parts;
}

/// Puts objects together from what each source says of them.
class assembler : public pg::listener {
 public:
  explicit assembler(std::string role) : role_(std::move(role)) {}

  void row(std::span<const pg::cell> values) override {
    const auto number = [&](std::size_t index) { return std::stoll(std::string{values[index].value()}); };
    const auto text = [&](std::size_t index) {
      std::string shown{values[index].value_or("")};
      // A superuser's name is the same in every sandbox, and is part of other names, such as postgres_fdw.
      if (role_ != "postgres") boost::replace_all(shown, role_, "<role>");
      return shown;
    };
    const auto rank = number(0);
    auto& found = drafts_[{number(1), number(2)}];
    if (values[3] && rank < found.named_by) {
      found.named_by = rank;
      found.whole.kind = text(3);
      found.whole.name = text(4);
      found.whole.table = values[5] ? std::optional{text(5)} : std::nullopt;
      found.whole.column_number = static_cast<int>(number(2));
    }
    if (!values[6].value_or("").empty()) found.statements.emplace(rank, text(6));
    if (values[7]) found.whole.facts.emplace_back(*values[7]);
  }

  std::vector<object> finish() {
    std::vector<object> all;
    for (auto& [key, each] : drafts_) {
      if (each.whole.kind.empty()) continue;  // Such as a grant on an extension's table.
      for (const auto& [rank, statement] : each.statements)
        each.whole.definition += (each.whole.definition.empty() ? "" : ";\n") + statement;
      std::ranges::sort(each.whole.facts);
      all.push_back(std::move(each.whole));
    }
    std::ranges::sort(all, {}, [](const object& each) {
      using view = std::string_view;
      return std::tuple{view{each.table ? *each.table : each.name},
                        each.table.has_value(),
                        each.column_number == 0,
                        each.column_number,
                        view{each.kind},
                        view{each.name}};
    });
    return all;
  }

 private:
  struct draft {
    object whole;
    long long named_by = std::numeric_limits<long long>::max();
    std::set<std::pair<long long, std::string>> statements;
  };

  std::string role_;
  std::map<std::pair<long long, long long>, draft> drafts_;
};

std::string comparable(std::string name) {
  std::erase(name, '"');
  return folded(name);
}

bool fits(const std::string& full_name, const std::string& glob) {
  const auto name = comparable(full_name);
  const auto fits_from = [&](const std::string& text, std::size_t start) {
    return ::fnmatch(glob.c_str(), text.c_str() + start, 0) == 0;
  };
  const auto bare = name.substr(0, name.find('('));  // A function, whatever its arguments.
  const auto after_schema = bare.find('.') + 1;
  return fits_from(name, 0) || fits_from(name, after_schema) || fits_from(bare, 0) || fits_from(bare, after_schema);
}

}  // namespace

task<std::vector<object>> read_objects(pg::connection& database, std::string role, purpose wanted) {
  const auto sources = co_await begin_reading(database);
  // OFFSET keeps the planner from copying each fact's expression into all the places where it is used.
  const auto query = pg::sql(R"(
      WITH {}, us AS MATERIALIZED (SELECT quote_ident({})::regrole::oid),
      usual_storage AS MATERIALIZED (SELECT jsonb_object_agg(oid, typstorage) FROM pg_type WHERE typstorage <> 'x'),
      part(rank, oid, number, kind, name, parent, definition, fact) AS ({} OFFSET 0)
      SELECT rank, oid, number, kind, name, parent, definition, {} FROM part; COMMIT)",
                             user_objects(), role, all_parts(sources, wanted), normalised(pg::raw("fact"), role, ""));
  assembler objects{std::move(role)};
  co_await database.stream(query.text, pg::statement_count::any, objects);
  co_return objects.finish();
}

bool matches(const schema_object& candidate, const std::string& pattern) {
  auto glob = comparable(pattern);
  boost::replace_all(glob, "\\", "\\\\");
  boost::replace_all(glob, "[", "\\[");
  std::ranges::replace(glob, '%', '*');
  return fits(candidate.name, glob) || (candidate.table && fits(*candidate.table, glob));
}

}  // namespace pgsandbox::catalog
