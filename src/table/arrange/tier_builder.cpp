#include "table/arrange/tier_builder.h"

#include <algorithm>

#include "table/arrange/grades.h"
#include "table/jobs/merge.h"
#include "table/segments/segment_maker.h"

namespace hermod::table {
namespace {

/// A build holds its rows, and twice as much while it sorts and indexes them.
constexpr std::size_t kBuildExpansion = 3;
/// Keeps each column of a segment far below the 4 GiB that it may have.
constexpr std::size_t kMaxSegmentBytes = 1 << 30;

}  // namespace

TierBuilder::TierBuilder(Environment& environment, SegmentList& segments,
                         const TableDefinition& definition, sort::Boundaries boundaries,
                         const ArrangeJob& job)
    : environment_(environment),
      segments_(segments),
      definition_(definition),
      boundaries_(std::move(boundaries)),
      job_(job),
      stash_memory_(job.memory_bytes / 4, &environment.memory.jobs),
      stash_(environment.scratch, stash_memory_) {}

void TierBuilder::Pile::add(std::uint64_t turn, Stash::Receipt part) {
  rows += part.row_count;
  bytes += part.bytes;
  parts.emplace(turn, std::move(part));
}

void TierBuilder::add(const Piece& piece, std::uint64_t turn) {
  job_.check_running();
  if (boundaries_.range_count() == 1) {
    put(piece, 0, piece.rows, turn);
    return;
  }
  const std::vector<Grade> grades = grades_of(*piece.rows, *definition_.tiering);
  std::vector<Buffer<std::uint32_t>> rows_by_range(boundaries_.range_count());
  for (std::uint32_t row = 0; row < grades.size(); ++row) {
    rows_by_range[boundaries_.range_of(grades[row])].push_back(row);
  }
  for (std::size_t range = 0; range < rows_by_range.size(); ++range) {
    if (!rows_by_range[range].empty()) {
      put(piece, range, std::make_shared<Doclist>(piece.rows->take(rows_by_range[range])), turn);
    }
  }
}

void TierBuilder::put(const Piece& piece, std::size_t range, DoclistPtr rows, std::uint64_t turn) {
  Stash::Receipt part = stash_.put(std::move(rows));
  const Value& partition = piece.partition;
  const std::lock_guard lock(mutex_);
  Pile& pile =
      piles_[{piece.shard, range, partition.is_null(), partition.slot(), partition.as_string()}];
  pile.entry = {.shard = piece.shard, .partition = partition, .phase = Phase::kDisk};
  if (definition_.tiering) {
    pile.entry.tier = static_cast<std::uint32_t>(range + 1);
  }
  pile.add(turn, std::move(part));
}

/// Into as few as memory allows, of about equal size.
void TierBuilder::cut_into_segments(Pile pile, std::vector<Pile>& planned) {
  const std::size_t worker_bytes =
      (job_.memory_bytes - stash_memory_.limit()) / job_.workers.count();
  const std::size_t most_bytes =
      std::clamp<std::size_t>(worker_bytes / kBuildExpansion, 1, kMaxSegmentBytes);
  const std::size_t count = 1 + std::max(pile.bytes / most_bytes, pile.rows / kMaxDiskMergeRows);
  bool is_full = true;
  for (auto& [turn, part] : pile.parts) {
    if (is_full) {
      planned.push_back({.entry = pile.entry});
      planned.back().entry.id = segments_.new_file_id();
    }
    Pile& segment = planned.back();
    segment.add(turn, std::move(part));
    is_full =
        (segment.bytes * count >= pile.bytes && count > 1) || segment.rows >= kMaxDiskMergeRows;
  }
}

std::vector<SegmentEntry> TierBuilder::build() {
  std::vector<Pile> planned;
  for (auto& [place, pile] : std::exchange(piles_, {})) {
    cut_into_segments(std::move(pile), planned);
  }
  std::vector<SegmentEntry> entries(planned.size());
  job_.workers.for_each(planned.size(), [&](std::size_t task, std::size_t /*worker*/) {
    entries[task] = build_segment(std::move(planned[task]));
    job_.progress.advance(entries[task].live_rows());
  });
  return entries;
}

SegmentEntry TierBuilder::build_segment(Pile pile) {
  Reservation working_memory(environment_.memory.jobs);
  working_memory.force_resize(pile.bytes * kBuildExpansion);
  std::vector<DoclistPtr> held;
  std::vector<const Doclist*> doclists;
  for (auto& [turn, part] : pile.parts) {
    doclists.push_back(held.emplace_back(stash_.take(std::move(part))).get());
  }
  const SegmentOrder order{.definition = definition_,
                           .entry = pile.entry,
                           .workers = job_.workers,
                           .checkpoint = job_.check_running};
  return make_segment(
      environment_, segments_.files(), order,
      [&](const index::SegmentTarget& target) { index::build_segment(doclists, target); });
}

}  // namespace hermod::table
