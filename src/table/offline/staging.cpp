#include "table/offline/staging.h"

#include <algorithm>

#include "table/catalog/records.h"
#include "table/remote/remote.h"
#include "table/segments/segment_maker.h"

namespace hermod::table {
namespace {

/// Left for the rows that are written until the switch. It is more than a day's.
constexpr RowId kRowIdGap = RowId{1} << 36;
/// A copy holds 8 bytes for each row, and a few requests.
constexpr std::size_t kMaxParallelCopies = 4;
constexpr std::size_t kCopyBytesPerRow = 8;

index::SegmentPtr open_built(const proto::BuiltSegment& built, storage::RemoteReader& reader,
                             storage::BlockCache& cache) {
  const auto open = [&](const std::string& name) -> storage::PagedFilePtr {
    const auto file = std::ranges::find(built.files(), name, &proto::RemoteFile::name);
    if (file == built.files().end()) {
      fail(ErrorCode::kDamagedData, "a part of the build does not list its file {}", name);
    }
    return std::make_shared<storage::PagedFile>(reader.open(file->key(), file->bytes()), cache);
  };
  return std::make_shared<index::Segment>(
      open(segment_file_name(built.entry().id())),
      [&](index::TextFileId id) { return open(text_file_name(id)); });
}

/// A write would mark such a column, so that it stays a BIGINT.
void check_can_widen(const index::Segment& segment, const Schema& schema, std::string_view build) {
  constexpr OrderedKey kMostExact = OrderedKey{1} << 53;
  for (ColumnId id = 0; id < schema.columns().size(); ++id) {
    const ColumnDef& column = schema.column(id);
    if (column.type != Type::kBigint || column.declared || column.exceeds_double) {
      continue;
    }
    const index::ColumnSummary summary = segment.summary(id, column.type);
    if (summary.value_count > 0 &&
        (summary.keys.min < -kMostExact || summary.keys.max > kMostExact)) {
      fail(ErrorCode::kBadRequest,
           "the build '{}' has integers in {} that a DOUBLE would change, and the table's column "
           "is inferred and may become one. Attach it to a table that declares the column",
           build, column.name);
    }
  }
}

}  // namespace

StagedBuild stage_build(Environment& environment, SegmentList& segments,
                        const TableDefinition& definition, const proto::Build& build,
                        RowId next_row_id, const ArrangeJob& job) {
  // Each byte is read once, so the cache on disk is left out.
  storage::RemoteReader reader(environment.remote->store(), environment.cache, nullptr, 0);
  std::vector<index::SegmentPtr> sources(build.segments_size());
  job.workers.for_each(sources.size(), [&](std::size_t task, std::size_t /*worker*/) {
    job.check_running();
    sources[task] = open_built(build.segments(static_cast<int>(task)), reader, environment.cache);
    check_can_widen(*sources[task], *definition.schema, build.name());
  });

  StagedBuild staged{.name = build.name(),
                     .fingerprint = build.fingerprint(),
                     .first_row_id = next_row_id + kRowIdGap,
                     .end_row_id = next_row_id + kRowIdGap};
  std::vector<RowId> first_ids;
  for (std::size_t place = 0; place < sources.size(); ++place) {
    staged.segments.push_back(from_proto(build.segments(static_cast<int>(place)).entry()));
    staged.segments.back().id = segments.new_file_id();
    first_ids.push_back(staged.end_row_id);
    staged.end_row_id += sources[place]->row_count();
  }

  job.progress.begin("copy", staged.end_row_id - staged.first_row_id);
  const Workers copiers = job.workers.at_most(kMaxParallelCopies);
  copiers.for_each(sources.size(), [&](std::size_t task, std::size_t /*worker*/) {
    const index::SegmentPtr source = std::move(sources[task]);
    Reservation memory(environment.memory.jobs);
    memory.force_resize(source->row_count() * kCopyBytesPerRow);
    const SegmentOrder order{
        .definition = definition, .entry = staged.segments[task], .checkpoint = job.check_running};
    staged.segments[task] =
        make_segment(environment, segments.files(), order, [&](const index::SegmentTarget& target) {
          index::copy_segment(*source, {kRowIdColumn, first_ids[task]}, target);
        });
    staged.segments[task].deleted = order.entry.deleted;
    job.progress.advance(source->row_count());
  });
  return staged;
}

}  // namespace hermod::table
