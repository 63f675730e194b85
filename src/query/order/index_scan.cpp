#include "query/order/index_scan.h"

#include <algorithm>

#include "index/column_reader.h"
#include "query/scan/table_scan.h"

namespace hermod::query {
namespace {

/// Sorting a row costs about as much as filtering this many.
constexpr std::uint64_t kRowsFilteredPerSorted = 8;

/// How many leading keys rows in a stored order have in order, read one way or the other.
std::size_t keys_served(std::span<const SortColumn> stored, std::span<const OrderKey> keys,
                        const ScanRequest& scan) {
  std::size_t count = 0;
  while (count < std::min(stored.size(), keys.size())) {
    const OrderKey& key = keys[count];
    const bool backward = keys[0].ordering.descending() != stored[0].descending;
    const std::optional<std::size_t> column = rising_input(*key.expression);
    if (!column || scan.columns[*column] != stored[count].column ||
        key.ordering.descending() != (stored[count].descending != backward)) {
      break;
    }
    ++count;
    if (!key.expression->is_input()) {
      break;
    }
  }
  return count;
}

bool covers(const index::CoveringIndex& index, const ScanRequest& scan) {
  const std::vector<ColumnId> held = index.columns();
  const auto is_held = [&](ColumnId id) { return std::count(held.begin(), held.end(), id) > 0; };
  const auto has_copy = [&](const table::SegmentEntry& entry) {
    return entry.segment->copy_for(index) != nullptr;
  };
  const std::vector<table::SegmentEntry>& segments = scan.snapshot->segments;
  return std::all_of(scan.columns.begin(), scan.columns.end(), is_held) &&
         std::all_of(segments.begin(), segments.end(), has_copy);
}

std::shared_ptr<const index::RowSet> deleted_in_copy(const index::RowSet& deleted,
                                                     const index::Segment& copy) {
  auto moved = std::make_shared<index::RowSet>();
  index::ColumnReader reader(copy, index::kCopyPlaceColumn, Type::kBigint);
  std::array<OrderedKey, index::kBlockRows> places;
  for (index::BlockNumber block = 0; block < copy.block_count(); ++block) {
    if (const index::RowMask* rows = deleted.block(block); rows != nullptr && !rows->empty()) {
      reader.read_keys(block, places.data());
      rows->for_each(
          [&](std::uint32_t row) { moved->insert(static_cast<index::RowNumber>(places[row])); });
    }
  }
  return moved;
}

ScanRequest scan_of_copies(ScanRequest scan, const index::CoveringIndex& index) {
  /// Keeps the segments that the copies lie in.
  struct Copies {
    table::SnapshotPtr source;
    table::Snapshot snapshot;
  };
  const auto copies = std::make_shared<Copies>(Copies{scan.snapshot, *scan.snapshot});
  for (table::SegmentEntry& entry : copies->snapshot.segments) {
    entry.segment = entry.segment->copy_for(index);
    if (!entry.deleted->empty()) {
      entry.deleted = deleted_in_copy(*entry.deleted, *entry.segment);
    }
  }
  scan.snapshot = {copies, &copies->snapshot};
  return scan;
}

std::uint64_t candidate_blocks(const ScanRequest& request) {
  QueryContext uncounted;
  TableScan scan(request, uncounted);
  std::uint64_t blocks = 0;
  for (SegmentIndex segment = 0; segment < scan.segment_count(); ++segment) {
    scan.candidates(segment).for_each([&](index::BlockNumber /*block*/) { ++blocks; });
  }
  return blocks;
}

}  // namespace

std::optional<IndexScan> find_index_scan(const ScanRequest& scan, std::span<const OrderKey> keys,
                                         const QueryContext& context) {
  const std::optional<OrderStrategy> forced = context.order_overrides().strategy;
  if (context.is_plain() || (forced && forced != OrderStrategy::kIndexOrder)) {
    return std::nullopt;
  }
  const table::TableDefinition& table = *scan.snapshot->definition;
  const index::CoveringIndex* best = nullptr;
  std::size_t most_keys = keys_served(table.order, keys, scan);
  for (const index::CoveringIndex& index : table.indexes) {
    if (const std::size_t served = keys_served(index.keys, keys, scan);
        served > most_keys && covers(index, scan)) {
      best = &index;
      most_keys = served;
    }
  }
  if (best == nullptr) {
    return std::nullopt;
  }
  ScanRequest copies = scan_of_copies(scan, *best);
  if (!forced && !scan.conditions.empty() &&
      candidate_blocks(scan) * kRowsFilteredPerSorted < candidate_blocks(copies)) {
    return std::nullopt;
  }
  return IndexScan{best->name, std::move(copies)};
}

}  // namespace hermod::query
