#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "table/environment.h"
#include "table/journal/record.h"

namespace hermod::table {

/// Synced rows and deletes that queries do not see yet.
struct WriteBuffer {
  std::vector<Piece> pieces;
  /// The pending deletes: rows, here or in segments, that a later write replaced or deleted.
  std::vector<RowId> superseded;
  RowId last_row_id = kNoRow;
  DefinitionPtr definition;
  /// When its first record came. None if it has none.
  std::optional<Clock::Instant> since;
  std::size_t bytes = 0;
};

/// By source and partition.
using Positions = std::map<std::pair<std::uint64_t, std::int32_t>, SourcePosition>;

/// The state of a table, apart from its segments, as of one place in the binlog.
struct Checkpoint {
  wal::Position replay_position = 0;
  DefinitionPtr definition;
  RowId next_row_id = kNoRow;
  Positions positions;
};

/// One table's records, from their append to the flush that makes them unnecessary. A record is
/// pending until its sync ends; then it goes to the buffer, or is undone. New writes build on the
/// pending ones, and the binlog fails them if those fail. What takes a Lock needs that held.
class Journal {
 public:
  using Lock = std::unique_lock<std::mutex>;

  /// What a flush must store. The maps may be read without the lock until the next cut.
  struct Cut {
    Checkpoint checkpoint;
    const KeyRows& keys;
    const Replies& replies;
  };

  /// None where there is nothing to do.
  struct Deadlines {
    std::optional<Clock::Instant> commit;
    std::optional<Clock::Instant> flush;
  };

  Journal(Environment& environment, TableId table, Checkpoint stored);

  TableId table() const { return table_; }
  /// With the changes of pending records.
  DefinitionPtr definition() const;
  /// Counts up, to spread rows with no key over the shards.
  std::uint64_t next_turn() { return turns_++; }
  std::size_t buffered_bytes() const { return buffered_bytes_; }
  std::uint64_t buffered_rows() const { return buffered_rows_; }

  /// The lock that orders the table's records. Deals with those whose syncs have ended.
  Lock lock();
  /// Waits until no record is pending.
  void drain(const Lock& lock);
  /// The record that a new one depends on.
  wal::Ticket last_pending(const Lock& lock) const;
  /// For a record just appended or replayed.
  void add(const Lock& lock, Record record);
  bool needs_replay(const Lock& lock, const wal::Ticket& ticket) const;

  KeyIndex& keys() { return keys_; }
  // These first wait for any pending record that could change the answer.
  const Positions& positions(const Lock& lock);
  std::optional<Reply> find_reply(const Lock& lock, const std::string& key);

  /// Hands over the buffer and starts another.
  WriteBuffer seal(const Lock& lock);
  /// Takes back a buffer whose commit failed.
  void unseal(const Lock& lock, WriteBuffer sealed);
  /// Call right after drain() and seal(). The binlog stays held until finish_flush().
  Cut cut(const Lock& lock);
  void finish_flush(const Lock& lock);
  /// For a dropped table.
  void discard(const Lock& lock);

  bool needs_flush(const Lock& lock) const;
  Deadlines deadlines(const Lock& lock) const;

 private:
  /// The synced records since a cut.
  struct Unflushed {
    /// Holds the binlog.
    wal::Ticket first;
    Clock::Instant since;
    std::uint64_t log_bytes = 0;
    std::uint64_t rows = 0;
    Replies replies;
    Reservation memory;
  };

  void settle();
  void accept(Record& record);
  void undo_failed();
  void set_definition(DefinitionPtr definition);

  Environment& environment_;
  const TableId table_;

  mutable std::mutex definition_mutex_;
  DefinitionPtr latest_definition_;
  std::atomic<std::uint64_t> turns_ = 0;
  std::atomic<std::size_t> buffered_bytes_ = 0;
  std::atomic<std::uint64_t> buffered_rows_ = 0;

  std::mutex mutex_;
  std::deque<Record> pending_;
  KeyIndex keys_;
  Checkpoint synced_;
  WriteBuffer buffer_;
  Reservation buffer_memory_;
  Unflushed unflushed_;
  /// Cut off for a flush that is running or has failed.
  Unflushed flushing_;
};

}  // namespace hermod::table
