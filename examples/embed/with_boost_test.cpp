// A sandbox for each test case.
#define BOOST_TEST_MODULE notes
#include <pgsandbox/fixtures.hpp>

#include <boost/test/unit_test.hpp>

#include "query.hpp"

BOOST_FIXTURE_TEST_SUITE(notes, pgsandbox::scoped_sandbox)

BOOST_AUTO_TEST_CASE(a_note_is_stored) {
  BOOST_TEST(query(connection().url(), "create table notes as select 'hello'; table notes") == "hello");
}

BOOST_AUTO_TEST_CASE(the_next_test_starts_empty) {
  BOOST_TEST(query(connection().url(), "select to_regclass('notes') is null") == "t");
}

BOOST_AUTO_TEST_SUITE_END()
