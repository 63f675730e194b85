#include "wal/binlog.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "fakes/simulated_file_system.h"
#include "fakes/table_rows.h"
#include "wal/doclist_codec.h"
#include "wal/log_files.h"

namespace hermod::wal {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;
using testing::ThrowsMessage;
using Disk = fakes::SimulatedFileSystem;

class BinlogTest : public testing::Test {
 protected:
  void SetUp() override {
    storage::make_directories(disk_, "/log");
    restart();
  }

  /// Returns the headers that were replayed.
  std::vector<std::string> restart(Position known_synced = 0) {
    log_.emplace(disk_, "/log", 200);
    std::vector<std::string> headers;
    log_->recover(known_synced, [&](const Ticket&, const Frame& frame) {
      EXPECT_EQ(frame.payload, "payload");
      headers.emplace_back(frame.header);
    });
    return headers;
  }

  Ticket append(std::string_view header, const Ticket& after = {}) {
    return log_->append(header, Payload(Bytes(std::string_view("payload"))), after);
  }
  Ticket write(std::string_view header) {
    Ticket ticket = append(header);
    log_->sync(ticket);
    return ticket;
  }
  std::string file(std::size_t number) { return disk_.files_under("/log").at(number); }

  Disk disk_;
  std::optional<Binlog> log_;
};

TEST_F(BinlogTest, OneSyncServesAllThatWasAppended) {
  const Ticket first = append("a");
  const Ticket second = append("b");
  EXPECT_EQ(second.fate(), Ticket::Fate::kUndecided);
  log_->sync(first);
  EXPECT_EQ(second.fate(), Ticket::Fate::kSynced);
  disk_.cut_power();
  EXPECT_THAT(restart(), ElementsAre("a", "b"));
}

TEST_F(BinlogTest, ATailTornAtAnyByteIsCut) {
  const Position whole = write("a").end();
  for (std::size_t kept = 0; kept < kFramePrefixBytes + 8; ++kept) {
    append("b");
    disk_.truncate(disk_.files_under("/log").back(), (kept == 0 ? whole : 0) + kept);
    ASSERT_THAT(restart(), ElementsAre("a")) << kept;
  }
  write("c");
  EXPECT_THAT(restart(), ElementsAre("a", "c"));
}

TEST_F(BinlogTest, DamageAmongSyncedRecordsStopsTheStart) {
  const Position second = write("a").end();
  const Position third = write("b").end();
  const Position end = write("c").end();
  for (Position offset = second; offset < third; ++offset) {
    disk_.flip_bit(file(0), offset);
    EXPECT_THAT([&] { restart(); }, ThrowsMessage<Error>(HasSubstr(fmt::format(
                                        "{} is damaged at offset {}", file(0), second))));
    disk_.flip_bit(file(0), offset);
  }
  disk_.flip_bit(file(0), third);
  EXPECT_THROW(restart(end), Error);
}

TEST_F(BinlogTest, AMissingFileIsNoticed) {
  for (int record = 0; record < 12; ++record) {
    write("r");
  }
  disk_.remove(file(1));
  EXPECT_THROW(restart(), Error);
}

TEST_F(BinlogTest, AFailureFailsAllThatIsUnsyncedOrDependsOnIt) {
  const Ticket synced = write("a");
  const Ticket unsynced = append("b");
  disk_.set_free_bytes(10);
  EXPECT_THROW(append("c"), Error);
  disk_.set_free_bytes(Disk::kUnlimited);
  EXPECT_EQ(synced.fate(), Ticket::Fate::kSynced);
  EXPECT_THROW(append("d", unsynced), Error);
  write("e");
  EXPECT_THROW(log_->sync(unsynced), Error);
  EXPECT_THAT(restart(), ElementsAre("a", "e"));
}

TEST_F(BinlogTest, TrimmingStopsAtTheOldestTicketAndPositionsGoOn) {
  Ticket held;
  for (int record = 0; record < 12; ++record) {
    const Ticket ticket = write(std::to_string(record));
    held = record == 9 ? ticket : held;
  }
  log_->trim();
  EXPECT_THAT(disk_.files_under("/log"), SizeIs(1));
  EXPECT_THAT(restart(), ElementsAre("8", "9", "10", "11"));
  const Position end = log_->synced_position();
  log_->trim();
  EXPECT_EQ(log_->bytes(), 0);
  EXPECT_THAT(restart(), SizeIs(0));
  EXPECT_EQ(write("next").start(), end);
}

TEST_F(BinlogTest, TrimmingLeavesFewRecordsHoweverSmallTheyAre) {
  log_.emplace(disk_, "/log", 1 << 30);
  log_->recover(0, [](const Ticket& /*ticket*/, const Frame& /*frame*/) {});
  for (std::size_t record = 0; record < kMaxRecordsPerFile; ++record) {
    append("old");
  }
  const Ticket held = write("new");
  log_->trim();
  EXPECT_THAT(restart(), ElementsAre("new"));
}

TEST(DoclistCodec, KeepsSparseAndLargeColumns) {
  std::mt19937 random(1);
  for (const int count : {0, 1, 7, 3000}) {
    std::vector<fakes::Row> rows;
    for (int row = 0; row < count; ++row) {
      rows.push_back({Value::bigint(random()), random() % 9 == 0 ? Value::real(0.5) : Value(),
                      Value::string(std::string(random() % 1000, 'a' + row % 26))});
    }
    const Doclist original = fakes::doclist_of(rows);
    const Doclist copy = decompress(view_of(compress(original)));
    ASSERT_EQ(copy.row_count, count);
    ASSERT_EQ(copy.columns.size(), original.columns.size());
    for (const DocColumn& column : original.columns) {
      const DocColumn& same = *copy.find(column.id);
      EXPECT_EQ(same.type, column.type);
      EXPECT_EQ(bytes_of<std::uint32_t>(same.rows), bytes_of<std::uint32_t>(column.rows));
      EXPECT_EQ(bytes_of<std::int64_t>(same.slots), bytes_of<std::int64_t>(column.slots));
      EXPECT_EQ(bytes_of<std::uint32_t>(same.ends), bytes_of<std::uint32_t>(column.ends));
      EXPECT_TRUE(view_of(same.bytes) == view_of(column.bytes));
    }
  }
}

}  // namespace
}  // namespace hermod::wal
