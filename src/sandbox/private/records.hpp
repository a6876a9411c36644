#pragma once

#include <pgsandbox/config.hpp>

#include "os/file_lock.hpp"
#include "registry/record.hpp"

// Sandboxes as whole servers, which need no shared cluster. Below `private/` in the home, each sandbox and each image
// is a folder named for its id. The folder registers it, and a record is written there once it is whole.
namespace pgsandbox::private_server {

struct stored_record : registry::record {
  int major = 0;
  int port = 0;
  std::string image_id;  ///< That a sandbox's slot belongs to.
  std::vector<std::string> kept_leases;

  // Of an image.
  std::string checksum;
  std::string boot_id;        ///< When it was last known to be whole.
  std::string shared_folder;  ///< PostgreSQL's, where the extensions are.
};

inline fs::path sandboxes_folder(const config& settings) { return settings.home / "private/sandboxes"; }
inline fs::path images_folder(const config& settings) { return settings.home / "private/images"; }

/// Nothing if it is missing or damaged. Throws if it is from a later release.
std::optional<stored_record> read_record(const fs::path& folder);

bool is_of_later_release(const fs::path& folder);

/// False if the folder is gone.
bool write_record(const fs::path& folder, const stored_record& value);

/// From here on it is only something to sweep.
void remove_record(const fs::path& folder);

/// Records that cannot be read are left out.
std::vector<stored_record> read_records(const fs::path& parent, const std::optional<std::string>& only_id = {});

/// A byte for each sandbox and image, which its users hold.
os::byte_locks open_use_locks(const config& settings);

timestamp now();

}  // namespace pgsandbox::private_server
