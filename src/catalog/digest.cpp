#include "catalog/digest.hpp"

#include "catalog/sources.hpp"

namespace pgsandbox::catalog {
namespace {

pg::fragment all_lines(const std::vector<source>& sources) {
  pg::fragment lines;
  for (const auto& each : sources) {
    if (each.line.empty()) continue;
    if (!lines.text.empty()) lines.text += "\nUNION ALL ";
    lines.text += fmt::format("SELECT row({})::text FROM {}", each.line, each.from);
  }
  return lines;
}

}  // namespace

task<std::string> schema_digest(pg::connection& database, std::string role, std::string former_role) {
  const auto reading = co_await read_schema(database, std::move(role), "", std::move(former_role));
  co_return reading.digest;
}

task<schema_reading> read_schema(pg::connection& database, std::string role, std::string text,
                                 std::string former_role) {
  const auto sources = co_await begin_reading(database);
  const auto query = pg::sql(R"(
      WITH {}, line(text) AS ({}), plain(text) AS (SELECT {} FROM line)
      SELECT encode(sha256(convert_to(string_agg(text, chr(10) ORDER BY text COLLATE "C"), 'UTF8')), 'hex'),
             bool_or(strpos(text, {}) > 0)
      FROM plain; COMMIT)",
                             user_objects(), all_lines(sources), normalised(pg::raw("text"), role, former_role), text);
  const auto rows = co_await database.query(query);
  co_return schema_reading{rows.at(0).text(0), rows.at(0).flag(1)};
}

}  // namespace pgsandbox::catalog
