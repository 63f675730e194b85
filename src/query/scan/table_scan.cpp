#include "query/scan/table_scan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "query/scan/pruning.h"
#include "query/scan/rising_comparison.h"
#include "query/scan/scan_reader.h"
#include "query/scan/scan_request.h"
#include "query/scan/segment_state.h"

namespace hermod::query {
namespace {

/// Enough to make the taking of a morsel cheap beside its work, and few enough to share out evenly.
constexpr index::BlockNumber kMorselBlocks = 32;
using MorselBlocks = std::array<index::BlockNumber, kMorselBlocks>;

std::span<const index::BlockNumber> list_candidates(const index::BlockSet& candidates,
                                                    index::BlockNumber first, MorselBlocks& list) {
  static_assert(kMorselBlocks == 32);
  std::size_t count = 0;
  auto bits = static_cast<std::uint32_t>(candidates.words()[first / 64] >> (first % 64));
  for (; bits != 0; bits &= bits - 1) {
    list[count++] = first + std::countr_zero(bits);
  }
  return {list.data(), count};
}

}  // namespace

TableScan::TableScan(const ScanRequest& request, QueryContext& context)
    : request_(request), context_(context), readers_(context.workers().count()) {
  std::span<const ExpressionPtr> pruning_conditions;
  if (context.is_plain()) {
    conditions_ = request.conditions;
  } else {
    for (const ExpressionPtr& condition : request.conditions) {
      const auto parts = conjuncts_of(invert_rising_comparisons(condition, request));
      conditions_.insert(conditions_.end(), parts.begin(), parts.end());
    }
    pruning_conditions = conditions_;
  }
  for (const table::SegmentEntry* entry : segments_to_scan(request, pruning_conditions)) {
    segments_.push_back(std::make_unique<SegmentState>(*entry));
  }
  context.stats().segments_total += request.snapshot->segments.size();
}

TableScan::~TableScan() = default;

std::size_t TableScan::column_count() const {
  return request_.output_count;
}

ColumnId TableScan::column_id(std::size_t column) const {
  return request_.columns[column];
}

Type TableScan::type(std::size_t column) const {
  return request_.type(column);
}

SegmentIndex TableScan::segment_count() const {
  return static_cast<SegmentIndex>(segments_.size());
}

const index::Segment& TableScan::segment(SegmentIndex segment) const {
  return *segments_[segment]->entry.segment;
}

std::optional<std::uint32_t> TableScan::tier(SegmentIndex segment) const {
  return segments_[segment]->entry.tier;
}

std::size_t TableScan::snapshot_position(SegmentIndex segment) const {
  return &segments_[segment]->entry - request_.snapshot->segments.data();
}

index::ColumnSummary TableScan::summary(SegmentIndex segment, std::size_t column) const {
  return request_.summary(this->segment(segment), column);
}

const index::BlockSet& TableScan::candidates(SegmentIndex segment) {
  return filter(segment).predicate->candidates;
}

bool TableScan::keeps_every_row(SegmentIndex segment) {
  if (context_.is_plain() || !segments_[segment]->entry.deleted->empty()) {
    return false;
  }
  const SegmentFilter& prepared = filter(segment);
  return prepared.predicate->matches_every_row && prepared.residuals.empty();
}

const SegmentFilter& TableScan::filter(SegmentIndex segment) {
  SegmentState& state = *segments_[segment];
  if (!state.prepared) {
    const std::lock_guard lock(state.preparing);
    prepare(state);
  }
  return state.filter;
}

void TableScan::prepare(SegmentState& state) {
  if (state.prepared) {
    return;
  }
  state.filter = context_.is_plain() ? plain_filter(*state.entry.segment, conditions_.size())
                                     : translate_filter(request_, state.entry.segment, conditions_);
  state.prepared = true;
}

/// While another worker prepares the first segment, this one prepares those that come next.
void TableScan::prepare_first_or_later(std::span<const SegmentIndex> segments) {
  const SegmentState& first = *segments_[segments.front()];
  for (auto next = segments.begin(); next != segments.end() && !first.prepared; ++next) {
    SegmentState& state = *segments_[*next];
    if (const std::unique_lock lock(state.preparing, std::try_to_lock); lock) {
      prepare(state);
    }
  }
}

std::shared_ptr<const Dictionary> TableScan::dictionary(SegmentIndex segment, std::size_t column) {
  if (context_.is_plain() || !is_string(type(column))) {
    return nullptr;
  }
  SegmentState& state = *segments_[segment];
  const std::lock_guard lock(state.dictionaries_mutex);
  state.dictionaries.resize(request_.columns.size());
  std::shared_ptr<const Dictionary>& dictionary = state.dictionaries[column];
  if (dictionary == nullptr) {
    dictionary = index::open_dictionary(state.entry.segment, column_id(column));
  }
  return dictionary;
}

void TableScan::release_dictionaries(SegmentIndex segment) {
  SegmentState& state = *segments_[segment];
  const std::lock_guard lock(state.dictionaries_mutex);
  state.dictionaries.clear();
}

ScanReader& TableScan::reader(std::size_t worker) {
  std::unique_ptr<ScanReader>& reader = readers_[worker];
  if (reader == nullptr) {
    reader = std::make_unique<ScanReader>(*this);
  }
  return *reader;
}

void TableScan::for_each_morsel(const MorselVisitor& visit) {
  std::vector<SegmentIndex> all(segment_count());
  std::iota(all.begin(), all.end(), 0);
  for_each_morsel(all, visit);
}

void TableScan::for_each_morsel(std::span<const SegmentIndex> segments,
                                const MorselVisitor& visit) {
  std::vector<std::size_t> first_task{0};
  for (const SegmentIndex each : segments) {
    const std::size_t morsels = (segment(each).block_count() + kMorselBlocks - 1) / kMorselBlocks;
    first_task.push_back(first_task.back() + morsels);
  }
  context_.for_each_task_while(first_task.back(), [&](std::size_t task, std::size_t worker) {
    const std::size_t position =
        std::upper_bound(first_task.begin(), first_task.end(), task) - first_task.begin() - 1;
    prepare_first_or_later(segments.subspan(position));

    const SegmentIndex current = segments[position];
    const auto first = static_cast<index::BlockNumber>(task - first_task[position]) * kMorselBlocks;
    MorselBlocks blocks;
    const Morsel morsel{current, list_candidates(candidates(current), first, blocks)};
    if (morsel.blocks.empty()) {
      return true;
    }
    ScanReader& own = reader(worker);
    own.open(current);
    return visit(worker, own, morsel) == Flow::kMore;
  });
  report_stats();
}

void TableScan::report_stats() {
  for (const std::unique_ptr<ScanReader>& each : readers_) {
    if (each != nullptr) {
      context_.stats().rows_scanned += each->take_rows_scanned();
    }
  }
}

}  // namespace hermod::query
