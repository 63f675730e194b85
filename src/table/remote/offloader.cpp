#include "table/remote/offloader.h"

#include <algorithm>

#include "table/remote/dropped_folders.h"
#include "table/remote/reply_files.h"
#include "table/remote/upkeep.h"

namespace hermod::table {
namespace {

using Kind = TableFolder::Standing::Kind;

/// An attempt that is older has long since been published or lost.
constexpr int kMaxPendingTokens = 32;

bool has_file(const proto::RemoteState& state, const std::string& name) {
  return std::ranges::binary_search(state.files(), name, {}, &proto::RemoteFile::name);
}

}  // namespace

Offloader::Offloader(Environment& environment, Journal& journal, SegmentList& segments,
                     Flusher& flusher)
    : environment_(environment),
      journal_(journal),
      segments_(segments),
      flusher_(flusher),
      uploader_(environment, segments.files()) {}

void Offloader::publish(const CheckRunning& check) {
  const std::lock_guard lock(mutex_);
  record(check, [&] { publish_cut(); });
}

void Offloader::offload(const CheckRunning& check) {
  const std::lock_guard lock(mutex_);
  record(check, [&] {
    publish_cut();
    evict(files_to_evict(saved_manifest(), kEndOfTime));
    collect_garbage();
  });
}

void Offloader::run_due(const CheckRunning& check) {
  const std::lock_guard lock(mutex_);
  const std::int64_t now = environment_.clock.timestamp();
  const proto::Manifest saved = saved_manifest();
  const auto is_closed = [&](const std::string& name) { return !segments_.files().is_open(name); };
  const bool publishes = publication_due(saved).value_or(kEndOfTime) <= now ||
                         std::ranges::any_of(files_to_release(saved), is_closed);
  if (!publishes && !saved.remote().has_garbage() && files_to_evict(saved, now).empty()) {
    return;
  }
  record(check, [&] {
    if (publishes) {
      publish_cut();
    } else {
      confirm_ownership();
    }
    evict(files_to_evict(saved_manifest(), now));
    collect_garbage();
  });
}

bool Offloader::is_idle() {
  return std::unique_lock(mutex_, std::try_to_lock).owns_lock();
}

void Offloader::record(const CheckRunning& check, const std::function<void()>& work) {
  const std::string name = journal_.definition()->name;
  check_ = check;
  environment_.job_log.record("offload", name, [&] {
    if (environment_.remote == nullptr) {
      fail(ErrorCode::kBadRequest, "the table {} cannot be offloaded: the server has no --storage",
           name);
    }
    work();
  });
}

proto::Manifest Offloader::saved_manifest() const {
  return environment_.catalog.manifest(journal_.table()).value_or(proto::Manifest());
}

proto::RemoteState Offloader::state() {
  return segments_.remote(segments_.lock_for_change());
}

void Offloader::change_state(const std::function<void(proto::RemoteState&)>& change) {
  const SegmentList::Lock lock = segments_.lock_for_change();
  check_();
  proto::RemoteState next = segments_.remote(lock);
  change(next);
  segments_.save_remote(lock, std::move(next));
}

TableFolder Offloader::folder() {
  return {*environment_.remote, state().folder()};
}

void Offloader::publish_cut() {
  if (state().folder().empty()) {
    // One of them may have had this name.
    publish_drops(environment_);
    change_state([&](proto::RemoteState& next) {
      next.set_folder(new_table_folder(*environment_.remote, journal_.definition()->name));
      next.set_epoch(1);
    });
  }
  confirm_ownership();
  Cut cut = take_cut();
  TableFolder target = folder();
  proto::PublishedManifest manifest =
      describe(cut, uploader_.upload(target, state().number() + 1, cut.to_upload, check_));
  *manifest.mutable_replies() = state().replies();
  publish_replies(environment_, target, cut.replies, manifest);

  // After a crash, the token tells this manifest from that of a copy of this data directory.
  change_state([&](proto::RemoteState& next) {
    if (next.pending_tokens_size() == kMaxPendingTokens) {
      next.mutable_pending_tokens()->erase(next.pending_tokens().begin());
    }
    next.add_pending_tokens(manifest.token());
    next.set_has_garbage(true);
  });
  target.offer(manifest);
  if (confirm_ownership() != manifest.token()) {
    fail(ErrorCode::kUnavailable, "an earlier try has reached {} late. Offload the table again",
         target.url());
  }
  change_state([&](proto::RemoteState& next) {
    next.set_changed_at(cut.time);
    if (segments_.changes() == cut.changes) {
      next.clear_changed_at();
    }
  });
  const SegmentList::Lock lock = segments_.lock_for_change();
  for (const auto& [key, reply] : cut.replies) {
    flusher_.unpublished_replies(lock).erase(key);
  }
}

Offloader::Cut Offloader::take_cut() {
  segments_.snapshot();
  const SegmentList::Lock lock = segments_.lock_for_change();
  check_();
  const Snapshot flushed = flusher_.flush(lock);
  Cut cut{.manifest = segments_.describe(lock, flushed),
          .time = environment_.clock.timestamp(),
          .changes = segments_.changes(),
          .replies = flusher_.unpublished_replies(lock)};
  const FileNames named = files_named_by(cut.manifest);
  const proto::RemoteState& published = segments_.remote(lock);
  for (const proto::RemoteFile& file : published.files()) {
    // A query may still read it, and a merge may yet point into it.
    if (named.contains(file.name()) || segments_.files().is_open(file.name())) {
      cut.kept.push_back(file);
    }
  }
  for (const std::string& name : named) {
    if (!has_file(published, name)) {
      cut.to_upload.insert(name);
      cut.held.push_back(segments_.files().open(name));
    }
  }
  return cut;
}

proto::PublishedManifest Offloader::describe(const Cut& cut,
                                             const std::vector<proto::RemoteFile>& uploaded) {
  const proto::RemoteState before = state();
  proto::PublishedManifest manifest;
  manifest.set_number(before.number() + 1);
  manifest.set_epoch(before.epoch());
  manifest.set_token(environment_.remote->new_token());
  manifest.set_published_at(cut.time);
  *manifest.mutable_table() = cut.manifest;
  manifest.mutable_table()->clear_replay_position();

  std::vector<proto::RemoteFile> files;
  std::ranges::merge(cut.kept, uploaded, std::back_inserter(files), {}, &proto::RemoteFile::name,
                     &proto::RemoteFile::name);
  for (proto::RemoteFile& file : files) {
    file.clear_is_local();
    *manifest.add_files() = std::move(file);
  }
  for (const StoredObject& object : environment_.catalog.objects(ObjectKind::kSource)) {
    if (std::ranges::count(cut.manifest.positions(), object.id, &proto::SourcePosition::source) >
        0) {
      proto::PublishedManifest::Source& source = *manifest.add_sources();
      source.set_id(object.id);
      source.set_name(object.name);
      source.set_text(object.text);
    }
  }
  return manifest;
}

std::optional<std::uint64_t> Offloader::confirm_ownership() {
  const proto::RemoteState known = state();
  const TableFolder::Standing standing = folder().standing(known);
  const std::string name = journal_.definition()->name;
  switch (standing.kind) {
    case Kind::kCurrent:
      return std::nullopt;
    case Kind::kAdvanced:
      absorb(standing.newest);
      return standing.newest.token();
    case Kind::kOvertaken:
      fail(ErrorCode::kForbidden,
           "the table {} cannot be offloaded: another server has published it to {} (manifest {} "
           "of epoch {}, after this one's {} of epoch {}). To take it back, start with an empty "
           "--data",
           name, folder().url(), standing.newest.number(), standing.newest.epoch(), known.number(),
           known.epoch());
    case Kind::kGone:
      break;
  }
  fail(ErrorCode::kForbidden,
       "the table {} cannot be offloaded: its manifest {} is not in {}. Either another server has "
       "dropped it, or --storage has changed",
       name, known.number(), folder().url());
}

void Offloader::absorb(const proto::PublishedManifest& published) {
  const proto::RemoteState before = state();
  const RemoteCopies moved = remote_copies_in(before);
  change_state([&](proto::RemoteState& next) {
    next.set_number(published.number());
    next.clear_pending_tokens();
    *next.mutable_files() = published.files();
    *next.mutable_replies() = published.replies();
    for (proto::RemoteFile& file : *next.mutable_files()) {
      file.set_is_local(!moved.contains(file.name()));
    }
  });
  const proto::RemoteState after = state();
  for (const auto& [name, copy] : moved) {
    if (!has_file(after, name)) {
      environment_.remote->reader().forget(copy.key, copy.bytes);
    }
  }
}

void Offloader::evict(const FileNames& names) {
  if (names.empty()) {
    return;
  }
  change_state([&](proto::RemoteState& next) {
    for (proto::RemoteFile& file : *next.mutable_files()) {
      if (names.contains(file.name())) {
        file.set_is_local(false);
      }
    }
  });
}

void Offloader::collect_garbage() {
  if (const proto::RemoteState current = state(); current.has_garbage()) {
    folder().collect_garbage(current);
    change_state([](proto::RemoteState& next) { next.set_has_garbage(false); });
  }
}

}  // namespace hermod::table
