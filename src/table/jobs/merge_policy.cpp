#include "table/jobs/merge_policy.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace hermod::table {
namespace {

constexpr std::size_t kMostInputs = 64;
/// Smaller segments cost more to visit than to rewrite, so they all count as this large.
constexpr std::uint32_t kSmallRows = 1024;

/// The longest balanced range that starts at `first`.
MergeRange longest_from(std::span<const SegmentSize> group, std::size_t first, MergeLimits limits) {
  MergeRange best{first, 0};
  std::uint64_t rows = 0;
  std::size_t memory = 0;
  std::uint64_t weight = 0;
  std::uint64_t heaviest = 0;
  for (std::size_t count = 1; count <= std::min(kMostInputs, group.size() - first); ++count) {
    const SegmentSize& added = group[first + count - 1];
    rows += added.live_rows;
    memory += added.memory;
    if (rows > limits.rows || memory > limits.memory) {
      break;
    }
    weight += std::max(added.live_rows, kSmallRows);
    heaviest = std::max<std::uint64_t>({heaviest, added.live_rows, kSmallRows});
    if (count >= kLeastMergeInputs && heaviest * 3 <= weight) {
      best.count = count;
    }
  }
  return best;
}

}  // namespace

std::vector<SegmentRun> merge_groups(std::span<const SegmentEntry> segments, Phase phase) {
  using Key = std::tuple<std::uint32_t, std::uint32_t, bool, std::int64_t, std::string_view>;
  std::map<Key, std::size_t> places;
  std::vector<SegmentRun> groups;
  for (const SegmentEntry& entry : segments) {
    if ((entry.phase == Phase::kRam) != (phase == Phase::kRam)) {
      continue;
    }
    const Value& partition = entry.partition;
    const Key key{entry.shard, entry.tier.value_or(0), partition.is_null(), partition.slot(),
                  partition.as_string()};
    const auto [place, is_new] = places.emplace(key, groups.size());
    if (is_new) {
      groups.emplace_back();
    }
    groups[place->second].push_back(entry);
  }
  return groups;
}

std::vector<SegmentRun> runs_in(std::span<const SegmentEntry> segments, Phase phase) {
  const auto is_in_phase = [phase](const SegmentEntry& entry) { return entry.phase == phase; };
  std::vector<SegmentRun> runs;
  for (const SegmentRun& group : merge_groups(segments, phase)) {
    auto first = std::find_if(group.begin(), group.end(), is_in_phase);
    while (first != group.end()) {
      const auto end = std::find_if_not(first, group.end(), is_in_phase);
      runs.emplace_back(first, end);
      first = std::find_if(end, group.end(), is_in_phase);
    }
  }
  return runs;
}

MergeRange choose_merge(std::span<const SegmentSize> group, MergeLimits limits) {
  MergeRange best;
  for (std::size_t first = 0; first < group.size(); ++first) {
    const MergeRange range = longest_from(group, first, limits);
    if (range.count > best.count) {
      best = range;
    }
  }
  for (std::size_t index = 0; index < group.size() && best.count == 0; ++index) {
    const SegmentSize& size = group[index];
    if (size.deleted_rows >= kSmallRows && size.deleted_rows * 2 >= size.live_rows &&
        size.live_rows <= limits.rows && size.memory <= limits.memory) {
      best = {index, 1};
    }
  }
  return best;
}

std::vector<MergeRange> pack(std::span<const SegmentSize> group, MergeLimits limits) {
  std::vector<MergeRange> ranges;
  std::uint64_t rows = 0;
  std::size_t memory = 0;
  for (std::size_t index = 0; index < group.size(); ++index) {
    rows += group[index].live_rows;
    memory += group[index].memory;
    if (ranges.empty() || rows > limits.rows || memory > limits.memory) {
      ranges.push_back({index, 0});
      rows = group[index].live_rows;
      memory = group[index].memory;
    }
    ++ranges.back().count;
  }
  return ranges;
}

}  // namespace hermod::table
