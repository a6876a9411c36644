#include "core/dump_filter.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace pgsandbox::core {

void dump_filter::adapt(std::string& line) {
  if (in_rows_) {
    in_rows_ = line != "\\.";
    return;
  }
  // The heading tells a table's rows from a COPY inside some function's body.
  if (line.starts_with("-- Data for Name: ")) after_data_heading_ = true;
  if (after_data_heading_ && line.starts_with("COPY ") && line.ends_with(" FROM stdin;")) {
    in_rows_ = true;
    after_data_heading_ = false;
  }
  // An extension brings its own comment, and only a superuser may set that of one which is not trusted.
  if (line.starts_with("COMMENT ON EXTENSION ") && line.ends_with("';")) line.clear();
  // Rows are loaded before any policy is enabled, but materialized views are refreshed after.
  if (line == "SET row_security = off;") line.clear();
  boost::replace_all(line, old_role_, new_role_);
  boost::replace_all(line, "'" + new_role_ + "'", "'" + old_role_ + "'");  // As a string, it is the user's text.
}

}  // namespace pgsandbox::core
