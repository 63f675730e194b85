#include "table/segments/segment_list.h"

#include <algorithm>

#include "table/catalog/records.h"
#include "table/remote/remote.h"
#include "table/remote/upkeep_jobs.h"

namespace hermod::table {
namespace {

/// The footers, and the checksum of each page of the files.
std::size_t memory_while_open(const Snapshot& snapshot) {
  std::size_t bytes = 0;
  for (const SegmentEntry& entry : snapshot.segments) {
    bytes +=
        entry.segment->footer_bytes() + entry.bytes / storage::kPageBytes * sizeof(std::uint32_t);
  }
  return bytes;
}

}  // namespace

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
      files_(std::make_shared<SegmentFiles>(
          environment.files, environment.cache,
          environment.remote ? &environment.remote->reader() : nullptr,
          environment.layout.table(table), manifest)),
      next_file_id_(manifest.next_file_id()),
      saved_(std::move(checkpoint)),
      history_(manifest.history()),
      remote_(manifest.remote()),
      saved_files_(files_named_by(manifest)),
      unopened_(manifest.segments().begin(), manifest.segments().end()),
      is_open_(unopened_.empty()),
      footer_memory_(environment.footers),
      snapshot_(std::make_shared<Snapshot>(Snapshot{.definition = saved_.definition})) {
  if (environment.catalog.store().settled()) {
    files_->remove_strays();
  }
}

SnapshotPtr SegmentList::snapshot() {
  if (!is_open_) {
    open_stored_segments();
  }
  return open_segments();
}

/// Holds no lock meanwhile, since it may wait for the storage. Callers that race share the pages.
void SegmentList::open_stored_segments() {
  Lock editing(edit_mutex_);
  const std::vector<proto::StoredSegment> stored = unopened_;
  editing.unlock();
  std::vector<SegmentEntry> opened(stored.size());
  const bool is_offloaded = environment_.remote && !stored.empty() &&
                            files_->is_remote(segment_file_name(stored[0].id()));
  const Workers workers = is_offloaded ? environment_.remote->workers() : Workers();
  workers.for_each(stored.size(),
                   [&](std::size_t task, std::size_t) { opened[task] = open(stored[task]); });

  editing.lock();
  if (!unopened_.empty()) {
    swap_in(edited([&](Snapshot& next) {
      next.segments.insert(next.segments.begin(), opened.begin(), opened.end());
      mark_remote(next);
    }));
    unopened_ = {};
  }
  is_open_ = true;
}

SegmentEntry SegmentList::open(const proto::StoredSegment& stored) {
  SegmentEntry entry = from_proto(stored);
  entry.segment = files_->open_segment(stored.id());
  if (files_->is_remote(segment_file_name(entry.id))) {
    entry.phase = Phase::kRemote;
  }
  return entry;
}

void SegmentList::mark_remote(Snapshot& snapshot) {
  for (SegmentEntry& entry : snapshot.segments) {
    if (entry.phase == Phase::kDisk && files_->is_remote(segment_file_name(entry.id))) {
      entry.phase = Phase::kRemote;
    }
  }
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
  footer_memory_.force_resize(memory_while_open(next));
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

proto::Manifest SegmentList::manifest_of(const Snapshot& snapshot, const Checkpoint& checkpoint,
                                         std::span<const proto::StoredSegment> unopened) const {
  proto::Manifest manifest;
  *manifest.mutable_definition() = to_proto(*checkpoint.definition);
  manifest.set_replay_position(checkpoint.replay_position);
  manifest.set_next_file_id(next_file_id_);
  manifest.set_next_row_id(checkpoint.next_row_id);
  *manifest.mutable_history() = history_;
  for (const auto& [key, position] : checkpoint.positions) {
    *manifest.add_positions() = to_proto(position);
  }
  manifest.mutable_segments()->Assign(unopened.begin(), unopened.end());
  for (const SegmentEntry& entry : snapshot.segments) {
    if (entry.phase != Phase::kRam) {
      *manifest.add_segments() = to_proto(entry);
    }
  }
  return manifest;
}

proto::Manifest SegmentList::describe(const Lock&, const Snapshot& snapshot) const {
  return manifest_of(snapshot, saved_, {});
}

void SegmentList::save(const Lock& lock, const Edit& edit) {
  save(lock, edit, Checkpoint(saved_));
}

void SegmentList::save(const Lock& lock, const Edit& edit, const proto::History& history) {
  save(lock, edit, history, Checkpoint(saved_));
}

void SegmentList::save(const Lock& lock, const Edit& edit, const proto::History& history,
                       const Checkpoint& checkpoint) {
  proto::History before = std::exchange(history_, history);
  try {
    save(lock, edit, checkpoint);
  } catch (const std::exception&) {
    history_ = std::move(before);
    throw;
  }
}

void SegmentList::save(const Lock&, const Edit& edit, const Checkpoint& checkpoint) {
  proto::RemoteState remote = remote_;
  if (!remote.has_changed_at()) {
    remote.set_changed_at(environment_.clock.timestamp());
  }
  ++changes_;
  store(edit, checkpoint, std::move(remote));
  publish(edit);
}

void SegmentList::save_remote(const Lock&, proto::RemoteState state) {
  store([](Snapshot&) {}, Checkpoint(saved_), std::move(state));
  files_->set_remote_copies(remote_copies_in(remote_));
  publish([this](Snapshot& next) { mark_remote(next); });
}

void SegmentList::store(const Edit& edit, const Checkpoint& checkpoint, proto::RemoteState remote) {
  Lock editing(edit_mutex_);
  const std::vector<proto::StoredSegment> unopened = unopened_;
  const Snapshot next = edited(edit);
  editing.unlock();
  proto::Manifest manifest = manifest_of(next, checkpoint, unopened);
  *manifest.mutable_remote() = std::move(remote);

  FileNames names = files_named_by(manifest);
  // Even a write that fails may be what a restart finds.
  files_->keep(names);
  environment_.catalog.save_manifest(table_, manifest, environment_.binlog.synced_position());
  saved_ = checkpoint;
  remote_ = manifest.remote();
  saved_files_ = names;
  files_->keep_only(std::move(names));
  schedule_upkeep(environment_, table_, manifest);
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
