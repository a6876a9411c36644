#pragma once

#include "admin/databases.hpp"

// A database on a server of ours can be a link, `base/<oid>`, to a working copy of an image (cluster/image.hpp). Making
// and dropping it then touch no file, since the server skips a folder that is missing or a link. Each image has a
// *hollow* database, with no files, from which CREATE DATABASE takes what the shared catalogs must say of a copy.
namespace pgsandbox {

/// Only with majors whose treatment of such links is tested.
inline bool can_rewind(const server& target) { return target.is_ours() && target.major <= 18; }

/// A database that is, or may be, such a link.
struct linked_database {
  std::string name;
  std::string image;  ///< Empty for a plain database.
  std::string copy;   ///< The id of its working copy.
};

std::string hollow_of(const std::string& image);
std::string blank_of(const std::string& image);

/// Makes an image of a database that nobody is connected to, from the server's own copy of it. Only that
/// copying writes out the pages of unlogged tables.
task<> copy_to_image(admin_session& admin, std::string database, std::string image);

/// No database may be linked to it, unless that is never to be rewound. It need not exist.
task<> drop_image(admin_session& admin, std::string image);

/// Nobody can connect to it yet.
task<> create_linked(admin_session& admin, linked_database wanted, std::string owner);

/// The same, in the place of a plain database of that name, from which it first makes the image.
task<> replace_with_linked(admin_session& admin, linked_database wanted, std::string owner);

/// Even with no files, CREATE DATABASE takes two checkpoints and copies a row for each object of the schema. So an
/// image may have one *blank*: a copy of its hollow database, made while nobody waits. It goes with the image.
task<> make_blank(admin_session& admin, std::string image);

/// As `create_linked`, but it renames the blank if it can.
task<> create_linked_from_blank(admin_session& admin, linked_database wanted, std::string owner);

/// Drops it under whatever name it has by now. Its rows are still in its working copy.
task<removal> drop_linked(admin_session& admin, linked_database linked);

/// Once it is dropped, rewinds its working copy for the next. Both finish whatever a kill left half done.
task<> recycle_copy(const server& target, const linked_database& dropped);

std::size_t count_free_copies(const server& target, const std::string& image);

}  // namespace pgsandbox
