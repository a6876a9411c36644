#include "sandbox/private/sandbox.hpp"

#include "admin/roles.hpp"
#include "base/crypto.hpp"
#include "base/errors.hpp"
#include "cluster/image.hpp"
#include "os/offload.hpp"
#include "registry/locks.hpp"
#include "sandbox/private/base_images.hpp"
#include "sandbox/private/inspection.hpp"
#include "sandbox/private/log.hpp"
#include "sandbox/private/sweep.hpp"

namespace pgsandbox::private_server {
namespace {

timestamp one_ttl_ahead(const registry::record& object) {
  return std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now() + object.ttl.value_or(seconds{}));
}

std::vector<std::string> logins_of(const registry::record& object) {
  std::vector<std::string> roles{object.role};
  if (!object.details.command_role.empty()) roles.push_back(object.details.command_role);
  return roles;
}

}  // namespace

string_map sandbox::fingerprint() const {
  auto all = extension_versions();
  all.insert(provider_.fingerprint().begin(), provider_.fingerprint().end());
  return all;
}

connection_details sandbox::connection() {
  auto details = pgsandbox::sandbox::connection();
  if (!record_->details.command_role.empty())
    details.superuser = std::exchange(details.user, record_->details.command_role);
  return details;
}

// Making one.

task<> sandbox::start(const registry::record& object, bool stops_with_us) {
  admin_.hang_up();
  server_.client_programs = provider_.client_programs();
  cluster::launch_options launch{.settings = object.details.server_settings, .stops_with_us = stops_with_us};
  if (!options().server_log.empty()) launch.settings.emplace("log_min_messages", "warning");
  launch.environment = {{"PGUSER", object.role},
                        {"PGPASSWORD", derive_password(server_.password_key, object.salt).reveal()}};
  co_await start_server(provider_, server_, std::move(launch));
}

task<> sandbox::claim_and_start(const registry::record& image) {
  try {
    co_await os::uncancellable(
        os::offload(cluster::claim_slot, provider_.folder_of_image(image.id), slot_of(server_.folder())));
  } catch (const std::system_error& problem) {
    if (problem.code() != std::errc::no_such_file_or_directory) throw;
    remove_record(provider_.folder_of_image(image.id));
    throw stale_template{"some of its files are gone"};
  }
  image_id_ = image.id;
  co_await start(*record_, options().cleanup == cleanup_policy::always);
  co_await admin_.connect();
  // That emptied the image's unlogged tables.
  if (server_.has_just_recovered())
    throw failure{errc::postgres_connection_failed, "the private server crashed as it started", "try again"};
}

task<> sandbox::provision(const blueprint& plan) {
  auto& object = *record_;
  const auto& wanted = provider_.options();
  server_.password_key = co_await cluster::home_secret(*context().settings);
  auto image = plan.source;
  if (!image) {
    image = co_await provider_.empty_image(extension_versions(), plan.extensions);
  } else if (!plan.source_is_held && !read_record(provider_.folder_of_image(image->id))) {
    throw stale_template{"the template is gone"};
  }

  object.role = image->role;
  if (image->details.keeps_name) object.database = image->database;
  object.details.private_server = true;
  object.details.superuser = wanted.superuser;
  object.details.locale = wanted.locale;
  object.details.server_settings = wanted.server_settings;
  object.details.keeps_name = image->details.keeps_name;
  object.details.password_roles = image->details.password_roles;
  image_id_.clear();
  begin_folder(context(), provider_, server_, object.id);
  std::optional<std::string> verifier;
  co_await os::both(claim_and_start(*image), os::store_in(verifier, verifier_for(server_, object.salt)));
  generation_ = server_.generation;
  if (object.database != image->database) {
    co_await admin_.query(
        pg::sql("ALTER DATABASE {} RENAME TO {}", pg::name(image->database), pg::name(object.database)));
  }
  co_await set_logins(object, *verifier);
  if (plan.source) co_await install_everywhere(admin_, object, plan.extensions);

  object.state = options().cleanup == cleanup_policy::always ? registry::state::temporary : registry::state::lasting;
  object.created_at = now();
  object.expires_at = one_ttl_ahead(object);
  write_record(server_.folder(), {object, provider_.major(), server_.port, image_id_});
}

task<> sandbox::set_logins(const registry::record& object, std::string verifier) {
  pg::fragment statements;
  for (const auto& role : logins_of(object))
    statements += pg::sql("ALTER ROLE {} LOGIN; {}", pg::name(role), set_password(server_, role, verifier));
  for (const auto& role : object.details.password_roles) statements += set_password(server_, role, verifier);
  co_await admin_.query(std::move(statements));
}

task<> sandbox::apply_setup() {
  co_await admin_.connect();  // A crash during set-up is noticed before the restart hides it.
  const bool stops_with_us = server_.stops_with_us();
  co_await server_.stop(shutdown::clean);
  try {
    co_await start(*record_, stops_with_us);
  } catch (const failure& problem) {
    throw failure{errc::setup_failed, fmt::format("after set-up, {}", problem.what()),
                  "look at what it changed with ALTER SYSTEM"};
  }
  co_await record_port();
}

task<> sandbox::switch_to_command_role() {
  const auto& role = provider_.options().command_role;
  if (role.empty()) co_return;
  const auto found = co_await admin_.query(pg::sql("SELECT FROM pg_roles WHERE rolname = {}", role));
  if (found.empty()) {
    throw failure{errc::setup_failed, fmt::format("set-up did not make the role \"{}\"", role),
                  "create it in --setup, or correct --command-role; letter case counts"};
  }
  record_->details.command_role = role;
  const auto verifier = co_await verifier_for(server_, record_->salt);
  co_await set_logins(*record_, verifier);
  const auto note_role = [&](stored_record& stored) { stored.details.command_role = role; };
  co_await change_record(note_role);
}

// One that exists.

task<> sandbox::attach(registry::record existing) {
  record_ = std::move(existing);
  server_.password_key = co_await cluster::home_secret(*context().settings);
  server_.client_programs = provider_.client_programs();
  server_.place_in(sandboxes_folder(*context().settings) / record_->id, 0);
  image_id_ = read_record(server_.folder()).value_or(stored_record()).image_id;
}

task<> sandbox::wake() {
  co_await hold(*record_);
  const auto lock = co_await lock_for_work(server_.folder());
  const auto stored = read_record(server_.folder());
  if (!stored) throw failure{errc::database_not_found, fmt::format("{} has just been removed", record_->database), ""};
  server_.place_in(server_.folder(), stored->port);
  if (!server_.is_running()) {
    co_await start(*record_, false);
    co_await record_port();
  }
  co_await admin_.connect();
  generation_ = server_.generation;
}

task<> sandbox::restore_login() {
  if (record_->in_use) co_return;  // A live run's login is left alone.
  const auto verifier = co_await verifier_for(server_, record_->salt);
  co_await set_logins(*record_, verifier);
}

task<> sandbox::set_expiry_of_logins(const registry::record& object, std::string until) {
  pg::fragment statements = pg::raw("SELECT pg_advisory_xact_lock(0);");
  for (const auto& role : logins_of(object))
    statements += pg::sql("ALTER ROLE {} VALID UNTIL {};", pg::name(role), until);
  co_await admin_.query(std::move(statements));
}

task<> sandbox::begin_use() {
  co_await pgsandbox::sandbox::begin_use();
  co_await set_expiry_of_logins(*record_, "infinity");
}

// Its record, and its locks.

task<> sandbox::change_record(std::function<void(stored_record&)> change) {
  const auto lock = co_await lock_record(server_.folder());
  auto stored = read_record(server_.folder());
  if (!stored) co_return;
  change(*stored);
  write_record(server_.folder(), *stored);
}

task<> sandbox::record_port() {
  return change_record([this](stored_record& stored) { stored.port = server_.port; });
}

task<> sandbox::hold(const registry::record& object) {
  const auto key = registry::use_lock(object.id);
  if (!provider_.use_locks().holds(key)) provider_.use_locks().hold(key);
  co_return;
}

task<> sandbox::let_go(const registry::record& object) {
  provider_.use_locks().release(registry::use_lock(object.id));
  co_return;
}

task<std::optional<timestamp>> sandbox::renew(registry::record object) {
  std::optional<timestamp> expiry;
  if (object.kind != registry::kind::sandbox || object.state == registry::state::creating) co_return expiry;
  const auto extend = [&](stored_record& stored) {
    expiry = stored.expires_at = std::max(stored.expires_at, one_ttl_ahead(stored));
  };
  co_await change_record(extend);
  co_return expiry;
}

// Templates.

task<std::string> sandbox::inspect_for_copying() { return inspect_server(admin_, *record_, generation_); }

task<registry::record> sandbox::make_template(registry::record built) {
  admin_.hang_up();
  remove_record(server_.folder());
  stored_record facts{built};
  facts.kind = registry::kind::cached;
  facts.id = random_uuid();
  const auto image = co_await capture_image(provider_, server_, std::move(facts));
  co_await export_log(built);
  co_await remove_sandbox(context(), server_, "", 0);
  co_return image;
}

task<registry::record> sandbox::publish(registry::record sealed) {
  auto image = read_record(provider_.folder_of_image(sealed.id)).value();
  static_cast<registry::record&>(image) = std::move(sealed);
  co_return co_await provider_.publish_image(std::move(image));
}

// Releasing it.

task<> sandbox::export_log(const registry::record& object) {
  if (options().server_log.empty()) co_return;
  const connection_details secrets{
      object.id,      server_.host, server_.port, object.role, derive_password(server_.password_key, object.salt),
      object.database};
  const auto thrown = co_await os::attempt(
      os::offload(private_server::export_log, server_.folder() / "server.log", options().server_log, secrets));
  if (thrown) context().warn(to_error(thrown).message);
}

task<removal> sandbox::destroy(registry::record object) {
  if (object.kind != registry::kind::sandbox) {
    co_await let_go(object);
    co_await provider_.retire_template(std::move(object));
    co_return removal::dropped;
  }
  if (server_.folder().filename() != object.id) co_return removal::already_absent;  // It never got a folder.
  admin_.hang_up();
  const auto lock = co_await lock_for_work(server_.folder());
  co_await server_.stop(shutdown::immediate);
  if (!lock) co_return removal::already_absent;
  co_await export_log(object);
  co_await remove_sandbox(context(), server_, image_id_, image_id_.empty() ? 0 : provider_.max_free_slots(image_id_));
  co_await let_go(object);
  co_return removal::dropped;
}

task<std::optional<timestamp>> sandbox::leave(registry::record object) {
  const auto expiry = co_await renew(object);
  if (!expiry) co_return expiry;
  if (server_.stops_with_us()) {
    co_await server_.stop(shutdown::clean);
    co_await start(object, false);
  }
  const auto make_lasting = [this](stored_record& stored) {
    stored.state = registry::state::lasting;
    stored.port = server_.port;
  };
  co_await change_record(make_lasting);
  co_await export_log(object);
  if (!server_.is_running()) co_return expiry;
  while (!unkept_leases_.empty()) co_await remove_lease(admin_, unkept_leases_.begin()->second);
  co_await let_go(object);
  // Another run that is using it keeps its login.
  if (!provider_.use_locks().is_held(registry::use_lock(object.id)))
    co_await set_expiry_of_logins(object, to_string(*expiry));
  co_return expiry;
}

// Leases go with the server, so only kept ones are recorded.

task<> sandbox::add_lease(admin_session& /*admin*/, registry::record lease, task<> creation) {
  unkept_leases_[lease.id] = lease;
  co_await std::move(creation);
}

task<> sandbox::remove_lease(admin_session& admin, registry::record lease) {
  co_await empty_database(admin, lease.database);
  co_await drop_linked(admin, database_of(lease));
  co_await recycle_copy(server_, database_of(lease));
  if (owns_image(lease)) co_await drop_image(admin, lease.image);
  unkept_leases_.erase(lease.id);
}

task<> sandbox::keep_lease(registry::record lease) {
  const auto note_lease = [&](stored_record& stored) { stored.kept_leases.push_back(lease.database); };
  co_await change_record(note_lease);
  unkept_leases_.erase(lease.id);
}

task<> sandbox::maintain(os::event& /*released*/) { return sweep_beside_run(context()); }

}  // namespace pgsandbox::private_server
