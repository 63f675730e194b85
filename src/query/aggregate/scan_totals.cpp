#include "query/aggregate/scan_totals.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "query/aggregate/accumulator/accumulator.h"
#include "query/scan/scan_reader.h"
#include "sort/batches.h"

namespace hermod::query {
namespace {

bool counts_rows(const AggregateCall& call) {
  return call.arguments.empty() && !call.filter;
}

bool is_in_footers(const AggregateCall& call) {
  if (call.filter || call.duplicates == Duplicates::kDropped || call.arguments.size() != 1 ||
      !call.arguments.front()->is_input()) {
    return false;
  }
  const bool is_extreme = call.kind() == AggregateKind::kMin || call.kind() == AggregateKind::kMax;
  return call.kind() == AggregateKind::kCount || (is_extreme && !is_string(call.type));
}

bool footers_are_exact(TableScan& scan) {
  for (SegmentIndex segment = 0; segment < scan.segment_count(); ++segment) {
    if (!scan.keeps_every_row(segment)) {
      return false;
    }
  }
  return true;
}

std::int64_t count_matches(TableScan& scan) {
  std::atomic<std::int64_t> total = 0;
  std::vector<SegmentIndex> filtered;
  for (SegmentIndex segment = 0; segment < scan.segment_count(); ++segment) {
    if (scan.keeps_every_row(segment)) {
      total += scan.segment(segment).row_count();
    } else {
      filtered.push_back(segment);
    }
  }
  scan.for_each_morsel(filtered, [&](std::size_t, ScanReader& reader, const Morsel& morsel) {
    std::int64_t count = 0;
    for (const index::BlockNumber block : morsel.blocks) {
      count += reader.matches(block).count();
    }
    total += count;
    return Flow::kMore;
  });
  return total;
}

Value total_from_footers(const TableScan& scan, const AggregateCall& call) {
  std::int64_t count = 0;
  KeyRange keys;
  for (SegmentIndex segment = 0; segment < scan.segment_count(); ++segment) {
    const index::ColumnSummary summary = scan.summary(segment, call.arguments.front()->input);
    if (summary.value_count != 0) {
      count += summary.value_count;
      keys.include(summary.keys.min);
      keys.include(summary.keys.max);
    }
  }
  if (call.kind() == AggregateKind::kCount) {
    return Value::bigint(count);
  }
  const OrderedKey key = call.kind() == AggregateKind::kMin ? keys.min : keys.max;
  return count == 0 ? Value::null(call.type)
                    : Value::of_slot(call.type, slot_of_key(call.type, key));
}

}  // namespace

std::optional<Batch> totals_without_values(TableScan& scan, std::span<const AggregateCall> calls) {
  const auto needs_no_values = [](const AggregateCall& call) {
    return counts_rows(call) || is_in_footers(call);
  };
  if (!std::ranges::all_of(calls, needs_no_values) ||
      (std::ranges::any_of(calls, is_in_footers) && !footers_are_exact(scan))) {
    return std::nullopt;
  }
  const Value rows = Value::bigint(count_matches(scan));
  Batch totals{.row_count = 1};
  for (const AggregateCall& call : calls) {
    const Value total = counts_rows(call) ? rows : total_from_footers(scan, call);
    totals.columns.push_back(Vector::repeated(total, 1));
  }
  return totals;
}

Batch states_of(const Batch& totals, std::span<const AggregateCall> calls) {
  constexpr GroupNumber kOnlyGroup = 0;
  std::vector<AccumulatorPtr> states;
  Batch partial{.row_count = 1};
  for (const Vector& total : totals.columns) {
    const AggregateCall& call = calls[states.size()];
    Accumulator& state = *states.emplace_back(make_accumulator(call));
    state.reserve(1);
    if (call.kind() == AggregateKind::kCount) {
      state.update({.row_count = static_cast<std::size_t>(total.slot_at(0))}, {});
    } else if (!total.is_null(0)) {
      state.update({.row_count = 1}, {&total, 1});
    }
    partial.columns.push_back(state.save({&kOnlyGroup, 1}));
  }
  return sort::with_own_strings(std::move(partial));
}

}  // namespace hermod::query
