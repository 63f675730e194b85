#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>

#include "base/vector.h"
#include "table/journal/piece.h"
#include "table/snapshot.h"

namespace hermod::table {

/// Turns the rows of batches or of segments into doclists of about one size. One thread at a time.
class Chunker {
 public:
  /// Gets no empty doclist.
  using Sink = std::function<void(DoclistPtr)>;

  Chunker(std::size_t chunk_bytes, Sink sink) : chunk_bytes_(chunk_bytes), sink_(std::move(sink)) {}

  void add(std::span<const ColumnId> columns, const Batch& rows);
  /// The live rows of the blocks from `first` up to `end`, with their hidden columns.
  void add(const SegmentEntry& entry, const Schema& schema, index::BlockNumber first,
           index::BlockNumber end);
  /// Hands on the rows that it holds.
  void flush();

 private:
  void add_values(ColumnId id, const Vector& values);
  void end_rows(std::size_t count);

  const std::size_t chunk_bytes_;
  const Sink sink_;
  std::map<ColumnId, DocColumn> columns_;
  std::uint32_t row_count_ = 0;
};

}  // namespace hermod::table
