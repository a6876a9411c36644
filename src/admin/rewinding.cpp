#include "admin/rewinding.hpp"

#include "base/names.hpp"
#include "cluster/image.hpp"
#include "os/offload.hpp"

namespace pgsandbox {
namespace {

constexpr std::size_t max_free_copies = 16;

fs::path image_folder(const server& target, const std::string& image) {
  return target.data_folder / "pgsandbox/images" / image;
}

fs::path copy_below_data(const std::string& copy) { return fs::path{"pgsandbox/live"} / copy; }

/// Relative, so that a home can be moved.
fs::path link_target(const std::string& copy) { return ".." / cluster::files_of(copy_below_data(copy)); }

task<fs::path> folder_of(admin_session& admin, const std::string& database) {
  const auto found = co_await admin.query(pg::sql("SELECT oid FROM pg_database WHERE datname = {}", database));
  if (found.empty()) throw failure{errc::lifecycle_failed, database + " was dropped as it was being made", "try again"};
  co_return admin.server().data_folder / "base" / found.front().text(0);
}

/// Cancelling it must not let cleanup begin while the thread is still at work.
template <class... Arguments>
task<> on_files(Arguments... arguments) {
  return os::uncancellable(os::offload(std::move(arguments)...));
}

std::optional<fs::path> find_link(const server& target, const std::string& copy) {
  for (const auto& entry : fs::directory_iterator{target.data_folder / "base"}) {
    std::error_code just_removed;
    if (entry.is_symlink(just_removed) && fs::read_symlink(entry, just_removed) == link_target(copy)) return entry;
  }
  return std::nullopt;
}

task<> create_and_link(admin_session& admin, const linked_database& wanted, task<> creation) {
  const auto& target = admin.server();
  co_await os::both(std::move(creation), on_files(cluster::claim_slot, image_folder(target, wanted.image),
                                                  target.data_folder / copy_below_data(wanted.copy)));
  const auto folder = co_await folder_of(admin, wanted.name);
  fs::remove(folder);  // An archive of the home may have given the hollow database an empty folder.
  fs::create_directory_symlink(link_target(wanted.copy), folder);
}

task<> rename_blank_or_create(admin_session& admin, const linked_database& wanted, std::string owner) {
  // Any role can lock a blank, by altering its own settings for it. Leases will need the hollow database.
  const auto refused = co_await admin.try_query(pg::sql(R"(
      SET LOCAL lock_timeout = '100 ms'; SELECT has_database_privilege({3}, 'CONNECT');
      ALTER DATABASE {0} RENAME TO {1}; ALTER DATABASE {1} OWNER TO {2})",
                                                        pg::name(blank_of(wanted.image)), pg::name(wanted.name),
                                                        pg::name(owner), hollow_of(wanted.image)));
  if (refused) co_await create_database(admin, wanted.name, std::move(owner), hollow_of(wanted.image));
}

task<> recreate_from_hollow(admin_session& admin, const linked_database& wanted, std::string owner) {
  co_await drop_database(admin, wanted.name);
  co_await create_database(admin, wanted.name, std::move(owner), hollow_of(wanted.image));
}

}  // namespace

std::string hollow_of(const std::string& image) { return internal_name("hollow", image); }

std::string blank_of(const std::string& image) { return internal_name("blank", image); }

task<> copy_to_image(admin_session& admin, std::string database, std::string image) {
  co_await create_database(admin, hollow_of(image), "", std::move(database));
  const auto files = co_await folder_of(admin, hollow_of(image));
  co_await on_files(cluster::make_image, files, image_folder(admin.server(), image));
}

task<> drop_image(admin_session& admin, std::string image) {
  // This waits for a blank that is being copied from it, and then nobody can make another.
  co_await drop_database(admin, hollow_of(image));
  co_await drop_database(admin, blank_of(image));
  co_await on_files(cluster::remove_image, image_folder(admin.server(), image));
}

task<> create_linked(admin_session& admin, linked_database wanted, std::string owner) {
  co_await create_and_link(admin, wanted,
                           create_database(admin, wanted.name, std::move(owner), hollow_of(wanted.image)));
}

task<> replace_with_linked(admin_session& admin, linked_database wanted, std::string owner) {
  co_await copy_to_image(admin, wanted.name, wanted.image);
  co_await create_and_link(admin, wanted, recreate_from_hollow(admin, wanted, std::move(owner)));
}

task<> make_blank(admin_session& admin, std::string image) {
  return create_database(admin, blank_of(image), "", hollow_of(image));
}

task<> create_linked_from_blank(admin_session& admin, linked_database wanted, std::string owner) {
  co_await create_and_link(admin, wanted, rename_blank_or_create(admin, wanted, std::move(owner)));
}

task<removal> drop_linked(admin_session& admin, linked_database linked) {
  const auto& target = admin.server();
  auto outcome = co_await drop_database(admin, linked.name);
  if (linked.image.empty()) co_return outcome;
  if (const auto link = find_link(target, linked.copy)) {
    // The checkpointer would fail for everyone if the files of a living database went away.
    const auto renamed =
        co_await admin.query(pg::sql("SELECT datname FROM pg_database WHERE oid = {}", link->filename().string()));
    if (!renamed.empty()) outcome = co_await drop_database(admin, renamed.front().text(0));
    fs::remove(*link);
  }
  co_return outcome;
}

task<> recycle_copy(const server& target, const linked_database& dropped) {
  if (dropped.image.empty()) co_return;
  co_await on_files(cluster::recycle_slot, image_folder(target, dropped.image),
                    target.data_folder / copy_below_data(dropped.copy), max_free_copies);
}

std::size_t count_free_copies(const server& target, const std::string& image) {
  return cluster::count_free_slots(image_folder(target, image));
}

}  // namespace pgsandbox
