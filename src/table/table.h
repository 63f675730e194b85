#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "index/row_set.h"
#include "table/definition.h"
#include "table/query_runner.h"
#include "table/snapshot.h"
#include "table/write.h"

namespace hermod::table {

/// Any thread may call. Once the table is dropped, all that would change it throws kUnknownTable.
/// Failed I/O is thrown as kDiskFull or kIo; the call has then changed nothing and can be repeated.
class Table {
 public:
  /// The rows to delete: one set for each of the snapshot's segments.
  using RowChooser = std::function<std::vector<index::RowSet>(const SnapshotPtr&)>;
  using OptionsChooser = std::function<TableOptions(const TableDefinition&)>;
  using WriteMaker = std::function<Write(const SnapshotPtr&)>;
  /// Gets a snapshot of just the segments that a commit added. It must not block or throw.
  using CommitListener = std::function<void(const SnapshotPtr& added)>;

  virtual ~Table() = default;

  virtual const std::string& name() const = 0;
  /// What queries see. It waits for no writer.
  virtual SnapshotPtr snapshot() = 0;
  /// What to decode against. It is ahead of the snapshot's until the next commit.
  virtual SchemaPtr schema() const = 0;
  /// With that schema. Unlike a snapshot, it opens no segment.
  virtual DefinitionPtr definition() const = 0;

  /// Returns when the batch is synced; a commit makes it visible. While too much is waiting to be
  /// indexed or flushed it waits, and in the end throws kOverloaded. Counts the ingested and
  /// rejected rows in the metrics.
  virtual WriteResult write(Write write) = 0;
  /// The synced positions of one source, by rising partition.
  virtual std::vector<SourcePosition> positions(std::uint64_t source) = 0;

  /// Makes every write that has returned visible, and its rejects too.
  virtual void commit() = 0;
  /// Commits, then moves the segments in RAM to disk.
  virtual void flush() = 0;
  /// Flushes, merges each partition as far as it can on all cores, and purges deleted rows.
  virtual void optimize() = 0;

  // These are durable and visible when they return.

  /// Throws kAlreadyExists. The column may not be NOT NULL.
  virtual void add_column(ColumnDef column) = 0;
  /// `choose` sees the latest definition, with other changes held off. It may be asked again.
  virtual void change_options(const OptionsChooser& choose) = 0;
  void set_options(const TableOptions& options) {
    change_options([&](const TableDefinition& /*latest*/) { return options; });
  }
  /// UPDATE, on a table with a key: holds off other writers, commits, and applies the write that
  /// `make` derives from the snapshot. `make` must not change this table.
  virtual void update(const WriteMaker& make) = 0;
  /// DELETE, on any table. `choose` sees every write that has returned, and must not change this
  /// table. Returns the number of rows deleted.
  virtual std::uint64_t delete_rows(const RowChooser& choose) = 0;

  /// Flushes, samples the scores, and sorts every row into its tier on all cores. Writes and
  /// queries go on. If it fails, some partitions may have their new tiers already.
  virtual void rebuild(const CheckRunning& check) = 0;
  /// Replaces all rows, in one swap, with those of the table's query. Keeps the old generation.
  virtual void refresh(const QueryRunner& run, const CheckRunning& check) = 0;
  /// Serves the generation that the last refresh replaced. Throws kBadRequest if there is none.
  virtual void roll_back() = 0;
  /// Rewrites every segment with a sorted copy. After a crash halfway, merges do the rest.
  virtual void create_index(const index::CoveringIndex& index, const CheckRunning& check) = 0;
  /// The copies go as their segments are merged or optimised.
  virtual void drop_index(std::string_view name) = 0;

  /// The listener is called after each commit that adds rows, for as long as its owner keeps it
  /// and the table.
  virtual void listen(std::weak_ptr<const CommitListener> listener) = 0;
};

using TablePtr = std::shared_ptr<Table>;

}  // namespace hermod::table
