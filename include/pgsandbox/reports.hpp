#pragma once

#include <cstdint>
#include <optional>
#include <pgsandbox/error.hpp>
#include <pgsandbox/secret.hpp>
#include <pgsandbox/units.hpp>
#include <string>
#include <vector>

namespace pgsandbox {

/// The answer of an operation that runs no command. It can hold both a value and an error: a failed check, say.
template <class T>
struct reply {
  std::optional<T> value;
  std::optional<pgsandbox::error> error;
  std::string summary;
  std::vector<std::string> warnings;

  bool ok() const noexcept { return !error; }
};

struct sandbox_info {
  std::string database_id;
  std::string database_name;
  std::string role_name;
  std::string profile;
  std::string postgres_version;
  std::string owner;
  std::string purpose;
  string_map labels;
  std::vector<std::string> installed_extensions;
  timestamp created_at;
  timestamp expires_at;
  bool expired = false;
  bool in_use = false;
};

struct created_sandbox : sandbox_info {
  std::string connection_string_redacted;
};

struct sandbox_list {
  std::vector<sandbox_info> databases;
};

struct connection_info {
  std::string database_id;
  std::string database_name;
  std::string connection_string_redacted;
  secret connection_string;
};

struct deleted_sandbox {
  std::string database_id;
  std::string database_name;
  bool deleted = false;
};

struct sweep_failure {
  std::string database_id;
  std::string message;
};

struct sweep_report {
  std::vector<std::string> selected;
  std::vector<std::string> deleted;
  std::vector<sweep_failure> failures;
};

struct profile_info {
  std::string name;
  bool managed = false;
  bool is_default = false;
  std::optional<std::string> postgres_version;
  std::string database_prefix;
  double default_ttl_minutes = 0;
  double max_ttl_minutes = 0;
  std::vector<std::string> allowed_extensions;
  std::optional<int> max_active_databases_per_owner;
};

struct profile_list {
  std::vector<profile_info> profiles;
};

struct extension_info {
  std::string name;
  std::string version;
  bool allowed = false;
};

struct extension_list {
  std::vector<extension_info> extensions;
};

struct check {
  std::string name;
  bool ok = false;
  std::string detail;
  std::optional<std::string> hint;
};

struct diagnosis {
  std::vector<check> checks;
};

struct cluster_info {
  std::string profile;
  std::string postgres_version;
  bool running = false;
  std::optional<int> port;
  std::string folder;
};

struct cluster_list {
  std::vector<cluster_info> clusters;
};

struct digest_report {
  std::string database_id;
  std::string digest;
};

struct template_info {
  std::string template_name;  ///< A cached template's is its key.
  std::string kind;           ///< "named" or "cached".
  std::string profile;
  std::string postgres_version;
  std::string schema_digest;
  std::int64_t size_bytes = 0;
  timestamp created_at;
};

struct template_list {
  std::vector<template_info> templates;
};

struct deleted_template {
  std::string template_name;
  bool deleted = false;
};

}  // namespace pgsandbox
