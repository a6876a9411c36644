#include "sandbox/private/records.hpp"

#include <fcntl.h>

#include "base/crypto.hpp"
#include "base/json.hpp"
#include "cluster/home.hpp"
#include "os/files.hpp"

namespace pgsandbox::private_server {
namespace {

constexpr int format_version = 1;
constexpr const char* record_name = "record.json";

}  // namespace

BOOST_DESCRIBE_STRUCT(stored_record, (), (major, port, image_id, kept_leases, checksum, boot_id, shared_folder))

timestamp now() { return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()); }

std::optional<stored_record> read_record(const fs::path& folder) {
  boost::system::error_code damaged;
  const auto document = json::parse(os::read_file(folder / record_name).value_or(""), damaged);
  try {
    if (document.at("version").as_int64() > format_version) {
      throw failure{errc::lifecycle_failed, folder.string() + " was made by a newer pgsandbox", "upgrade pgsandbox"};
    }
    const auto text = [&](const char* key) { return json::value_to<std::string>(document.at(key)); };
    const auto time = [&](const char* key) { return timestamp{std::chrono::seconds{document.at(key).as_int64()}}; };
    auto value = from_value<stored_record>(document);
    value.id = folder.filename();
    boost::describe::enum_from_string(text("kind").c_str(), value.kind);
    boost::describe::enum_from_string(text("state").c_str(), value.state);
    value.database = text("database");
    value.role = text("role");
    value.salt = text("salt");
    value.template_name = text("templateName");
    value.recipe = text("recipe");
    value.owner = text("owner");
    value.may_create_databases = document.at("mayCreateDatabases").as_bool();
    value.details = from_value<registry::details>(document.at("details"));
    value.ttl = seconds{document.at("ttlSeconds").to_number<double>()};
    value.created_at = time("createdAt");
    value.expires_at = time("expiresAt");
    value.expired = value.expires_at <= now();
    return value;
  } catch (const failure&) {
    throw;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

bool is_of_later_release(const fs::path& folder) {
  try {
    read_record(folder);
    return false;
  } catch (const failure&) {
    return true;
  }
}

bool write_record(const fs::path& folder, const stored_record& value) {
  auto document = to_value(value).as_object();
  const json::object more{{"version", format_version},
                          {"kind", to_value(value.kind)},
                          {"state", to_value(value.state)},
                          {"database", value.database},
                          {"role", value.role},
                          {"salt", value.salt},
                          {"templateName", value.template_name},
                          {"recipe", value.recipe},
                          {"owner", to_value(value.owner)},
                          {"mayCreateDatabases", value.may_create_databases},
                          {"details", to_value(value.details)},
                          {"ttlSeconds", to_value(value.ttl.value_or(seconds{}).count())},
                          {"createdAt", value.created_at.time_since_epoch().count()},
                          {"expiresAt", value.expires_at.time_since_epoch().count()}};
  document.insert(more.begin(), more.end());
  // Several runs may renew one at once.
  const auto draft = folder / (random_uuid() + ".new");
  try {
    if (const int problem = os::write_all(os::descriptor::open(draft, O_WRONLY | O_CREAT | O_EXCL).get(),
                                          json::serialize(document) + "\n")) {
      throw std::system_error{problem, std::generic_category(), "could not write " + draft.string()};
    }
    fs::rename(draft, folder / record_name);
  } catch (const std::system_error& problem) {
    if (problem.code() == std::errc::no_such_file_or_directory) return false;
    throw;
  }
  return true;
}

void remove_record(const fs::path& folder) { fs::remove(folder / record_name); }

std::vector<stored_record> read_records(const fs::path& parent, const std::optional<std::string>& only_id) {
  std::vector<stored_record> records;
  for (const auto& folder : only_id ? std::vector{parent / *only_id} : os::entries_of(parent)) {
    try {
      if (auto value = read_record(folder)) records.push_back(std::move(*value));
    } catch (const failure&) {  // NOLINT(*-empty-catch): a later release's are not ours to touch.
    }
  }
  return records;
}

os::byte_locks open_use_locks(const config& settings) {
  return os::byte_locks{cluster::make_in_home(settings, "private") / "use.lock"};
}

}  // namespace pgsandbox::private_server
