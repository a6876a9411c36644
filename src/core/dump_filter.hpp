#pragma once

#include <string>
#include <utility>

namespace pgsandbox::core {

/// Adapts pg_dump's script, line by line, to be run by another role. Rows pass through untouched.
class dump_filter {
 public:
  dump_filter(std::string old_role, std::string new_role)
      : old_role_(std::move(old_role)), new_role_(std::move(new_role)) {}

  void adapt(std::string& line);

 private:
  std::string old_role_;
  std::string new_role_;
  bool in_rows_ = false;
  bool after_data_heading_ = false;
};

}  // namespace pgsandbox::core
