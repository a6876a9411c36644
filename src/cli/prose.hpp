#pragma once

#include <pgsandbox/reports.hpp>
#include <pgsandbox/results.hpp>
#include <string>

#include "cli/arguments.hpp"

// Results as people read them.
namespace pgsandbox::cli {

std::string explain(const error& cause);

/// What went wrong or was kept; empty for a run that simply passed, or whose command spoke for itself.
std::string closing_words(const session_result& result, const request& asked);
std::string closing_words(const partitions_result& result, const request& asked);

std::string prose(const created_sandbox& sandbox, const std::string& summary);
std::string prose(const sandbox_list& list, const std::string& summary);
std::string prose(const sweep_report& report, const std::string& summary);
std::string prose(const profile_list& list, const std::string& summary);
std::string prose(const extension_list& list, const std::string& summary);
std::string prose(const diagnosis& found, const std::string& summary);
std::string prose(const cluster_list& list, const std::string& summary);
std::string prose(const template_list& list, const std::string& summary);

// These two are alone on their line, for use in $(...).
inline std::string prose(const connection_info& info, const std::string& /*summary*/) {
  return info.connection_string_redacted + "\n";
}
inline std::string prose(const digest_report& report, const std::string& /*summary*/) { return report.digest + "\n"; }

template <class Report>
std::string prose(const Report& /*report*/, const std::string& summary) {
  return summary + "\n";
}

}  // namespace pgsandbox::cli
