#pragma once

#include <pgsandbox/reports.hpp>
#include <pgsandbox/results.hpp>
#include <string>

namespace pgsandbox {

/// The version 1 documents, on one line.
std::string to_json(const session_result& result);
std::string to_json(const partitions_result& result);

enum class credentials { hide, include };

/// The envelope, for any reply that a client gives.
template <class T>
std::string to_json(const reply<T>& answer, credentials secrets = credentials::hide);

}  // namespace pgsandbox
