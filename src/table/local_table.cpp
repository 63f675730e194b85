#include "table/local_table.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "base/log.h"
#include "metrics/metrics.h"
#include "table/journal/submission.h"
#include "table/keys/resolution.h"

namespace hermod::table {
namespace {

using namespace std::chrono_literals;

/// Past this, every table is flushed, so that many slow ones cannot make a restart long.
constexpr std::uint64_t kMaxBinlogBytes = 128 << 20;
/// About what resolving one row of a statement takes, with a small key.
constexpr std::size_t kBytesPerChangedKey = 400;

/// A statement is one write, so all of its rows are in memory at once.
Reservation reserve_for_statement(MemoryBudget& budget, const Write& write) {
  const std::size_t bytes =
      write.rows.row_count * kBytesPerChangedKey + 3 * write.rows.allocated_bytes();
  Reservation memory(budget);
  if (!memory.try_resize(bytes)) {
    fail(ErrorCode::kMemoryLimit,
         "changing {} rows at once needs about {} MiB, which the server does not have free. "
         "Narrow the WHERE clause and change them in several statements",
         write.rows.row_count, bytes >> 20);
  }
  return memory;
}

template <typename Work>
auto counted_in(std::atomic<int>& running, const Work& work) {
  ++running;
  const absl::Cleanup end = [&] { --running; };
  return work();
}

}  // namespace

LocalTable::LocalTable(Environment& environment, TableId id, const proto::Manifest& manifest,
                       LocalTable* rejects)
    : LocalTable(environment, id, manifest, checkpoint_of(manifest), rejects) {}

LocalTable::LocalTable(Environment& environment, TableId id, const proto::Manifest& manifest,
                       const Checkpoint& stored, LocalTable* rejects)
    : environment_(environment),
      name_(stored.definition->name),
      rejects_(rejects != nullptr ? *rejects : *this),
      journal_(environment, id, stored),
      segments_(environment, id, manifest, stored),
      committer_(environment, journal_, segments_),
      flusher_(environment, journal_, segments_, committer_),
      merger_(environment, segments_),
      offloader_(environment, journal_, segments_, flusher_),
      lacks_keys_(manifest.remote().lacks_keys()) {}

void LocalTable::check_not_dropped() const {
  if (is_dropped_) {
    fail(ErrorCode::kUnknownTable, "the table {} has been dropped", name_);
  }
}

SnapshotPtr LocalTable::snapshot() {
  SnapshotPtr snapshot = segments_.snapshot();
  check_not_dropped();
  committer_.check_is_current();
  return snapshot;
}

std::vector<SourcePosition> LocalTable::positions(std::uint64_t source) {
  std::vector<SourcePosition> found;
  const Journal::Lock lock = journal_.lock();
  for (const auto& [key, position] : journal_.positions(lock)) {
    if (position.source == source) {
      found.push_back(position);
    }
  }
  return found;
}

void LocalTable::listen(std::weak_ptr<const CommitListener> listener) {
  committer_.listen(std::move(listener));
}

WriteResult LocalTable::write(Write write) {
  const std::shared_lock writing = writer_gate_.enter();
  recover_keys_if_lacking();
  Submission submission(environment_, journal_, std::move(write));
  wait_for_room();
  return submit(submission, journal_.lock());
}

void LocalTable::wait_for_room() {
  BackPressure& pressure = environment_.pressure;
  if (pressure.is_memory_short() || environment_.binlog.bytes() > kMaxBinlogBytes) {
    pressure.hasten_flushes();
  }
  pressure.wait_until([&] {
    return journal_.buffered_bytes() < pressure.full_buffer_bytes() &&
           pressure.unflushed().used() < pressure.unflushed().limit();
  });
}

WriteResult LocalTable::submit(Submission& submission, Journal::Lock lock) {
  // Whether it is synced or has failed, the record must leave the journals' pending lists.
  const absl::Cleanup settle = [&] {
    lock = {};
    schedule_commit_and_flush();
    if (submission.has_rejects()) {
      rejects_.schedule_commit_and_flush();
    }
  };
  check_not_dropped();
  submission.append(lock, rejects_.journal_, [this] { return segments_.snapshot(); });
  lock.unlock();
  return submission.finish();
}

void LocalTable::replay(const proto::RecordHeader& header, std::string_view payload,
                        const wal::Ticket& ticket) {
  if (const Journal::Lock lock = journal_.lock(); journal_.needs_replay(lock, ticket)) {
    journal_.add(lock, replayed_record(header, payload, ticket, *journal_.definition()));
  }
  if (journal_.buffered_bytes() >= environment_.pressure.full_buffer_bytes()) {
    finish_replay();
  }
}

void LocalTable::finish_replay() {
  schedule_periodic_jobs();
  schedule_commit_and_flush();
  try {
    commit_own_rows();
  } catch (const Error& error) {
    if (!is_storage_failure(error.code())) {
      throw;
    }
    // A table that is damaged, or whose storage is away, must not keep the others from serving,
    // nor itself from being dropped.
    log::error("the table {} cannot recover its latest writes: {}", name_, error.what());
  }
}

void LocalTable::check_running() const {
  check_not_dropped();
  if (environment_.stopping) {
    fail(ErrorCode::kCancelled, "the server is stopping");
  }
}

void LocalTable::commit() {
  check_not_dropped();
  commit_own_rows();
  rejects_.commit_own_rows();
}

void LocalTable::flush() {
  flush_own_rows(segments_.lock_for_change());
  rejects_.commit_own_rows();
}

void LocalTable::optimize() {
  // Its rejects would keep the binlog, with the rows that are to be purged.
  rejects_.flush();
  const Merger::Lock merging = merger_.hold_merges();
  flush_own_rows(segments_.lock_for_change());
  environment_.job_log.record("optimize", name_, [&] {
    merger_.optimize(merging);
    if (journal_.definition()->has_key()) {
      environment_.catalog.compact_rows(id());
    }
  });
}

void LocalTable::add_column(ColumnDef column) {
  if (column.not_null) {
    fail(ErrorCode::kBadRequest, "the new column {} cannot be NOT NULL: stored rows have no value",
         column.name);
  }
  alter([&](TableDefinition& definition) {
    if (definition.schema->find(column.name)) {
      fail(ErrorCode::kAlreadyExists, "the table {} already has a column {}", name_, column.name);
    }
    auto schema = std::make_shared<Schema>(*definition.schema);
    schema->add(std::move(column));
    definition.schema = std::move(schema);
  });
}

void LocalTable::change_options(const OptionsChooser& choose) {
  alter([&](TableDefinition& definition) { definition.options = choose(definition); });
  // Offload and retention go by the saved manifest.
  schedule(JobKind::kFlush, environment_.clock.now(), &LocalTable::run_flush);
  schedule_periodic_jobs();
}

void LocalTable::alter(const std::function<void(TableDefinition&)>& change) {
  {
    const Journal::Lock lock = journal_.lock();
    check_not_dropped();
    journal_.drain(lock);
    auto definition = std::make_shared<TableDefinition>(*journal_.definition());
    change(*definition);
    validate(*definition);
    Record record{.definition = std::move(definition)};
    record.ticket = environment_.binlog.append(header_of(id(), record, {}), wal::Payload());
    environment_.binlog.sync(record.ticket);
    journal_.add(lock, std::move(record));
  }
  schedule_commit_and_flush();
  commit_own_rows();
}

void LocalTable::update(const WriteMaker& make) {
  const std::shared_lock writing = writer_gate_.enter();
  recover_keys_if_lacking();
  wait_for_room();
  // Most of the buffer is indexed before writers have to wait.
  commit_own_rows();
  Journal::Lock lock = committer_.commit_and_hold_writers();
  Write write = counted_in(running_edits_, [&] { return make(snapshot()); });
  if (write.rows.row_count == 0) {
    return;
  }
  if (write.decoded_against == nullptr) {
    write.decoded_against = schema();
  }
  const Reservation memory = reserve_for_statement(environment_.memory.total, write);
  Submission submission(environment_, journal_, std::move(write));
  const WriteResult result = submit(submission, std::move(lock));
  HERMOD_CHECK(result.outcome == WriteResult::Outcome::kWritten);
  commit();
}

std::uint64_t LocalTable::delete_rows(const RowChooser& choose) {
  if (!journal_.definition()->has_key()) {
    return delete_without_key(choose);
  }
  std::uint64_t count = 0;
  update([&](const SnapshotPtr& snapshot) {
    Write write = deletion_of(*snapshot, choose(snapshot));
    count = write.rows.row_count;
    return write;
  });
  return count;
}

/// Such rows have no name that a binlog record could use, so the manifest itself records this.
std::uint64_t LocalTable::delete_without_key(const RowChooser& choose) {
  const Merger::Lock merging = merger_.hold_merges();
  const SegmentList::Lock changing = segments_.lock_for_change();
  flush_own_rows(changing);
  // What is in RAM now was written after the statement began.
  const auto flushed = std::make_shared<Snapshot>(*snapshot());
  std::erase_if(flushed->segments,
                [](const SegmentEntry& entry) { return entry.phase == Phase::kRam; });

  std::vector<index::RowSet> chosen = counted_in(running_edits_, [&] { return choose(flushed); });
  absl::flat_hash_map<std::uint64_t, std::shared_ptr<const index::RowSet>> deleted;
  std::uint64_t count = 0;
  for (std::size_t place = 0; place < chosen.size(); ++place) {
    const SegmentEntry& entry = flushed->segments[place];
    chosen[place].insert(*entry.deleted);
    count += chosen[place].size() - entry.deleted->size();
    deleted[entry.id] = std::make_shared<index::RowSet>(std::move(chosen[place]));
  }
  if (count > 0) {
    segments_.save(changing, [&](Snapshot& next) {
      for (SegmentEntry& entry : next.segments) {
        if (const auto found = deleted.find(entry.id); found != deleted.end()) {
          entry.deleted = found->second;
        }
      }
    });
    schedule_disk_merge(1s);
  }
  return count;
}

bool LocalTable::try_close() {
  const std::unique_lock no_jobs(jobs_mutex_, std::try_to_lock);
  if (!no_jobs.owns_lock()) {
    return false;
  }
  is_closed_ = !journal_.needs_flush(journal_.lock()) && segments_.is_unused();
  return is_closed_;
}

bool LocalTable::discard() {
  const Merger::Lock merging = merger_.hold_merges();
  const SegmentList::Lock changing = segments_.lock_for_change();
  committer_.discard();
  segments_.discard(changing);
  return segments_.files().has_no_obsolete_files() && offloader_.is_idle();
}

void LocalTable::report(metrics::Levels& levels) const {
  const SnapshotPtr snapshot = segments_.open_segments();
  std::map<Phase, std::uint64_t> rows;
  for (const SegmentEntry& entry : snapshot->segments) {
    rows[entry.phase] += entry.live_rows();
  }
  levels.add_phase_rows(metrics::Phase::kBuffer, journal_.buffered_rows());
  levels.add_phase_rows(metrics::Phase::kRam, rows[Phase::kRam]);
  levels.add_phase_rows(metrics::Phase::kDisk, rows[Phase::kDisk]);
  levels.add_phase_rows(metrics::Phase::kRemote, rows[Phase::kRemote]);
  levels.add_open_segments(snapshot->segments.size());
}

}  // namespace hermod::table
