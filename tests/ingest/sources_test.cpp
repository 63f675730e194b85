// Sources with librdkafka, and its broker on loopback.

#include "ingest/sources.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>

#include "base/error.h"
#include "ingest/embedded_kafka.h"
#include "ingest/test_database.h"

namespace hermod::ingest::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class SourcesTest : public testing::Test {
 protected:
  SourcesTest() { broker_.create_topic(topic_, 1); }
  ~SourcesTest() override { broker_.come_back(); }

  /// A broker takes a second to stop, so the tests share one and each has its own topic.
  static EmbeddedBroker& shared_broker() {
    static EmbeddedBroker broker;
    return broker;
  }

  Settings settings(Settings more = {}) const {
    more.insert(more.begin(), {{"brokers", broker_.address()}, {"topic", topic_}});
    return more;
  }

  void send(const EmbeddedBroker& broker, const std::vector<Producer::Message>& messages) const {
    Producer producer(broker.address(), topic_);
    for (const Producer::Message& message : messages) {
      producer.send(message);
    }
    producer.flush();
  }

  void crash() {
    sources_.reset();
    database_.crash();
    sources_.emplace(database_.get());
  }

  SourceStatus status() const { return sources_->status().at(0); }

  void wait_for(const std::function<bool()>& condition) const {
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) {
        fail(ErrorCode::kTimeout, "the source is {}: {}", status().state, status().error);
      }
      std::this_thread::sleep_for(2ms);
    }
  }
  void wait_for_offset(std::int64_t offset) const {
    wait_for([&] { return status().next_offset == offset; });
  }

  const std::string topic_ = testing::UnitTest::GetInstance()->current_test_info()->name();
  EmbeddedBroker& broker_ = shared_broker();
  TestDatabase database_;
  std::optional<Sources> sources_{database_.get()};
};

TEST_F(SourcesTest, RejectsCommitWithTheirOffsets) {
  send(broker_, {{R"({"i":1})"}, {R"({"i": )"}, {R"({"i":3})"}});
  sources_->create("s", "t", settings());
  wait_for_offset(3);
  crash();
  EXPECT_EQ(status().next_offset, 3);
  send(broker_, {{R"({"i":4})"}});
  wait_for_offset(4);
  EXPECT_THAT(database_.rows("t"), ElementsAre("1", "3", "4"));
  EXPECT_THAT(database_.values("_rejects", "raw"), ElementsAre(R"({"i": )"));
  EXPECT_THAT(database_.values("_rejects", "origin"),
              ElementsAre("kafka " + topic_ + " partition 0 offset 1"));
}

TEST_F(SourcesTest, ANullValueDeletesItsKeyOrIsCountedAndSkipped) {
  database_.declare("keyed", "id VARCHAR KEY");
  send(broker_, {{R"([{"id":"a"}, {"id":"b"}, {"id":"c"}, {"id":"d"}, {"id":"e"}, {"id":"f"}])"},
                 {.key = "a"},
                 {.key = R"({"id": "b"})"},
                 {.key = R"({"schema": {}, "payload": {"id": "c"}})"},
                 {.key = R"("e")"},
                 {.key = R"({"schema": {}, "payload": "f"})"},
                 {}});
  sources_->create("s", "keyed", settings());
  wait_for_offset(7);
  EXPECT_THAT(database_.rows("keyed"), ElementsAre("d"));

  sources_->drop("s");
  sources_->create("s", "log", settings());
  wait_for_offset(7);
  EXPECT_THAT(database_.rows("log"), ElementsAre("a", "b", "c", "d", "e", "f"));
  EXPECT_EQ(status().skipped, 6);
  EXPECT_THAT(database_.values("_rejects", "reason"), ElementsAre(HasSubstr("a message key")));
}

TEST_F(SourcesTest, ABrokerGoesAwayAndReturns) {
  send(broker_, {{R"({"i":1})"}});
  sources_->create("s", "t", settings());
  wait_for_offset(1);
  broker_.go_away();
  wait_for([&] { return status().state == "failing"; });
  EXPECT_THAT(status().error, HasSubstr(broker_.address()));
  broker_.come_back();
  send(broker_, {{R"({"i":2})"}});
  wait_for_offset(2);
  EXPECT_EQ(status().state + status().error, "running");
  EXPECT_THAT(database_.rows("t"), ElementsAre("1", "2"));
}

TEST_F(SourcesTest, WhatReturnsMayBeAnotherTopicOfTheSameName) {
  EmbeddedBroker successor;
  successor.create_topic(topic_, 1);
  send(broker_, std::vector(5, Producer::Message{R"({"i":1})"}));
  send(successor, std::vector(8, Producer::Message{R"({"i":2})"}));
  successor.go_away();
  sources_->create("s", "t",
                   settings({{"brokers", broker_.address() + "," + successor.address()}}));
  wait_for_offset(5);
  broker_.go_away();
  wait_for([&] { return status().state == "failing"; });
  successor.come_back();
  wait_for_offset(8);
  EXPECT_EQ(database_.rows("t").size(), 13);
  EXPECT_THAT(status().error, HasSubstr("re-created"));
}

TEST_F(SourcesTest, MessagesDeletedDuringAPauseAreNamed) {
  send(broker_, {{"first"}});
  sources_->create("s", "t", settings({{"format", "text"}}));
  wait_for_offset(1);
  sources_->pause("s");
  crash();
  EXPECT_EQ(status().state, "paused");

  // The broker keeps 5 MiB. Keys fill it without becoming rows.
  std::string noise(900'000, ' ');
  std::generate(noise.begin(), noise.end(), std::mt19937());
  send(broker_, std::vector(9, Producer::Message{"later", noise}));
  sources_->resume("s");
  wait_for_offset(10);
  const std::size_t lost = 10 - database_.rows("t").size();
  EXPECT_THAT(status().error, HasSubstr(fmt::format("offsets 1..{} were deleted", lost)));
}

TEST_F(SourcesTest, LatestReadsWhatIsSentOnceTheSourceIsCreated) {
  send(broker_, {{R"({"i":1})"}});
  sources_->create("s", "t", settings({{"start", "latest"}}));
  send(broker_, {{R"({"i":2})"}});
  wait_for_offset(2);
  EXPECT_THAT(database_.rows("t"), ElementsAre("2"));
}

TEST_F(SourcesTest, CsvMessagesNeedTheirColumnsNamed) {
  send(broker_, {{"1,x"}, {"2,y"}});
  sources_->create("bare", "u", settings({{"format", "csv"}}));
  wait_for_offset(2);
  sources_->drop("bare");
  EXPECT_THAT(database_.values("_rejects", "reason"),
              ElementsAre(HasSubstr("columns setting"), HasSubstr("columns setting")));
  sources_->create("named", "t", settings({{"columns", "n,s"}}));
  wait_for_offset(2);
  EXPECT_THAT(database_.rows("t"), ElementsAre("1 | x", "2 | y"));
}

TEST_F(SourcesTest, ABrokerThatRefusesTheProtocolIsShownWithNoSecret) {
  sources_->create("s", "t",
                   settings({{"security.protocol", "SASL_PLAINTEXT"},
                             {"sasl.mechanism", "PLAIN"},
                             {"sasl.username", "ann"},
                             {"sasl.password", broker_.address()}}));
  wait_for([&] { return status().state == "failing"; });
  EXPECT_THAT(status().error, testing::AllOf(HasSubstr("SASL"), HasSubstr("***"),
                                             testing::Not(HasSubstr(broker_.address()))));
}

TEST_F(SourcesTest, ABadSettingIsRefusedAtOnce) {
  for (const auto& [setting, complaint] : std::vector<std::pair<Settings, std::string>>{
           {{{"topic", ""}}, "needs brokers"},
           {{{"topci", "x"}}, R"(did you mean "topic")"},
           {{{"enable.auto.commit", "true"}}, "no setting"},
           {{{"start", "soon"}}, "'earliest', 'latest' or a time"},
           {{{"security.protocol", "TLS"}}, "security.protocol"},
           {{{"format", "debezium"}}, "PRIMARY KEY"},
           {{{"format", "protobuf"}}, "needs the option schema"},
           {{{"encoding", "klingon"}}, "unknown encoding"}}) {
    const Settings all = settings(setting);
    EXPECT_THAT(failure_of([&] { sources_->create("s", "t", all); }), HasSubstr(complaint));
  }
  EXPECT_THAT(sources_->names(), testing::IsEmpty());
}

}  // namespace
}  // namespace hermod::ingest::test
