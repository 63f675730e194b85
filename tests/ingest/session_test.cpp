#include "ingest/kafka/session.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "ingest/fake_consumer.h"
#include "ingest/test_database.h"

namespace hermod::ingest::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Disk = fakes::SimulatedFileSystem;

Lines numbers(int first, int last) {
  Lines texts;
  for (int n = first; n <= last; ++n) {
    texts.push_back(std::to_string(n));
  }
  std::sort(texts.begin(), texts.end());
  return texts;
}

class SessionTest : public testing::Test {
 protected:
  SessionTest() { database_.declare("t", "n BIGINT"); }

  /// Message n is sent at second n.
  void produce(int first, int last, int partition = 0) {
    for (int n = first; n <= last; ++n) {
      topic_[partition].entries.push_back({fmt::format(R"({{"n": {}}})", n), n * kOneSecond});
    }
  }

  /// Runs a session until `is_done` says so, which is asked whenever no message is waiting.
  std::vector<SourceStatus> run_until(const std::function<bool(FakeConsumer&)>& is_done) {
    SourceMonitor monitor(source_);
    FakeConsumer consumer(topic_, [&] { monitor.set_stopping(is_done(consumer)); });
    run_session(database_.get(), source_, consumer, monitor);
    return monitor.status();
  }
  std::vector<SourceStatus> catch_up() {
    return run_until([](FakeConsumer& /*consumer*/) { return true; });
  }

  TestDatabase database_;
  FakeTopic topic_{1};
  SourceDefinition source_{.id = 7, .name = "s", .table = "t", .config = {.topic = "events"}};
};

TEST_F(SessionTest, ACrashOnEitherSideOfTheSyncKeepsEachRowOnce) {
  produce(1, 500);
  catch_up();
  database_.crash();
  produce(501, 1000);
  database_.disk().intercept([](Disk::Operation operation, const std::string& /*path*/) {
    return operation == Disk::Operation::kSync ? Disk::Verdict::kFail : Disk::Verdict::kProceed;
  });
  EXPECT_THAT(failure_of([&] { catch_up(); }), testing::StartsWith("io"));
  database_.disk().intercept({});
  database_.crash();
  EXPECT_EQ(database_.rows("t"), numbers(1, 500));
  EXPECT_EQ(catch_up()[0].next_offset, 1000);
  EXPECT_EQ(database_.rows("t"), numbers(1, 1000));
}

TEST_F(SessionTest, ABatchThatAnotherReaderOvertookCannotCommit) {
  produce(1, 1000);
  const auto overtake = [&](FakeConsumer& /*consumer*/) { return !catch_up().empty(); };
  EXPECT_THAT(failure_of([&] { run_until(overtake); }), HasSubstr("moved by another writer"));
  catch_up();
  EXPECT_EQ(database_.rows("t"), numbers(1, 1000));
}

TEST_F(SessionTest, ANewPartitionIsReadFromItsStartAndLagMonitorsAreTold) {
  source_.config.starts_at_latest = true;
  produce(-5, 0);
  const auto status = run_until([&](FakeConsumer& consumer) {
    if (topic_.size() == 1) {
      topic_.emplace_back();
      produce(1, 2, 0);
      produce(3, 5, 1);
    }
    return !consumer.committed.empty() && consumer.committed.at(0) == 8;
  });
  EXPECT_EQ(database_.rows("t"), numbers(1, 5));
  ASSERT_EQ(status.size(), 2);
  EXPECT_EQ(status[1].next_offset, 3);
}

TEST_F(SessionTest, LatestMeansWhenTheSourceFirstRan) {
  source_.config.starts_at_latest = true;
  produce(1, 3);
  catch_up();
  database_.crash();
  produce(4, 6);
  catch_up();
  EXPECT_EQ(database_.rows("t"), numbers(4, 6));
}

TEST_F(SessionTest, LatestTakesAllOfAPartitionThatIsMadeWhileTheSourceIsDown) {
  source_.config.starts_at_latest = true;
  source_.share = {.index = 1, .count = 2};
  catch_up();
  database_.crash();
  topic_.resize(4);
  produce(1, 2, 1);
  produce(3, 4, 3);
  catch_up();
  EXPECT_EQ(database_.rows("t"), numbers(1, 4));
}

TEST_F(SessionTest, LatestTakesAllOfATopicThatIsMadeWhileTheSourceIsDown) {
  source_.config.starts_at_latest = true;
  topic_.clear();
  EXPECT_THAT(failure_of([&] { catch_up(); }), testing::StartsWith("not_found"));
  database_.crash();
  topic_.resize(2);
  produce(1, 2, 0);
  produce(3, 4, 1);
  catch_up();
  EXPECT_EQ(database_.rows("t"), numbers(1, 4));
}

TEST_F(SessionTest, StartsAtATime) {
  topic_.resize(2);
  produce(1, 3, 0);
  produce(4, 9, 1);
  source_.config.start_time = 7 * kOneSecond;
  catch_up();
  EXPECT_EQ(database_.rows("t"), numbers(7, 9));
}

TEST_F(SessionTest, ARowWithNoTimeGetsItsMessagesTime) {
  source_.table = "made";
  produce(61, 61);
  catch_up();
  EXPECT_THAT(database_.values("made", "_time"), ElementsAre("1970-01-01T00:01:01Z"));
}

TEST_F(SessionTest, TransactionMarkersAreNeitherLossNorLag) {
  for (int n = 1; n <= 3; ++n) {
    produce(n, n);
    topic_[0].entries.emplace_back();
    EXPECT_EQ(catch_up()[0].lag, 0);
  }
  EXPECT_EQ(database_.rows("t"), numbers(1, 3));
  EXPECT_THAT(database_.rows("_rejects"), IsEmpty());
}

TEST_F(SessionTest, CompactionOfTheLastMessageReadIsNoNewTopic) {
  produce(1, 3);
  catch_up();
  topic_[0].entries.back().value.reset();
  produce(4, 5);
  EXPECT_EQ(catch_up()[0].error, "");
  EXPECT_EQ(database_.rows("t"), numbers(1, 5));
}

TEST_F(SessionTest, LossToRetentionIsShownAndOutlivesARestart) {
  produce(0, 4);
  catch_up();
  produce(5, 11);
  topic_[0].low = 10;
  EXPECT_THAT(catch_up()[0].error, HasSubstr("offsets 5..9 were deleted"));
  database_.crash();
  EXPECT_THAT(database_.rows("t"), ElementsAre("0", "1", "10", "11", "2", "3", "4"));
  EXPECT_THAT(database_.values("_rejects", "reason"), ElementsAre(HasSubstr("5..9")));
}

TEST_F(SessionTest, ACorruptBatchIsNamedAndItsNeighboursAreRead) {
  produce(0, 2);
  topic_[0].entries[1].is_corrupt = true;
  EXPECT_THAT(catch_up()[0].error, HasSubstr("offset 1 cannot be read: failed CRC32C"));
  database_.crash();
  EXPECT_THAT(database_.rows("t"), ElementsAre("0", "2"));
  EXPECT_THAT(database_.values("_rejects", "reason"), ElementsAre(HasSubstr("offset 1")));
}

TEST_F(SessionTest, RetentionOfWhatWasReadIsNoLoss) {
  produce(1, 5);
  catch_up();
  produce(6, 7);
  topic_[0].low = 5;
  EXPECT_EQ(catch_up()[0].error, "");
  EXPECT_EQ(database_.rows("t"), numbers(1, 7));
}

TEST_F(SessionTest, ARecreatedTopicIsReadFromItsStartWhateverItsLength) {
  int last = 0;
  for (const int length : {5, 8, 8, 7, 2}) {
    topic_ = FakeTopic(1);
    produce(last + 1, last + length);
    const std::string notice = catch_up()[0].error;
    EXPECT_EQ(notice.find("re-created") != std::string::npos, last > 0) << notice;
    last += length;
    database_.crash();
    EXPECT_EQ(database_.rows("t"), numbers(1, last));
  }
}

}  // namespace
}  // namespace hermod::ingest::test
