#include "table/segments/segment_list.h"

#include <algorithm>

#include "table/catalog/records.h"

namespace hermod::table {

Checkpoint checkpoint_of(const proto::Manifest& manifest) {
  Checkpoint checkpoint{.replay_position = manifest.replay_position(),
                        .definition = from_proto(manifest.definition()),
                        .next_row_id = static_cast<RowId>(manifest.next_row_id())};
  for (const proto::SourcePosition& position : manifest.positions()) {
    checkpoint.positions[{position.source(), position.partition()}] = from_proto(position);
  }
  return checkpoint;
}

SegmentList::SegmentList(Environment& environment, TableId table, const proto::Manifest& manifest,
                         Checkpoint checkpoint)
    : environment_(environment),
      table_(table),
      files_(std::make_shared<SegmentFiles>(environment.files, environment.cache,
                                            environment.layout.table(table),
                                            files_named_by(manifest))),
      next_file_id_(manifest.next_file_id()),
      saved_(std::move(checkpoint)),
      history_(manifest.history()),
      saved_files_(files_named_by(manifest)),
      unopened_(manifest.segments().begin(), manifest.segments().end()),
      is_open_(unopened_.empty()),
      snapshot_(std::make_shared<Snapshot>(Snapshot{.definition = saved_.definition})) {
  if (environment.catalog.store().settled()) {
    files_->remove_strays();
  }
}

SnapshotPtr SegmentList::snapshot() {
  if (!is_open_) {
    const std::lock_guard editing(edit_mutex_);
    std::vector<SegmentEntry> opened;
    for (const proto::StoredSegment& stored : unopened_) {
      opened.push_back(open(stored));
    }
    swap_in(edited([&](Snapshot& next) {
      next.segments.insert(next.segments.begin(), opened.begin(), opened.end());
    }));
    unopened_ = {};
    is_open_ = true;
  }
  return open_segments();
}

SegmentEntry SegmentList::open(const proto::StoredSegment& stored) {
  SegmentEntry entry = from_proto(stored);
  entry.segment = files_->open_segment(stored.id());
  return entry;
}

SnapshotPtr SegmentList::open_segments() const {
  const std::lock_guard lock(snapshot_mutex_);
  return snapshot_;
}

bool SegmentList::is_unused() const {
  const std::lock_guard lock(snapshot_mutex_);
  return snapshot_.use_count() == 1 &&
         std::all_of(snapshot_->segments.begin(), snapshot_->segments.end(),
                     [](const SegmentEntry& entry) { return entry.segment.use_count() == 1; }) &&
         files_->has_no_obsolete_files();
}

Snapshot SegmentList::edited(const Edit& edit) const {
  Snapshot next = *open_segments();
  edit(next);
  std::erase_if(next.segments, [](const SegmentEntry& entry) { return entry.live_rows() == 0; });
  return next;
}

void SegmentList::swap_in(Snapshot next) {
  // The old snapshot is released after the lock, since that may remove files.
  SnapshotPtr other = std::make_shared<Snapshot>(std::move(next));
  const std::lock_guard lock(snapshot_mutex_);
  snapshot_.swap(other);
}

void SegmentList::publish(const Edit& edit) {
  SnapshotPtr replaced;
  const std::lock_guard editing(edit_mutex_);
  replaced = open_segments();
  swap_in(edited(edit));
}

void SegmentList::prepare_to_save(const Lock&) {
  environment_.catalog.store().settle();
  files_->keep_only(saved_files_);
}

proto::Manifest SegmentList::manifest_of(const Edit& edit, const Checkpoint& checkpoint) {
  proto::Manifest manifest;
  *manifest.mutable_definition() = to_proto(*checkpoint.definition);
  manifest.set_replay_position(checkpoint.replay_position);
  manifest.set_next_file_id(next_file_id_);
  manifest.set_next_row_id(checkpoint.next_row_id);
  *manifest.mutable_history() = history_;
  for (const auto& [key, position] : checkpoint.positions) {
    *manifest.add_positions() = to_proto(position);
  }
  Lock editing(edit_mutex_);
  manifest.mutable_segments()->Assign(unopened_.begin(), unopened_.end());
  const Snapshot next = edited(edit);
  editing.unlock();
  for (const SegmentEntry& entry : next.segments) {
    if (entry.phase != Phase::kRam) {
      *manifest.add_segments() = to_proto(entry);
    }
  }
  return manifest;
}

void SegmentList::save(const Lock& lock, const Edit& edit) {
  save(lock, edit, Checkpoint(saved_));
}

void SegmentList::save(const Lock& lock, const Edit& edit, const proto::History& history) {
  proto::History before = std::exchange(history_, history);
  try {
    save(lock, edit);
  } catch (const std::exception&) {
    history_ = std::move(before);
    throw;
  }
}

void SegmentList::save(const Lock&, const Edit& edit, const Checkpoint& checkpoint) {
  const proto::Manifest manifest = manifest_of(edit, checkpoint);
  FileNames names = files_named_by(manifest);
  // Even a write that fails may be what a restart finds.
  files_->keep(names);
  environment_.catalog.save_manifest(table_, manifest, environment_.binlog.synced_position());
  saved_ = checkpoint;
  saved_files_ = names;
  files_->keep_only(std::move(names));
  publish(edit);
}

void SegmentList::discard(const Lock&) {
  saved_files_.clear();
  files_->keep_only({});
  publish([&](Snapshot& next) {
    next.segments.clear();
    unopened_.clear();
  });
}

}  // namespace hermod::table
