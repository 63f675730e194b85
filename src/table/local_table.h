#pragma once

#include <atomic>
#include <memory>
#include <shared_mutex>
#include <string>

#include "table/jobs/committer.h"
#include "table/jobs/flusher.h"
#include "table/jobs/merger.h"
#include "table/journal/journal.h"
#include "table/remote/offloader.h"
#include "table/segments/segment_list.h"
#include "table/table.h"
#include "table/writer_gate.h"

namespace hermod::metrics {
class Levels;
}  // namespace hermod::metrics

namespace hermod::table {

class Submission;
struct ArrangeJob;
struct RebuildPlan;
struct StagedBuild;

/// A table in this node's data directory. It joins the parts, and schedules their jobs.
///
/// Locks are taken in this order: the refresh's, the merger's, the writers' gate, the offloader's,
/// the segment list's, the committer's, the journal's, and the journal's of `_rejects`.
class LocalTable final : public Table, public std::enable_shared_from_this<LocalTable> {
 public:
  /// `rejects` is null for `_rejects` itself, and otherwise outlives the table.
  LocalTable(Environment& environment, TableId id, const proto::Manifest& manifest,
             LocalTable* rejects);

  TableId id() const { return journal_.table(); }

  const std::string& name() const override { return name_; }
  SnapshotPtr snapshot() override;
  SchemaPtr schema() const override { return journal_.definition()->schema; }
  DefinitionPtr definition() const override { return journal_.definition(); }
  WriteResult write(Write write) override;
  std::vector<SourcePosition> positions(std::uint64_t source) override;
  void commit() override;
  void flush() override;
  void optimize() override;
  void add_column(ColumnDef column) override;
  void change_options(const OptionsChooser& choose) override;
  void update(const WriteMaker& make) override;
  std::uint64_t delete_rows(const RowChooser& choose) override;
  void rebuild(const CheckRunning& check) override;
  void refresh(const QueryRunner& run, const CheckRunning& check) override;
  void roll_back() override;
  void create_index(const index::CoveringIndex& index, const CheckRunning& check) override;
  void drop_index(std::string_view name) override;
  void listen(std::weak_ptr<const CommitListener> listener) override;

  /// See Database::offload().
  void offload();
  void publish();
  void rebuild(const GivenTiers& tiers, const CheckRunning& check);
  // See Database::attach() and its two steps.
  void attach(const proto::Build& build, const CheckRunning& check);
  bool has_attached(const proto::Build& build);
  StagedBuild stage(const proto::Build& build, const CheckRunning& check);
  void attach(const StagedBuild& build, const CheckRunning& check);
  // The jobs of remote/upkeep_jobs.h.
  void offload_what_is_due();
  void drop_what_has_expired();

  /// Applies a record found at the start, unless the table's files reflect it.
  void replay(const proto::RecordHeader& header, std::string_view payload,
              const wal::Ticket& ticket);
  /// Makes the replayed rows visible.
  void finish_replay();
  /// For a table that was opened or altered. They go on while it is closed.
  void schedule_periodic_jobs();
  /// For its only owner. If it can be opened again with nothing lost, this ends its jobs and
  /// returns true.
  bool try_close();
  void report(metrics::Levels& levels) const;

  void refuse_changes() { is_dropped_ = true; }
  /// Lets go of the binlog, the memory and the files of a table whose drop is durable. Returns
  /// whether no query still reads a file of it.
  bool discard();

 private:
  /// Whether the catalog's map of keys can be relied on.
  enum class Keys { kMapped, kLacking };

  LocalTable(Environment& environment, TableId id, const proto::Manifest& manifest,
             const Checkpoint& stored, LocalTable* rejects);

  void check_not_dropped() const;
  /// Ends a long job if the table is dropped or the server stops.
  void check_running() const;
  void recover_keys_if_lacking();
  void note_keys(Keys keys);
  void wait_for_room();
  WriteResult submit(Submission& submission, Journal::Lock lock);
  void alter(const std::function<void(TableDefinition&)>& change);
  std::uint64_t delete_without_key(const RowChooser& choose);

  void commit_own_rows();
  void flush_own_rows(const SegmentList::Lock& lock);
  Journal::Deadlines next_deadlines();
  /// True if a statement holds the table. The job then runs later, and its thread serves others.
  bool puts_off(JobKind kind, void (LocalTable::*job)());
  void run_commit();
  void run_flush();
  void run_ram_merge();
  void run_disk_merge();
  void schedule(JobKind kind, Clock::Instant due, void (LocalTable::*job)());
  void schedule_commit_and_flush();
  void schedule_disk_merge(std::chrono::nanoseconds delay);
  /// The job opens the table again if need be.
  void schedule_even_if_closed(JobKind kind, std::chrono::nanoseconds delay,
                               void (LocalTable::*job)());

  /// Runs a job that `_jobs` follows, and that ends if the table is dropped or the server stops.
  void arrange(std::string_view kind, const Workers& workers, const CheckRunning& check,
               const std::function<void(const ArrangeJob&)>& work);
  void rebuild(const std::function<RebuildPlan(const Snapshot&)>& plan, const Workers& workers,
               const CheckRunning& check);
  void refresh(const QueryRunner& run, const Workers& workers, const CheckRunning& check);
  void switch_to(const StagedBuild& build, const ArrangeJob& job);
  void restart_row_ids(const StagedBuild& build);
  void run_rebuild();
  void run_refresh();
  void schedule_rebuild_and_refresh();
  std::chrono::nanoseconds time_until(std::int64_t last_run,
                                      std::chrono::nanoseconds interval) const;

  Environment& environment_;
  const std::string name_;
  LocalTable& rejects_;
  std::atomic<bool> is_dropped_ = false;
  /// Shared by running jobs, which start whoever owns the table.
  std::shared_mutex jobs_mutex_;
  bool is_closed_ = false;
  /// Held for a refresh or an ATTACH.
  std::mutex refresh_mutex_;
  /// UPDATEs and DELETEs that hold a lock for as long as their query runs.
  std::atomic<int> running_edits_ = 0;
  std::atomic<std::chrono::nanoseconds> last_commit_time_{};
  WriterGate writer_gate_;

  Journal journal_;
  SegmentList segments_;
  Committer committer_;
  Flusher flusher_;
  Merger merger_;
  Offloader offloader_;
  std::atomic<bool> lacks_keys_;
  std::mutex recovery_mutex_;
};

using LocalTablePtr = std::shared_ptr<LocalTable>;

}  // namespace hermod::table
