#pragma once

#include <filesystem>
#include <string>

namespace pgsandbox::cli {

/// Both members throw `std::system_error`.
class result_file {
 public:
  /// Makes missing folders, and proves that the file can be written, before anything else is done.
  explicit result_file(const std::filesystem::path& path);

  void write(const std::string& content) const;

 private:
  void write_draft(const std::string& content) const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
};

}  // namespace pgsandbox::cli
