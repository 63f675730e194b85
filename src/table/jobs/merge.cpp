#include "table/jobs/merge.h"

#include <algorithm>

#include "table/segments/segment_maker.h"

namespace hermod::table {
namespace {

std::vector<index::MergeInput> inputs_of(std::span<const SegmentEntry> entries) {
  std::vector<index::MergeInput> inputs;
  for (const SegmentEntry& entry : entries) {
    inputs.push_back({*entry.segment, *entry.deleted});
  }
  return inputs;
}

}  // namespace

MergeLimits merge_limits(const Environment& environment, Phase phase) {
  const std::size_t memory = environment.memory.jobs.limit();
  if (phase == Phase::kRam) {
    // Several of these may run beside one on disk, and their outputs stay in memory.
    return {.rows = kMaxRamMergeRows, .memory = memory / 4};
  }
  return {.rows = kMaxDiskMergeRows, .memory = memory};
}

std::size_t memory_to_merge(std::span<const SegmentEntry> inputs) {
  return index::merge_memory(inputs_of(inputs));
}

std::vector<SegmentSize> sizes_of(std::span<const SegmentEntry> segments) {
  std::vector<SegmentSize> sizes;
  for (const SegmentEntry& entry : segments) {
    sizes.push_back({entry.live_rows(), entry.deleted->size(), memory_to_merge({&entry, 1})});
  }
  return sizes;
}

SegmentRun run_of(const SegmentRun& group, MergeRange range) {
  const auto run = std::span(group).subspan(range.first, range.count);
  return {run.begin(), run.end()};
}

Merge::Merge(Environment& environment, SegmentList& segments, const TableDefinition& definition,
             SegmentRun inputs, const Workers& workers, std::function<void()> checkpoint)
    : inputs_(std::move(inputs)) {
  Reservation working_memory(environment.memory.jobs);
  working_memory.force_resize(memory_to_merge(inputs_));
  SegmentOrder order{.definition = definition,
                     .entry = inputs_.front(),
                     .sources = inputs_,
                     .workers = workers,
                     .checkpoint = std::move(checkpoint)};
  order.entry.id = segments.new_file_id();
  output_ =
      make_segment(environment, segments.files(), order, [&](const index::SegmentTarget& target) {
        maps_ = index::merge_segments(inputs_of(inputs_), target);
      });
}

void Merge::apply_to(Snapshot& snapshot) const {
  std::vector<SegmentEntry>& entries = snapshot.segments;
  auto deleted = std::make_shared<index::RowSet>();
  std::optional<std::ptrdiff_t> first_place;
  for (std::size_t number = 0; number < inputs_.size(); ++number) {
    const SegmentEntry& input = inputs_[number];
    const auto carry_over = [&](index::RowNumber row) {
      if (maps_[number][row] != index::kDroppedRow) {
        deleted->insert(maps_[number][row]);
      }
    };
    const auto present =
        std::find_if(entries.begin(), entries.end(),
                     [&](const SegmentEntry& entry) { return entry.id == input.id; });
    if (present == entries.end()) {
      // It has lost its last row.
      for (index::RowNumber row = 0; row < input.segment->row_count(); ++row) {
        carry_over(row);
      }
      continue;
    }
    if (present->deleted->size() != input.deleted->size()) {
      present->deleted->for_each(carry_over);
    }
    first_place = first_place.value_or(present - entries.begin());
    entries.erase(present);
  }
  if (first_place) {
    entries.insert(entries.begin() + *first_place, output_)->deleted = std::move(deleted);
  }
}

}  // namespace hermod::table
