// One migrated sandbox for the program, and a leased copy of it for each test.
#include <gtest/gtest.h>

#include <pgsandbox/fixtures.hpp>

#include "query.hpp"

namespace {

class Notes : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    pgsandbox::session_options options;
    options.setup = {"psql -c \"create table notes as select 'seeded' as body\""};
    options.pool = 2;
    sandbox.emplace(options);
  }

  static void TearDownTestSuite() { sandbox.reset(); }

  static inline std::optional<pgsandbox::scoped_sandbox> sandbox;
  pgsandbox::lease database = pgsandbox::lease::acquire(sandbox->connection().lease_socket);
};

TEST_F(Notes, CanBeDeleted) { EXPECT_EQ(query(database.url(), "delete from notes returning body"), "seeded"); }

TEST_F(Notes, AreBackForTheNextTest) { EXPECT_EQ(query(database.url(), "table notes"), "seeded"); }

}  // namespace
