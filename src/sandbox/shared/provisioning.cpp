#include "sandbox/shared/provisioning.hpp"

#include "admin/extensions.hpp"
#include "admin/handover.hpp"
#include "admin/rewinding.hpp"
#include "admin/roles.hpp"
#include "admin/traits.hpp"
#include "base/crypto.hpp"
#include "catalog/digest.hpp"
#include "catalog/stored_names.hpp"
#include "registry/locks.hpp"
#include "registry/transitions.hpp"
#include "sandbox/shared/removal.hpp"
#include "sandbox/shared/slots.hpp"

namespace pgsandbox::shared {
namespace {

using registry::record;

/// Counting and registering happen under one lock, so the quota holds however many ask at once.
struct quota {
  quota(const profile& rules, const std::string& owner) {
    if (!rules.max_active_databases_per_owner) return;
    lock = lock_until_commit(registry::topic::quota, "owner " + owner);
    has_room = pg::sql(
        "(SELECT count(*) FROM pgsandbox.objects WHERE kind = 'sandbox' AND owner = {} AND expires_at > now()) < {}",
        owner, *rules.max_active_databases_per_owner);
  }

  pg::fragment lock;
  pg::fragment has_room = pg::raw("true");
};

/// What fails for any reason but the server's own trouble is the template's fault.
task<> blaming_template(task<> step, std::string what) {
  try {
    co_await std::move(step);
  } catch (const pg::error& problem) {
    if (problem.is_connection_failure() || problem.is_shortage()) throw;
    throw stale_template{fmt::format("{}. {}", what, problem.what())};
  }
}

task<> take_over_copy(pg::connection& inside, const server& target, const record& source, const std::string& role) {
  co_await hand_over(inside, target, source.role, role);
  co_await catalog::rewrite_role_name(inside, source.details.role_columns, source.role, role);
  // A copy whose schema holds the builder's name as text is not what set-up would make, so the cache refuses it.
  // A named template is served as it was saved.
  const std::string tolerated = source.kind == registry::kind::named ? source.role : "";
  const auto digest = co_await catalog::schema_digest(inside, role, tolerated);
  if (digest != source.details.digest)
    throw stale_template{
        "its copy's schema digest is not the recorded one; does the schema hold the role's name as text?"};
}

/// Takes one sandbox from its registration until its role can log in. It has the work lock all the while.
class provisioner {
 public:
  provisioner(admin_session& admin, record wanted, const order& plan)
      : admin_(admin), plan_(plan), wanted_(std::move(wanted)), row_(wanted_) {
    row_.state = registry::state::creating;
    row_.recipe = slot_recipe(server_, plan_);
    // Until it is handed over, a copy depends on the template's role, and must go before that can.
    if (plan_.source) row_.source_id = plan_.source->id;
  }

  task<provisioned> run() {
    std::optional<std::string> verifier;
    co_await os::both(claim_or_make(), os::store_in(verifier, verifier_for(server_, row_.salt)));
    co_await open(*verifier);
    co_return provisioned{row_, made_slot_};
  }

 private:
  task<> claim_or_make() {
    const auto fresh = row_;
    bool claimed = false;
    if (!row_.recipe.empty()) claimed = co_await claim_free_slot();
    if (claimed) claimed = co_await try_linking();
    if (claimed) co_return;
    row_ = fresh;
    co_await make_anew();
  }

  task<bool> claim_free_slot() {
    const auto slot = registry::first_record(
        co_await admin_.query(pg::sql("{} {} {}", lock_for_work(), quota_.lock, claim_slot(row_, quota_.has_room))));
    if (!slot) co_return false;
    row_.role = slot->role;
    row_.image = slot->image;
    row_.created_at = slot->created_at;
    row_.expires_at = slot->expires_at;
    row_.details.template_id = slot->details.template_id;
    row_.details.holds_role_name = slot->details.holds_role_name;
    row_.details.size_bytes = slot->details.size_bytes;
    co_return true;
  }

  /// In any doubt about a slot, it is thrown away.
  task<bool> try_linking() {
    const auto thrown = co_await os::attempt(create_linked_from_blank(admin_, database_of(row_), row_.role));
    if (thrown) co_await remove(admin_, row_.id);
    co_return thrown == nullptr;
  }

  task<> make_anew() {
    if (!row_.recipe.empty()) {
      row_.image = random_uuid();
      row_.role = role_at_rest(server_, row_.image);
    }
    const auto inserted = registry::first_record(co_await admin_.query(
        pg::sql("{} {} {}", lock_for_work(), quota_.lock, registry::insert(row_, quota_.has_room))));
    if (!inserted) throw quota_exceeded(server_.rules, row_.owner);
    row_ = *inserted;
    co_await admin_.query(create_role(server_, row_.role, row_.may_create_databases));
    co_await copy_source();
    if (plan_.source || !plan_.extensions.empty() || !row_.image.empty() || must_give_public_schema(server_))
      co_await initialise();
    if (row_.image.empty()) co_return;
    co_await make_slot(admin_, row_, plan_);
    made_slot_ = true;
  }

  task<> copy_source() {
    // Not template1: anyone connected to that would make the copy fail.
    const std::string source = plan_.source ? plan_.source->database : "template0";
    try {
      co_await create_database(admin_, row_.database, row_.role, source);
    } catch (const pg::error& problem) {
      const bool is_gone = problem.is(pg::sqlstate::no_such_database) || problem.is(pg::sqlstate::wrong_state);
      if (plan_.source && is_gone) throw stale_template{"the template's database is gone"};
      throw;
    }
  }

  /// Even with nothing to do, a first session leaves caches in an image that every command would otherwise build.
  task<> initialise() {
    co_await admin_.query(open_database(row_.database));
    auto inside = co_await admin_.visit(row_.database);
    if (plan_.source) {
      co_await blaming_template(take_over_copy(inside, server_, *plan_.source, row_.role),
                                "its copy could not be given to a new role");
      const bool has_schema = co_await catalog::has_schema_named(inside, row_.role);
      row_.details.holds_role_name = has_schema || !plan_.source->details.role_columns.empty();
    } else {
      co_await give_public_schema(inside, server_, row_.role);
    }
    co_await record_public_schema_as_given(inside, server_, row_.role);
    co_await install_extensions(inside, row_.role, plan_.extensions);
    co_await inside.leave();
  }

  task<> open(std::string verifier) {
    auto statements = open_database(row_.database);
    if (row_.role != wanted_.role)
      statements += pg::sql("ALTER ROLE {} RENAME TO {};", pg::name(row_.role), pg::name(wanted_.role));
    row_.role = wanted_.role;
    const bool has_traits = plan_.source && !plan_.source->details.traits.empty();
    const bool must_personalise = !row_.image.empty() && needs_personalising(row_);
    // The row must name the role in the transaction that renames it.
    if (has_traits || must_personalise)
      co_await admin_.query(pg::sql("{} {}", std::exchange(statements, pg::raw("")), registry::finish(row_)));
    if (has_traits) {
      co_await blaming_template(apply_traits(admin_, plan_.source->details.traits, row_),
                                "its settings could not be given to a copy");
    }
    if (must_personalise) co_await personalise(admin_, row_, plan_);
    // By now any crash that came before the copy was made is known.
    if (plan_.source && !plan_.source->details.generation.empty() &&
        plan_.source->details.generation != server_.generation) {
      throw stale_template{"a crash emptied its unlogged tables"};
    }
    row_.state = wanted_.state;
    row_.source_id.reset();
    co_await admin_.query(pg::sql("{} {} ALTER ROLE {} LOGIN; {} {}", statements, registry::finish(row_),
                                  pg::name(row_.role), set_password(server_, row_.role, verifier),
                                  registry::unlock_work(row_.id)));
  }

  pg::fragment lock_for_work() {
    return std::exchange(is_locked_, true) ? pg::raw("") : registry::lock_for_work(row_.id);
  }

  admin_session& admin_;
  const server& server_ = server_of(admin_);
  const order& plan_;
  const record wanted_;
  record row_;  ///< As it is registered, or soon will be.
  const quota quota_{server_.rules, wanted_.owner};
  bool made_slot_ = false;
  bool is_locked_ = false;
};

}  // namespace

task<provisioned> provision(admin_session& admin, record wanted, const order& plan) {
  provisioner steps{admin, std::move(wanted), plan};
  co_return co_await admin.pinned(steps.run());
}

}  // namespace pgsandbox::shared
