#include "table/arrange/generations.h"

#include "table/arrange/chunker.h"
#include "table/arrange/grades.h"
#include "table/arrange/tier_builder.h"
#include "table/catalog/records.h"

namespace hermod::table {
namespace {

DoclistPtr scores_of(const Doclist& rows, const Tiering& tiering) {
  const auto scores = std::make_shared<Doclist>();
  scores->row_count = rows.row_count;
  if (const DocColumn* column = rows.find(tiering.score.column)) {
    DocColumn& copy = scores->columns.emplace_back(DocColumn{column->id, column->type});
    copy.rows.append(column->rows);
    copy.slots.append(column->slots);
  }
  return scores;
}

/// Such a table has no key, so its rows are dealt to the shards in turn.
std::vector<Piece> spread_over_shards(const DoclistPtr& rows, const TableDefinition& definition,
                                      std::uint64_t first_turn) {
  if (definition.shards == 1) {
    return split_into_pieces(rows, definition, 0);
  }
  std::vector<Piece> pieces;
  for (std::uint32_t turn = 0; turn < std::min(definition.shards, rows->row_count); ++turn) {
    Buffer<std::uint32_t> share;
    for (std::uint32_t row = turn; row < rows->row_count; row += definition.shards) {
      share.push_back(row);
    }
    const std::vector<Piece> more = split_into_pieces(std::make_shared<Doclist>(rows->take(share)),
                                                      definition, first_turn + turn);
    pieces.insert(pieces.end(), more.begin(), more.end());
  }
  return pieces;
}

/// What is in RAM was written after the switch began, and belongs to the new generation.
void serve(SegmentList& segments, const SegmentList::Lock& lock,
           const std::vector<SegmentEntry>& generation, const proto::History& history) {
  const auto swap = [&](Snapshot& next) {
    std::erase_if(next.segments, [](const auto& entry) { return entry.phase != Phase::kRam; });
    next.segments.insert(next.segments.begin(), generation.begin(), generation.end());
  };
  segments.prepare_to_save(lock);
  segments.save(lock, swap, history);
}

}  // namespace

NewGeneration::NewGeneration(Environment& environment, const TableDefinition& definition,
                             const QueryRunner& run, const ArrangeJob& job)
    : environment_(environment),
      job_(job),
      memory_(job.memory_bytes / 4, &environment.memory.jobs),
      stash_(environment.scratch, memory_) {
  job.progress.begin("query");
  Chunker chunker(job.chunk_bytes(), [&](DoclistPtr rows) {
    if (definition.tiering) {
      scores_.push_back(stash_.put(scores_of(*rows, *definition.tiering)));
    }
    row_count_ += rows->row_count;
    job.progress.advance(rows->row_count);
    chunks_.push_back(stash_.put(std::move(rows)));
  });
  const RowSink sink = [&](std::span<const ColumnId> columns, const Batch& rows) {
    job.check_running();
    chunker.add(columns, rows);
  };
  run(definition, sink, job.check_running);
  chunker.flush();
}

sort::Boundaries NewGeneration::cut_tiers(const TableDefinition& definition) {
  const Tiering& tiering = *definition.tiering;
  std::vector<std::uint32_t> sizes;
  for (const Stash::Receipt& chunk : scores_) {
    sizes.push_back(chunk.row_count);
  }
  const auto picked = sort::pick_sample(definition.options.sampler, sizes, sample_size(tiering));
  std::vector<Grade> sample;
  for (std::size_t chunk = 0; chunk < scores_.size(); ++chunk) {
    const DoclistPtr scores = stash_.take(std::move(scores_[chunk]));
    const std::vector<Grade> grades = grades_of(scores->take(picked[chunk]), tiering);
    sample.insert(sample.end(), grades.begin(), grades.end());
  }
  return sort::Boundaries::of_sample(std::move(sample), tiering.tiers);
}

std::vector<SegmentEntry> NewGeneration::build(SegmentList& segments) {
  const DefinitionPtr definition = segments.snapshot()->definition;
  job_.progress.begin("sort", row_count_);
  TierBuilder builder(environment_, segments, *definition,
                      definition->tiering ? cut_tiers(*definition) : sort::Boundaries(), job_);
  job_.workers.for_each(chunks_.size(), [&](std::size_t chunk, std::size_t /*worker*/) {
    const DoclistPtr rows = stash_.take(std::move(chunks_[chunk]));
    for (const Piece& piece : spread_over_shards(rows, *definition, chunk)) {
      builder.add(piece, chunk);
    }
    job_.progress.advance(rows->row_count);
  });
  job_.progress.begin("build", row_count_);
  return builder.build();
}

void switch_generation(SegmentList& segments, const SegmentList::Lock& lock,
                       const std::vector<SegmentEntry>& fresh, std::int64_t now) {
  proto::History history = segments.history(lock);
  if (history.has_refreshed()) {
    history.mutable_previous()->Clear();
    const SnapshotPtr served = segments.snapshot();
    for (const SegmentEntry& entry : served->segments) {
      if (entry.phase != Phase::kRam) {
        *history.mutable_previous()->add_segments() = to_proto(entry);
      }
    }
  }
  history.set_refreshed(now);
  serve(segments, lock, fresh, history);
}

void restore_generation(SegmentList& segments, const SegmentList::Lock& lock, std::int64_t now) {
  const DefinitionPtr definition = segments.snapshot()->definition;
  proto::History history = segments.history(lock);
  if (!history.has_previous()) {
    fail(ErrorCode::kBadRequest,
         "the table {} has no generation to go back to: each REFRESH keeps one, and ROLLBACK uses "
         "it up",
         definition->name);
  }
  std::vector<SegmentEntry> previous;
  for (const proto::StoredSegment& stored : history.previous().segments()) {
    previous.push_back(segments.open(stored));
  }
  history.clear_previous();
  // So that the schedule does not undo this at once.
  history.set_refreshed(now);
  serve(segments, lock, previous, history);
}

}  // namespace hermod::table
