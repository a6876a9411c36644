// Runs share a home, and change some of it with no lock. Threads stand for them, since processes seldom meet there.
#include <fcntl.h>

#include <future>
#include <latch>

#include "cluster/image.hpp"
#include "cluster/programs.hpp"
#include "os/files.hpp"
#include "support/site.hpp"

using namespace pgsandbox;

namespace {

constexpr int rounds = 100;
constexpr int rival_count = 4;

/// Calls `act` with each rival's number, all at once, and throws what any of them throws.
void race(const std::function<void(int)>& act) {
  std::latch start{rival_count};
  std::vector<std::future<void>> running;
  running.reserve(rival_count);
  for (int rival = 0; rival < rival_count; ++rival) {
    running.push_back(std::async(std::launch::async, [&, rival] {
      start.arrive_and_wait();
      act(rival);
    }));
  }
  for (auto& each : running) each.get();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(rivals, test::scratch_folder)

BOOST_AUTO_TEST_CASE(each_finds_the_clients_that_it_linked) {
  const std::array installs{path / "first", path / "second"};
  for (const auto& programs : installs) {
    fs::create_directory(programs);
    for (const auto* name : {"createdb", "pg_dump", "psql"}) fs::create_symlink("/bin/sh", programs / name);
  }
  for (int round = 0; round < rounds; ++round) {
    const auto folder = path / std::to_string(round) / "bin";
    std::atomic<int> found = 0;
    race([&](int rival) {
      pgsandbox::cluster::link_clients(installs.at(static_cast<std::size_t>(rival) % 2), folder);
      found += fs::is_symlink(folder / "psql") ? 1 : 0;
    });
    BOOST_TEST_REQUIRE(found == rival_count);
    BOOST_TEST_REQUIRE(os::entries_of(folder).size() == 3U);
  }
}

BOOST_AUTO_TEST_CASE(each_frees_a_slot_and_trims_the_rest) {
  fs::create_directory(path / "free");
  race([&](int rival) {
    for (int round = 0; round < rounds * 5; ++round) {
      fs::create_directory(path / "free" / std::to_string((round * rival_count) + rival));
      pgsandbox::cluster::trim_free_slots(path, 0);
    }
  });
  BOOST_TEST(pgsandbox::cluster::count_free_slots(path) == 0U);
  BOOST_TEST(os::entries_of(path).size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_folder_is_removed_though_a_lock_file_is_made_in_it) {
  const auto folder = path / "sandbox";
  for (int round = 0; round < rounds; ++round) {
    for (int inner = 0; inner < 8; ++inner) fs::create_directories(folder / std::to_string(inner));
    race([&](int rival) {
      if (rival == 0) {
        os::remove_tree(folder);
        return;
      }
      while (fs::exists(folder / "0")) std::this_thread::yield();
      const os::descriptor lock{::open((folder / "work.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
    });
    BOOST_TEST_REQUIRE(!fs::exists(folder));
  }
}

BOOST_AUTO_TEST_SUITE_END()
