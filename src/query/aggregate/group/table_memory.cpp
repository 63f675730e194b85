#include "query/aggregate/group/table_memory.h"

#include <algorithm>
#include <string>

#include "base/error.h"

namespace hermod::query {
namespace {

/// By then there are a million partitions, and one that is still too large has a giant group.
constexpr int kMaxLevel = 4;
/// Granted even while other workers hold the whole budget, so that each spill is worth writing.
constexpr std::size_t kGuaranteedBytes = 256 << 10;
/// Counting in steps keeps the workers from touching the shared counter in every batch.
constexpr std::size_t kCountingStepBytes = 16 << 10;

std::size_t bytes_needed(const GroupTable& table, Addition addition) {
  const std::size_t bytes = table.bytes_for(addition.rows) + addition.state_bytes;
  return (bytes / kCountingStepBytes + 1) * kCountingStepBytes;
}

bool gathers_values(const AggregateCall& call) {
  return call.kind() == AggregateKind::kContinuousQuantile ||
         call.kind() == AggregateKind::kDiscreteQuantile;
}

}  // namespace

TableMemory::TableMemory(const GroupShape& shape, QueryContext& context, int level)
    : shape_(shape),
      context_(context),
      level_(level),
      can_spill_(!context.spill_directory().empty() && !shape.keys.empty() && level < kMaxLevel),
      // The other half is for what is being spilled or merged, and for the operators above.
      share_bytes_(context.memory().limit() / 2 / context.workers().count()),
      spilled_(context.spill_directory(), level) {}

bool TableMemory::try_reserve(GroupTable& table, Addition addition) const {
  const std::size_t bytes = bytes_needed(table, addition);
  if (can_spill_ && bytes <= kGuaranteedBytes) {
    table.reservation().force_resize(bytes);
  } else if ((can_spill_ && bytes > share_bytes_) || !table.reservation().try_resize(bytes)) {
    return false;
  }
  table.reserve(addition.rows);
  return true;
}

void TableMemory::reserve(GroupTable& table, Addition addition) const {
  if (!table.reservation().try_resize(bytes_needed(table, addition))) {
    refuse(table);
  }
  table.reserve(addition.rows);
}

void TableMemory::refuse(const GroupTable& table) const {
  if (const auto call = std::ranges::find_if(shape_.calls, gathers_values);
      call != shape_.calls.end()) {
    context_.fail_over_budget(to_string(*call) + ", which keeps every value of a group,",
                              "Use approx_quantile, narrow the query");
  }
  if (shape_.keys.empty()) {
    context_.fail_over_budget("The aggregation", "Compute fewer aggregates");
  }
  std::string keys;
  for (const ExpressionPtr& key : shape_.keys) {
    keys += (keys.empty() ? "" : ", ") + to_string(*key);
  }
  context_.fail_over_budget(fmt::format("Grouping by {}, at {} groups,", keys, table.bound()),
                            "Narrow the query, group by a field with fewer values");
}

}  // namespace hermod::query
