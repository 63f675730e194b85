#include "table/jobs/committer.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "metrics/metrics.h"
#include "table/keys/row_locator.h"
#include "table/segments/segment_maker.h"

namespace hermod::table {
namespace {

/// Keeps each column of a segment far below the 4 GiB that it may have.
constexpr std::size_t kMaxBuildBytes = 1 << 30;
/// A commit of so many rows means that ingestion needs the processors.
constexpr std::uint64_t kBulkRows = 50'000;

/// The pieces that become one segment.
struct Build {
  const Piece* first = nullptr;
  std::vector<const Doclist*> doclists;
  std::uint64_t rows = 0;
  std::size_t bytes = 0;
};

std::vector<Build> plan_builds(const std::vector<Piece>& pieces) {
  using Place = std::tuple<std::uint32_t, bool, std::int64_t, std::string_view>;
  std::map<Place, std::size_t> latest;
  std::vector<Build> builds;
  for (const Piece& piece : pieces) {
    const Value& partition = piece.partition;
    const Place place{piece.shard, partition.is_null(), partition.slot(), partition.as_string()};
    const std::size_t bytes = piece.rows->allocated_bytes();
    std::size_t& number = latest.try_emplace(place, builds.size()).first->second;
    if (number == builds.size() || builds[number].rows + piece.rows->row_count > kMaxPieceRows ||
        builds[number].bytes + bytes > kMaxBuildBytes) {
      number = builds.size();
      builds.push_back({.first = &piece});
    }
    builds[number].doclists.push_back(piece.rows.get());
    builds[number].rows += piece.rows->row_count;
    builds[number].bytes += bytes;
  }
  return builds;
}

/// Leaves out the rows that were superseded before any query saw them, so that many changes of
/// one key make one row. `superseded` is rising.
void drop_superseded(std::vector<Piece>& pieces, const std::vector<RowId>& superseded) {
  Buffer<std::uint32_t> kept;
  for (Piece& piece : pieces) {
    const Buffer<RowId>& ids = piece.rows->find(kRowIdColumn)->slots;
    auto next = std::lower_bound(superseded.begin(), superseded.end(), ids[0]);
    kept.clear();
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
      while (next != superseded.end() && *next < ids[row]) {
        ++next;
      }
      if (next == superseded.end() || *next != ids[row]) {
        kept.push_back(row);
      }
    }
    if (kept.size() < ids.size()) {
      piece.rows = std::make_shared<Doclist>(piece.rows->take(kept));
    }
  }
  std::erase_if(pieces, [](const Piece& piece) { return piece.rows->row_count == 0; });
}

}  // namespace

Committer::Committer(Environment& environment, Journal& journal, SegmentList& segments)
    : environment_(environment), journal_(journal), segments_(segments) {}

void Committer::commit() {
  const std::lock_guard committing(mutex_);
  Journal::Lock lock = journal_.lock();
  WriteBuffer sealed = journal_.seal(lock);
  lock.unlock();
  publish(std::move(sealed), lock);
}

Committer::Flushable Committer::commit_for_flush() {
  const std::lock_guard committing(mutex_);
  Journal::Lock lock = journal_.lock();
  journal_.drain(lock);
  WriteBuffer sealed = journal_.seal(lock);
  Journal::Cut cut = journal_.cut(lock);
  lock.unlock();
  publish(std::move(sealed), lock);
  return {std::move(cut), segments_.open_segments()};
}

Journal::Lock Committer::commit_and_hold_writers() {
  const std::lock_guard committing(mutex_);
  Journal::Lock lock = journal_.lock();
  journal_.drain(lock);
  publish(journal_.seal(lock), lock);
  return lock;
}

void Committer::discard() {
  const std::lock_guard committing(mutex_);
  journal_.discard(journal_.lock());
}

void Committer::publish(WriteBuffer sealed, Journal::Lock& lock) {
  if (!sealed.since) {
    return;
  }
  Reservation memory(environment_.pressure.unflushed());
  memory.force_resize(sealed.bytes);
  environment_.pressure.note_progress();
  std::vector<SegmentEntry> added;
  try {
    added = try_publish(sealed);
  } catch (const std::exception& error) {
    const auto* ours = dynamic_cast<const Error*>(&error);
    if (ours != nullptr && is_storage_failure(ours->code())) {
      note_damage(*ours);
    }
    if (!lock.owns_lock()) {
      lock.lock();
    }
    journal_.unseal(lock, std::move(sealed));
    throw;
  }
  // The rows are visible now, so a failure from here on must not give them back.
  note_damage(std::nullopt);
  if (sealed.last_row_id != kNoRow) {
    journal_.keys().note_committed(sealed.last_row_id);
  }
  if (!added.empty()) {
    metrics::observe_freshness(environment_.clock.now() - *sealed.since);
    tell_listeners({sealed.definition, std::move(added)});
  }
}

void Committer::note_damage(std::optional<Error> damage) {
  const std::lock_guard lock(damage_mutex_);
  damage_ = std::move(damage);
}

void Committer::check_is_current() const {
  const std::lock_guard lock(damage_mutex_);
  if (damage_) {
    throw Error(*damage_);
  }
}

std::vector<SegmentEntry> Committer::try_publish(WriteBuffer& sealed) {
  std::vector<RowId>& superseded = sealed.superseded;
  if (!superseded.empty()) {
    std::sort(superseded.begin(), superseded.end());
    drop_superseded(sealed.pieces, superseded);
    // The superseded rows may lie in segments that are not open yet.
    segments_.snapshot();
  }
  std::vector<SegmentEntry> added = build_segments(sealed);
  segments_.publish([&](Snapshot& next) {
    if (!superseded.empty()) {
      for (SegmentEntry& entry : next.segments) {
        delete_by_id(entry, superseded);
      }
    }
    next.definition = sealed.definition;
    next.segments.insert(next.segments.end(), added.begin(), added.end());
  });
  return added;
}

std::vector<SegmentEntry> Committer::build_segments(const WriteBuffer& sealed) {
  const std::vector<Build> builds = plan_builds(sealed.pieces);
  std::vector<SegmentEntry> entries;
  std::uint64_t rows = 0;
  for (const Build& build : builds) {
    entries.push_back({.id = segments_.new_file_id(),
                       .shard = build.first->shard,
                       .partition = build.first->partition,
                       .phase = Phase::kRam});
    rows += build.rows;
  }
  if (rows >= kBulkRows || sealed.bytes >= environment_.pressure.full_buffer_bytes()) {
    environment_.pressure.note_bulk_commit();
  }
  Reservation working_memory(environment_.memory.total);
  // Each word of a text is held as an id and as an occurrence, which take twice its bytes.
  working_memory.force_resize(2 * sealed.bytes);
  // Waking other threads costs more than a small build.
  const Workers workers = rows < index::kBlockRows ? Workers() : Workers(environment_.threads);
  workers.for_each(builds.size(), [&](std::size_t task, std::size_t) {
    const SegmentOrder order{
        .definition = *sealed.definition, .entry = entries[task], .workers = workers};
    entries[task] = make_segment(environment_, segments_.files(), order,
                                 [&](const index::SegmentTarget& target) {
                                   index::build_segment(builds[task].doclists, target);
                                 });
  });
  return entries;
}

void Committer::listen(std::weak_ptr<const Table::CommitListener> listener) {
  const std::lock_guard lock(listeners_mutex_);
  std::erase_if(listeners_, [](const auto& other) { return other.expired(); });
  listeners_.push_back(std::move(listener));
}

void Committer::tell_listeners(Snapshot added) {
  const SnapshotPtr snapshot = std::make_shared<Snapshot>(std::move(added));
  const std::lock_guard lock(listeners_mutex_);
  for (const auto& weak : listeners_) {
    if (const auto listener = weak.lock()) {
      (*listener)(snapshot);
    }
  }
}

}  // namespace hermod::table
