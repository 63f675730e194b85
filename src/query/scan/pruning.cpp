#include "query/scan/pruning.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "base/error.h"
#include "query/expression/evaluator.h"
#include "query/scan/ranges.h"

namespace hermod::query {
namespace {

using Entries = std::vector<const table::SegmentEntry*>;
using Kind = Expression::Kind;

/// Says no only if the footer proves that no row makes a condition TRUE.
class FooterTest {
 public:
  FooterTest(const ScanRequest& request, const index::Segment& segment)
      : request_(request), segment_(segment) {}

  bool operator()(const ExpressionPtr& condition) const {
    const auto& children = condition->children;
    switch (condition->kind) {
      case Kind::kConstant:
        return !condition->value.is_null() && condition->value.slot() != 0;
      case Kind::kAnd:
        return std::all_of(children.begin(), children.end(), *this);
      case Kind::kOr:
        return std::any_of(children.begin(), children.end(), *this);
      case Kind::kCompare:
      case Kind::kIn:
      case Kind::kLike:
      case Kind::kIsNull: {
        const auto column = bare_column(*children[0]);
        return !column || may_hold(*condition, request_.summary(segment_, *column));
      }
      default:
        return true;
    }
  }

 private:
  bool may_hold(const Expression& test, const index::ColumnSummary& summary) const {
    if (test.kind == Kind::kIsNull) {
      return summary.value_count < segment_.row_count();
    }
    if (summary.layout != index::Layout::kNumbers) {
      return summary.value_count > 0;
    }
    if (test.kind == Kind::kIn) {
      const std::vector<OrderedKey>& keys = test.set->keys();
      const auto first = std::lower_bound(keys.begin(), keys.end(), summary.keys.min);
      return first != keys.end() && *first <= summary.keys.max;
    }
    const auto comparison = ColumnComparison::of(test);
    if (!comparison) {
      return true;
    }
    if (comparison->comparison == Comparison::kNotEqual) {
      return !comparison->keys().covers(summary.keys);
    }
    return comparison->keys().overlaps(summary.keys);
  }

  const ScanRequest& request_;
  const index::Segment& segment_;
};

/// Footers have no bounds on strings, but a partition by a string holds just one.
void prune_by_partition_value(const ScanRequest& request, const ExpressionPtr& condition,
                              Entries& entries) {
  const table::Partitioning& partitioning = request.snapshot->definition->partitioning;
  if (partitioning.unit != table::Partitioning::Unit::kValue) {
    return;
  }
  const std::vector<std::size_t> inputs = inputs_of(*condition);
  if (entries.empty() || inputs.size() != 1 || request.columns[inputs[0]] != partitioning.column ||
      !is_string(request.type(inputs[0]))) {
    return;
  }
  VectorBuilder values(request.type(inputs[0]));
  for (const table::SegmentEntry* entry : entries) {
    values.add(entry->partition);
  }
  Batch batch{.row_count = entries.size(), .columns = std::vector<Vector>(inputs[0] + 1)};
  batch.columns.back() = values.finish();
  Buffer<std::uint32_t> passing;
  try {
    Evaluator(condition).select(batch, passing);
  } catch (const Error&) {
    // The other conditions may leave no row of that partition, so the scan decides.
    return;
  }
  for (std::size_t kept = 0; kept < passing.size(); ++kept) {
    entries[kept] = entries[passing[kept]];
  }
  entries.resize(passing.size());
}

void sort_for_scanning(const ScanRequest& request, Entries& entries) {
  const auto tier = [](const table::SegmentEntry* entry) {
    return entry->tier.value_or(std::numeric_limits<std::uint32_t>::max());
  };
  // The address is the place in the snapshot, where a partition's older segments come first.
  const auto age = [](const table::SegmentEntry* entry) {
    return std::make_tuple(entry->partition.slot(), std::cref(entry->partition.as_string()), entry);
  };
  std::sort(entries.begin(), entries.end(), [&](const auto* left, const auto* right) {
    if (tier(left) != tier(right)) {
      return tier(left) < tier(right);
    }
    return request.row_limit ? age(right) < age(left) : age(left) < age(right);
  });
}

}  // namespace

Entries segments_to_scan(const ScanRequest& request, std::span<const ExpressionPtr> conditions) {
  Entries entries;
  for (const table::SegmentEntry& entry : request.snapshot->segments) {
    if (std::all_of(conditions.begin(), conditions.end(), FooterTest(request, *entry.segment))) {
      entries.push_back(&entry);
    }
  }
  for (const ExpressionPtr& condition : conditions) {
    prune_by_partition_value(request, condition, entries);
  }
  sort_for_scanning(request, entries);
  return entries;
}

}  // namespace hermod::query
