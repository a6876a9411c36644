#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "os/descriptor.hpp"

// Copying and removing a database cost as much as it has files, and a test changes few of them. So a working copy is
// kept, and only what changed is restored.
//
// An *image* is a folder that no server ever opens. A *slot* is a working copy, whose files are stamped with an old
// modification time so that any write shows. Both keep their content in `files`. A slot is free exactly while it lies
// in its image's `free`, so one that a kill left half rewound is never handed out. All these functions block.
namespace pgsandbox::cluster {

inline fs::path files_of(const fs::path& image_or_slot) { return image_or_slot / "files"; }

inline constexpr std::size_t max_name_bytes = 79;

/// What cannot be in an image, such as a link, or nothing. The server may still be running.
std::optional<fs::path> find_irregular_file(const fs::path& files);

/// Moves `files`, which no process may be using, into a new image.
void make_image(const fs::path& files, const fs::path& image);

/// With its free slots, even if one is being freed. It need not exist.
void remove_image(const fs::path& image);

enum class suspect {
  every_file,
  changed_folders,  ///< Enough for a slot that nobody has used: a cleaner or an archive changes the folders.
};

/// Makes `slot` equal to the image and the server's own, whatever it held. It follows no link.
void rewind_slot(const fs::path& image, const fs::path& slot, suspect where);

/// Moves a free slot to `slot` and checks it, or else makes a new one there.
void claim_slot(const fs::path& image, const fs::path& slot);

/// Rewinds a slot that no process is using, and frees it. With `max_free` free already, or in any doubt, it is removed.
void recycle_slot(const fs::path& image, const fs::path& slot, std::size_t max_free);

std::size_t count_free_slots(const fs::path& image);

/// Removes those beyond `keep`.
void trim_free_slots(const fs::path& image, std::size_t keep);

struct image_summary {
  std::string checksum;
  std::int64_t bytes = 0;
};

image_summary summarise_image(const fs::path& image);

}  // namespace pgsandbox::cluster
