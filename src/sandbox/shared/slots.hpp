#pragma once

#include "sandbox/shared/provisioning.hpp"

// A sandbox needs a role of its own, and owners' OIDs are in a database's files. So a *slot* is a role together with an
// image that has been handed to it, and serves one sandbox after another. The role has a new name for each.
namespace pgsandbox::shared {

/// All that goes into a slot for this order, or nothing if a plain copy must serve it.
std::string slot_recipe(const server& target, const order& plan);

/// The role's name in the image, and between sandboxes.
std::string role_at_rest(const server& target, const std::string& image);

/// If `condition` holds, turns a free slot with the recipe of `wanted` into that sandbox, and returns its row.
pg::fragment claim_slot(const registry::record& wanted, const pg::fragment& condition);

/// Makes the slot of a sandbox whose database has just been initialised. Afterwards that database is linked to it.
task<> make_slot(admin_session& admin, registry::record& sandbox, const order& plan);

/// Whether anything inside its database still speaks of the role's old name or earlier uses.
bool needs_personalising(const registry::record& sandbox);
task<> personalise(admin_session& admin, const registry::record& sandbox, const order& plan);

/// For while the command runs: warms this session for the checks at removal, and makes the slot's blank.
task<> prepare_reuse(admin_session& admin, registry::record sandbox);

/// Whether an object whose database is gone has a slot in which nothing of this use would remain.
task<bool> can_serve_again(admin_session& admin, const registry::record& object);

/// Its working copy must have been rewound.
task<> free_slot(admin_session& admin, const registry::record& sandbox);

}  // namespace pgsandbox::shared
