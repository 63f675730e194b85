#include "table/arrange/grades.h"

#include <algorithm>

#include "index/column_reader.h"

namespace hermod::table {
namespace {

constexpr Grade kNullGrade = kMaxKey;

Grade grade_of(OrderedKey key, const Tiering& tiering) {
  return tiering.score.descending ? ~key : key;
}

/// The segments of the largest shard if they can stand for the others; else all.
std::vector<const SegmentEntry*> segments_to_sample(std::span<const SegmentEntry> segments,
                                                    const TableDefinition& definition) {
  std::vector<std::uint64_t> shard_rows(definition.shards);
  for (const SegmentEntry& entry : segments) {
    shard_rows[entry.shard] += entry.live_rows();
  }
  const auto largest = std::max_element(shard_rows.begin(), shard_rows.end());
  const bool one_is_enough = definition.has_key() && *largest >= sample_size(*definition.tiering);
  std::vector<const SegmentEntry*> chosen;
  for (const SegmentEntry& entry : segments) {
    if (!one_is_enough || entry.shard == largest - shard_rows.begin()) {
      chosen.push_back(&entry);
    }
  }
  return chosen;
}

/// Turns rising ranks among a segment's live rows into their row numbers.
void skip_deleted(const index::RowSet& deleted, std::vector<index::RowNumber>& rows) {
  auto next = rows.begin();
  std::uint32_t skipped = 0;
  deleted.for_each([&](index::RowNumber gone) {
    for (; next != rows.end() && *next + skipped < gone; ++next) {
      *next += skipped;
    }
    ++skipped;
  });
  for (; next != rows.end(); ++next) {
    *next += skipped;
  }
}

/// The range of grades in each tier.
std::vector<KeyRange> grades_by_tier(std::span<const SegmentEntry> segments,
                                     const TableDefinition& definition) {
  const Tiering& tiering = *definition.tiering;
  const ColumnId score = tiering.score.column;
  std::vector<KeyRange> tiers;
  for (const SegmentEntry& entry : segments) {
    if (!entry.tier || entry.live_rows() == 0) {
      continue;
    }
    tiers.resize(std::max<std::size_t>(tiers.size(), *entry.tier));
    KeyRange& grades = tiers[*entry.tier - 1];
    const auto summary = entry.segment->summary(score, definition.schema->type_of(score));
    if (summary.value_count > 0) {
      grades.include(grade_of(summary.keys.min, tiering));
      grades.include(grade_of(summary.keys.max, tiering));
    }
    if (summary.value_count < entry.segment->row_count()) {
      grades.include(kNullGrade);
    }
  }
  return tiers;
}

}  // namespace

std::vector<Grade> grades_of(const Doclist& rows, const Tiering& tiering) {
  std::vector<Grade> grades(rows.row_count, kNullGrade);
  if (const DocColumn* scores = rows.find(tiering.score.column)) {
    for (std::size_t index = 0; index < scores->size(); ++index) {
      grades[scores->row_of(index)] =
          grade_of(key_of_slot(scores->type, scores->slots[index]), tiering);
    }
  }
  return grades;
}

std::size_t sample_size(const Tiering& tiering) {
  // A tier's share of a random sample is then off by about 2%.
  constexpr std::size_t kRowsPerTier = 2500;
  constexpr std::size_t kLeastRows = 20'000;
  return std::max(kLeastRows, kRowsPerTier * tiering.tiers);
}

std::vector<Grade> sample_grades(std::span<const SegmentEntry> segments,
                                 const TableDefinition& definition) {
  const Tiering& tiering = *definition.tiering;
  const Type type = definition.schema->type_of(tiering.score.column);
  const std::vector<const SegmentEntry*> splits = segments_to_sample(segments, definition);
  std::vector<std::uint32_t> sizes;
  for (const SegmentEntry* entry : splits) {
    sizes.push_back(entry->live_rows());
  }
  auto picked = sort::pick_sample(definition.options.sampler, sizes, sample_size(tiering));

  std::vector<Grade> grades;
  for (std::size_t split = 0; split < splits.size(); ++split) {
    if (picked[split].empty()) {
      continue;
    }
    skip_deleted(*splits[split]->deleted, picked[split]);
    index::ColumnReader reader(*splits[split]->segment, tiering.score.column, type);
    const Vector scores = reader.fetch(picked[split]);
    for (std::size_t row = 0; row < scores.size(); ++row) {
      const OrderedKey key = key_of_slot(type, scores.slot_at(row));
      grades.push_back(scores.is_null(row) ? kNullGrade : grade_of(key, tiering));
    }
  }
  return grades;
}

bool tiers_overlap(std::span<const SegmentEntry> segments, const TableDefinition& definition) {
  std::vector<KeyRange> tiers = grades_by_tier(segments, definition);
  std::erase_if(tiers, [](const KeyRange& grades) { return grades.empty(); });
  const auto overlap = [](const KeyRange& better, const KeyRange& worse) {
    return worse.min <= better.max;
  };
  return std::ranges::adjacent_find(tiers, overlap) != tiers.end();
}

std::optional<sort::Boundaries> present_boundaries(std::span<const SegmentEntry> segments,
                                                   const TableDefinition& definition) {
  std::vector<Grade> worst_grades;
  for (const KeyRange& grades : grades_by_tier(segments, definition)) {
    if (grades.empty() || (!worst_grades.empty() && grades.min <= worst_grades.back())) {
      return std::nullopt;
    }
    worst_grades.push_back(grades.max);
  }
  if (worst_grades.empty()) {
    return std::nullopt;
  }
  worst_grades.pop_back();
  return sort::Boundaries(std::move(worst_grades));
}

}  // namespace hermod::table
