#pragma once

#include "sandbox/sandbox.hpp"

namespace pgsandbox {

/// Makes and drops copies of a sandbox as it stood at `prepare`. They share its role.
class lease_factory {
 public:
  explicit lease_factory(sandbox& original) : sandbox_(original) {}

  /// Takes the closed copy that leases come from, since the sandbox itself will be in use.
  task<> prepare();

  task<registry::record> make(admin_session& admin);
  task<> drop(admin_session& admin, registry::record lease);

  /// Undoes what a lease did to the role: its password, and its settings outside its databases.
  task<> reset_role(admin_session& admin);

  /// Whether a crash has emptied unlogged tables that had rows.
  task<bool> has_lost_rows();

 private:
  registry::record new_lease() const;
  task<> inspect();
  task<> take_base();
  task<> create(admin_session& admin, registry::record lease);

  sandbox& sandbox_;
  std::string image_;  ///< What leases are rewound to, on a server of ours.
  std::string base_;   ///< Or else the database that they are copied from.
  database_ref login_;
  std::string database_traits_;
  std::string role_traits_;
  std::string verifier_;
  bool crash_would_lose_rows_ = false;
};

}  // namespace pgsandbox
