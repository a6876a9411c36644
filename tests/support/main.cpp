#define BOOST_TEST_MODULE pgsandbox
#include <boost/test/unit_test.hpp>

#include "support/site.hpp"

namespace {

struct whole_run {
  void teardown() { test::finish_run(); }  // NOLINT(*-to-static): Boost.Test looks for a member.
};

}  // namespace

BOOST_TEST_GLOBAL_FIXTURE(whole_run);
