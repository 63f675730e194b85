#pragma once

#include <cstdint>
#include <functional>

#include "table/journal/journal.h"
#include "table/snapshot.h"
#include "table/write.h"

namespace hermod::table {

/// One write on its way into the binlog. One thread.
class Submission {
 public:
  /// Compresses the rows and splits them, which needs no lock, unless the table has a key.
  Submission(Environment& environment, Journal& journal, Write write);

  /// Checks the write against the table, resolves its keys, and appends its record, which is then
  /// pending in the table's journal and, if it has rejects, in theirs.
  void append(const Journal::Lock& lock, Journal& rejects_journal,
              const std::function<SnapshotPtr()>& snapshot);
  bool has_rejects() const { return !write_.rejects.empty() && !environment_.holds_shards; }
  /// Waits for the sync. Call without the lock.
  WriteResult finish();

 private:
  void prepare_rows(Doclist rows, const TableDefinition& definition);
  bool is_repeated(const Journal::Lock& lock);
  bool is_stale(const Journal::Lock& lock);
  SchemaPtr resolve_keys(const TableDefinition& definition, const SchemaPtr& schema,
                         const std::function<SnapshotPtr()>& snapshot);
  void make_reply();
  void append_record(const Journal::Lock& lock, Journal& rejects_journal);

  Environment& environment_;
  Journal& journal_;
  Write write_;
  const std::uint32_t row_count_;
  /// What the rows were split by.
  Partitioning partitioning_;
  wal::Payload payload_;
  Record record_;
  wal::Ticket ticket_;
  WriteResult result_;
};

}  // namespace hermod::table
