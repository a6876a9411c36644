// What runs do for later ones: blanks, eviction and sweeping. None of it may fail a run, or reach a command.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "slot_site.hpp"

using namespace test;

namespace {

struct upkeep_site : slot_site {
  std::string of_blanks(const std::string& column) const {
    return db.sql(fmt::format("SELECT {} FROM pg_database WHERE datname ~ '^_pgsandbox_blank_'", column));
  }

  /// A slot takes twice what its template does.
  void make_room_for(double slots) {
    const auto bytes = std::stod(ask({"list-templates"})["/result/templates/0/sizeBytes"]);
    env["PGSANDBOX_MAX_CACHE_MEGABYTES"] = std::to_string((2 * slots + 2) * bytes / 1e6);
  }

  std::ptrdiff_t count_images() const { return std::distance(fs::directory_iterator{images()}, {}); }
};

}  // namespace

// ctest: sql
BOOST_FIXTURE_TEST_SUITE(upkeep, upkeep_site)

BOOST_AUTO_TEST_CASE(a_hit_gets_the_blank_that_the_last_run_made) {
  CHECK_EXIT(run(cached, "true"), 0);
  const auto blank = of_blanks("oid");
  BOOST_TEST(query(cached, R"(select oid, datdba = current_user::regrole, (select count(*) from items)
                              from pg_database where datname = current_database())") == blank + "|t|2");
  BOOST_TEST(of_blanks("count(*)") == "1");
}

BOOST_AUTO_TEST_CASE(a_command_cannot_touch_the_next_database) {
  const auto held = hold(cached, R"sh(
      blank=$(psql -XAtc "select datname from pg_database where datname ~ 'blank'")
      psql -Xd $blank -c '' && echo entered
      psql -Xc "alter database $blank set work_mem = 99" -c "drop database $blank" 2>&1 | grep -c 'must be owner')sh");
  await("the blank", [&] { return of_blanks("count(*)") == "1"; });
  BOOST_TEST(held.let_go()["/command/stdout"] == "2\n");
}

BOOST_AUTO_TEST_CASE(a_slot_serves_without_its_blank_and_takes_it_along_when_it_goes) {
  const auto oid = role_oid(cached);
  db.sql("DROP DATABASE " + of_blanks("datname"));
  BOOST_TEST(role_oid(cached) == oid);
  BOOST_TEST(of_blanks("count(*)") == "1");

  registry("UPDATE pgsandbox.objects SET expires_at = now() WHERE state = 'free'");
  CHECK_EXIT(ask({"cleanup-expired"}), 0);
  BOOST_TEST(of_blanks("count(*)") == "0");
  BOOST_TEST(leftovers() == "");
}

BOOST_AUTO_TEST_CASE(a_lock_on_a_blank_does_not_hold_up_a_run) {
  const auto oid = role_oid(cached);
  const auto holder =
      start(db.psql("postgres") +
            words{"-c", "BEGIN", "-c",
                  fmt::format("ALTER ROLE postgres IN DATABASE {} SET work_mem = 99", of_blanks("datname")), "-c",
                  "SELECT 'locked'", "-c", "SELECT pg_sleep(100)"});
  holder->expect("locked");
  BOOST_TEST(role_oid(cached) == oid);
}

BOOST_AUTO_TEST_CASE(a_slot_that_lost_its_hollow_database_is_thrown_away) {
  const auto oid = role_oid(cached);
  db.sql("DROP DATABASE " + registry("SELECT database FROM pgsandbox.objects WHERE state = 'free'"));
  const auto script = python("link, answer = lease()\nassert sql('table fixed', answer['url']) == 1");
  CHECK_EXIT(run(cached + words{"--pool", "1"}, script), 0);
  BOOST_TEST(role_oid(cached) != oid);
  BOOST_TEST(leftovers() == "");
}

BOOST_AUTO_TEST_CASE(a_blank_survives_a_crash_of_the_server) {
  const auto oid = role_oid(cached);
  db.crash();
  BOOST_TEST(query(cached, "select current_user::regrole::oid, count(*) from items") == oid + "|2");
}

BOOST_AUTO_TEST_CASE(a_crowd_leaves_the_cache_within_its_bound) {
  make_room_for(2);
  // The second time, those who made no slot end last.
  for (int round = 0; round < 2; ++round) {
    std::vector<held_run> crowd;
    while (crowd.size() < 4) crowd.push_back(hold(cached));
    for (; !crowd.empty(); crowd.pop_back()) CHECK_EXIT(crowd.back().let_go(), 0);
    BOOST_TEST(free_slots() == "2");
    BOOST_TEST(count_images() == 2);
  }
}

BOOST_AUTO_TEST_CASE(a_hit_applies_a_lowered_bound) {
  const std::array crowd{hold(cached), hold(cached), hold(cached)};
  for (const auto& each : crowd) CHECK_EXIT(each.let_go(), 0);
  BOOST_TEST(count_images() == 3);
  make_room_for(1);
  CHECK_EXIT(run(cached, "true"), 0);
  BOOST_TEST(count_images() == 1);
}

BOOST_AUTO_TEST_CASE(a_deleted_sandbox_does_not_take_the_cache_over_its_bound) {
  make_room_for(1);
  const std::array retained{create(cached), create(cached), create(cached)};
  for (const auto& name : retained) CHECK_EXIT(ask({"delete-database", name}), 0);
  BOOST_TEST(count_images() == 1);
}

BOOST_AUTO_TEST_CASE(a_cache_that_cannot_be_trimmed_does_not_fail_the_cleanup) {
  const auto held = hold(cached, "true");
  fs::remove(db.folder() / "cache-megabytes");
  fs::create_directories(db.folder() / "cache-megabytes/in-the-way");
  const auto result = held.let_go();
  CHECK_EXIT(result, 0);
  BOOST_TEST(result["/cleanup/deleted"] == "true");
  CHECK_CONTAINS(result.err, "could not trim the cache");
}

BOOST_AUTO_TEST_CASE(a_file_that_cannot_be_removed_stops_neither_a_sweep_nor_a_run) {
  CHECK_EXIT(run(cached, "true"), 0);
  const auto plain = create({"--setup", "psql -Xc ''", "--template-input", "schema.sql"});
  fs::remove_all(images());
  write(images(), "");
  registry("UPDATE pgsandbox.objects SET expires_at = now() - interval '1 day' WHERE state = 'free'");
  const auto beside = run({"--setup", "psql -Xc 'select'", "--template-input", "schema.sql"}, "true");
  CHECK_EXIT(beside, 0);
  CHECK_CONTAINS(beside.err, "could not remove _pgsandbox_hollow_");

  expire(plain);
  BOOST_TEST(ask({"cleanup-expired"}).size("/result/failures") == 1U);
  BOOST_TEST(!has_database(plain));
}

BOOST_AUTO_TEST_CASE(a_copy_is_rewound_by_one_process_at_a_time) {
  const auto held = hold(cached, "true");
  const auto copy = db.folder() / "data/pgsandbox/live" / held.id;
  const int other = ::open(copy.c_str(), O_RDONLY | O_CLOEXEC);
  BOOST_REQUIRE(::flock(other, LOCK_EX) == 0);
  write(held.files.string() + ".go", "");
  const auto waiting = fmt::format("grep -q -- '-> FLOCK .* {} ' /proc/locks", held.supervisor->pid());
  await("the run to wait for its turn", [&] { return shell(waiting).exit_code == 0; });
  BOOST_TEST(fs::exists(copy));
  ::close(other);
  CHECK_EXIT(held.let_go(), 0);
  BOOST_TEST(!fs::exists(copy));
}

BOOST_AUTO_TEST_SUITE_END()
