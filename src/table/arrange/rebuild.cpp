#include "table/arrange/rebuild.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "index/column_reader.h"
#include "table/arrange/chunker.h"
#include "table/arrange/grades.h"
#include "table/arrange/tier_builder.h"
#include "table/keys/row_locator.h"

namespace hermod::table {
namespace {

/// The present tiers are kept until their largest is this much larger than new ones' would be.
constexpr double kMostDrift = 1.2;
/// What one worker reads at a time.
constexpr index::BlockNumber kTaskBlocks = 128;

using Segments = std::vector<SegmentEntry>;

std::vector<Segments> by_shard_and_partition(Segments segments) {
  std::map<std::tuple<std::uint32_t, bool, std::int64_t, std::string>, Segments> places;
  for (SegmentEntry& entry : segments) {
    const Value& partition = entry.partition;
    Segments& group =
        places[{entry.shard, partition.is_null(), partition.slot(), partition.as_string()}];
    group.push_back(std::move(entry));
  }
  std::vector<Segments> groups;
  for (auto& [place, group] : places) {
    groups.push_back(std::move(group));
  }
  return groups;
}

void deal_out(const Segments& inputs, const Schema& schema, const ArrangeJob& job,
              TierBuilder& builder) {
  std::vector<std::pair<const SegmentEntry*, index::BlockNumber>> tasks;
  for (const SegmentEntry& entry : inputs) {
    for (index::BlockNumber first = 0; first < entry.segment->block_count(); first += kTaskBlocks) {
      tasks.emplace_back(&entry, first);
    }
  }
  job.workers.for_each(tasks.size(), [&](std::size_t task, std::size_t /*worker*/) {
    const SegmentEntry& entry = *tasks[task].first;
    const index::BlockNumber first = tasks[task].second;
    Chunker chunker(job.chunk_bytes(), [&](DoclistPtr rows) {
      builder.add({entry.shard, entry.partition, std::move(rows)}, task);
    });
    chunker.add(entry, schema, first, std::min(first + kTaskBlocks, entry.segment->block_count()));
    chunker.flush();
  });
}

/// Adds the ids of the rows that an input has lost since it was read. `present` is null if it has
/// lost them all.
void add_lost_ids(const SegmentEntry& input, const SegmentEntry* present, std::vector<RowId>& ids) {
  if (present != nullptr && present->deleted->size() == input.deleted->size()) {
    return;
  }
  std::vector<index::RowNumber> rows;
  for (index::RowNumber row = 0; row < input.segment->row_count(); ++row) {
    if ((present == nullptr || present->deleted->contains(row)) && !input.deleted->contains(row)) {
      rows.push_back(row);
    }
  }
  const Vector lost = index::ColumnReader(*input.segment, kRowIdColumn, Type::kBigint).fetch(rows);
  ids.insert(ids.end(), lost.values<RowId>(), lost.values<RowId>() + lost.size());
}

/// Puts the outputs in the place of the inputs, with the deletes that came while they were made.
/// Only a table with a key has such deletes: on others, DELETE holds the merges.
void replace(const Segments& inputs, Segments outputs, Snapshot& snapshot) {
  absl::flat_hash_map<std::uint64_t, const SegmentEntry*> present;
  for (const SegmentEntry& input : inputs) {
    present[input.id] = nullptr;
  }
  for (const SegmentEntry& entry : snapshot.segments) {
    if (const auto found = present.find(entry.id); found != present.end()) {
      found->second = &entry;
    }
  }
  std::vector<RowId> lost;
  for (const SegmentEntry& input : inputs) {
    add_lost_ids(input, present[input.id], lost);
  }
  std::sort(lost.begin(), lost.end());
  for (SegmentEntry& output : outputs) {
    auto deleted = std::make_shared<index::RowSet>();
    for (const index::RowNumber row : locate_rows(*output.segment, lost)) {
      deleted->insert(row);
    }
    output.deleted = std::move(deleted);
  }

  Segments& entries = snapshot.segments;
  const auto is_input = [&](const SegmentEntry& entry) { return present.contains(entry.id); };
  const auto place = std::find_if(entries.begin(), entries.end(), is_input) - entries.begin();
  std::erase_if(entries, is_input);
  entries.insert(entries.begin() + place, outputs.begin(), outputs.end());
}

}  // namespace

bool needs_rebuild(const Snapshot& snapshot) {
  const Segments& segments = snapshot.segments;
  return std::any_of(segments.begin(), segments.end(),
                     [](const auto& entry) { return !entry.tier; }) ||
         (!segments.empty() && !present_boundaries(segments, *snapshot.definition));
}

RebuildPlan plan_rebuild(const Snapshot& snapshot, RebuildScope scope) {
  const TableDefinition& definition = *snapshot.definition;
  Segments stored = snapshot.segments;
  std::erase_if(stored, [](const SegmentEntry& entry) { return entry.phase == Phase::kRam; });
  const std::vector<Grade> sample = sample_grades(stored, definition);
  sort::Boundaries fresh = sort::Boundaries::of_sample(sample, definition.tiering->tiers);

  std::optional<sort::Boundaries> present = present_boundaries(stored, definition);
  if (scope == RebuildScope::kWhole || !present ||
      static_cast<double>(present->largest_share(sample)) >
          kMostDrift * static_cast<double>(fresh.largest_share(sample))) {
    return {std::move(fresh), std::move(stored)};
  }
  std::erase_if(stored, [](const SegmentEntry& entry) { return entry.tier.has_value(); });
  return {std::move(*present), std::move(stored)};
}

void rebuild_tiers(Environment& environment, SegmentList& segments, RebuildPlan plan,
                   const ArrangeJob& job) {
  const DefinitionPtr definition = segments.snapshot()->definition;
  std::uint64_t rows = 0;
  for (const SegmentEntry& entry : plan.inputs) {
    rows += entry.live_rows();
  }
  job.progress.begin("build", rows);
  std::vector<Segments> groups = by_shard_and_partition(std::move(plan.inputs));

  const Workers lanes = job.workers.at_most(groups.size());
  ArrangeJob share = job;
  share.workers = job.workers.at_most(job.workers.count() / lanes.count());
  share.memory_bytes /= lanes.count();
  lanes.for_each(groups.size(), [&](std::size_t task, std::size_t /*worker*/) {
    const Segments inputs = std::move(groups[task]);
    segments.prepare_to_save(segments.lock_for_change());
    TierBuilder builder(environment, segments, *definition, plan.boundaries, share);
    deal_out(inputs, *definition->schema, share, builder);
    const Segments outputs = builder.build();

    const SegmentList::Lock lock = segments.lock_for_change();
    proto::History history = segments.history(lock);
    history.set_rebuilt(environment.clock.timestamp());
    segments.save(
        lock, [&](Snapshot& next) { replace(inputs, outputs, next); }, history);
  });
}

}  // namespace hermod::table
