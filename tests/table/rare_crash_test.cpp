// A process dies just before a sync, the next one acts on what it finds, and then the power fails.
// The simulation seldom draws all three. Each case is also run without the sync that saves it.

#include "table/table_fixture.h"

namespace hermod::table {
namespace {

using enum Disk::Operation;
using enum Disk::Verdict;

class RareCrash : public TableFixture, public testing::WithParamInterface<bool> {
 protected:
  bool has_sync() const { return GetParam(); }

  void answer(Disk::Operation chosen, const std::string& part, Disk::Verdict verdict) {
    disk_.intercept([=](Disk::Operation operation, const std::string& path) {
      return operation == chosen && path.find(part) != std::string::npos ? verdict : kProceed;
    });
  }

  void restart_on_full_disk_then_cut_power(Disk::Operation sync, const std::string& part) {
    database_.reset();
    answer(sync, part, has_sync() ? kProceed : kPretend);
    disk_.set_free_bytes(0);
    start();
    seen_ = names();
    database_.reset();
    disk_.cut_power(Disk::Loss::kAllUnsynced);
  }

  bool shows_the_same() {
    bool is_same = false;
    failure_of([&] {
      start();
      is_same = names() == seen_;
    });
    return is_same;
  }

  std::vector<std::string> names() { return database_->table_names(); }

  std::vector<std::string> seen_;
};

TEST_P(RareCrash, ATableThatWasSeenStays) {
  answer(kSync, ".log", kPretend);
  database_->create_table(log_table());
  restart_on_full_disk_then_cut_power(kTruncate, "catalog");
  ASSERT_THAT(seen_, ElementsAre("_rejects", "t"));
  EXPECT_EQ(shows_the_same(), has_sync());
}

TEST_P(RareCrash, ATableThatWasSeenDroppedStaysAway) {
  database_->create_table(log_table());
  answer(kSyncDirectory, "dropped", kFail);
  EXPECT_THAT(failure_of([&] { database_->drop_table("t"); }), HasSubstr("injected"));
  restart_on_full_disk_then_cut_power(kSyncDirectory, "dropped");
  ASSERT_THAT(seen_, ElementsAre("_rejects"));
  EXPECT_EQ(shows_the_same(), has_sync());
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutItsSync, RareCrash, testing::Bool());

}  // namespace
}  // namespace hermod::table
