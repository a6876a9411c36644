#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

namespace pgsandbox::cli {

/// Aligned columns under a heading. With no rows it is empty.
class table {
 public:
  explicit table(std::vector<std::string> headings) : widths_(headings.size()) { add(std::move(headings)); }

  void add(std::vector<std::string> cells) {
    for (std::size_t column = 0; auto& cell : cells) {
      // Owners and labels are anyone's text, and must not steer the terminal.
      std::ranges::replace_if(cell, [](char byte) { return byte >= 0 && byte < ' '; }, ' ');
      widths_.at(column) = std::max(widths_.at(column), cell.size());
      ++column;
    }
    rows_.push_back(std::move(cells));
  }

  std::string text() const {
    std::string lines;
    if (rows_.size() == 1) return lines;
    for (const auto& row : rows_) {
      for (std::size_t column = 0; column + 1 < row.size(); ++column)
        lines += fmt::format("{:<{}}  ", row[column], widths_[column]);
      lines += row.back() + "\n";
    }
    return lines;
  }

 private:
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace pgsandbox::cli
