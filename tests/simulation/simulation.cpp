#include "simulation/simulation.h"

#include <fmt/format.h>

#include <stdexcept>

#include "base/error.h"
#include "base/hash.h"
#include "simulation/workload.h"
#include "storage/remote/directory_store.h"
#include "table/ids.h"

namespace hermod::simulation {
namespace {

using Disk = fakes::SimulatedFileSystem;

constexpr int kMostStepsBetweenCrashes = 40;
/// Each failed statement doubles them.
constexpr std::size_t kMostPossibilities = 32;

bool is_sync(Operation operation) {
  return operation == Operation::kSync || operation == Operation::kSyncDirectory ||
         operation == Operation::kTruncate;
}

class Simulation {
 public:
  explicit Simulation(const Settings& settings)
      : settings_(settings),
        random_(settings.seed),
        disk_(random_()),
        workload_(random_(), clock_, expectation_) {
    if (settings.has_storage) {
      store_ = storage::open_directory("/storage", storage_disk_);
    }
    for (Disk* disk : {&disk_, &storage_disk_}) {
      disk->intercept(
          [this](Operation operation, const std::string& path) { return judge(operation, path); });
    }
  }

  Report run() {
    int crash = 0;
    try {
      open("/data");
      if (store_) {
        workload_.use_storage(*database_);
      }
      for (; crash < settings_.crashes; ++crash) {
        work_until_crash();
        store_&& one_in(3) ? lose_machine() : recover();
      }
      shut_down_and_inspect();
    } catch (const std::exception& error) {
      report_.violation = fmt::format("seed {}, crash {}: {}", settings_.seed, crash, error.what());
    }
    database_.reset();
    return report_;
  }

 private:
  bool one_in(std::uint64_t count) { return random_() % count == 0; }
  bool is_dead() const { return operations_left_ == 0; }

  Disk::Verdict judge(Operation operation, const std::string& path) {
    if (operation == Operation::kRead && path.find("/catalog/") != std::string::npos) {
      // How often RocksDB reads depends on its random file ids, so these must not count.
      return is_dead() ? Disk::Verdict::kFail : Disk::Verdict::kProceed;
    }
    if (operation == Operation::kCreate && path.find(".segment") != std::string::npos) {
      workload_.race_with_job(*database_);
    }
    // What follows the dot in a temporary name is random.
    const std::string_view name(path.data(),
                                path.ends_with(".part") ? path.find('.') : path.size());
    report_.trace_hash = hash_integer(report_.trace_hash ^ hash_bytes(name));
    const Operation previous = std::exchange(previous_operation_, operation);
    operations_left_ -= operations_left_ > 0 ? 1 : 0;
    if (is_dead() || (failure_odds_ > 0 && one_in(failure_odds_))) {
      may_fail_ = true;
      return Disk::Verdict::kFail;
    }
    const bool is_skipped = settings_.skips && is_sync(operation) &&
                            !path.starts_with("/data/backups/") &&
                            settings_.skips({operation, path, activity(), previous});
    return is_skipped ? Disk::Verdict::kPretend : Disk::Verdict::kProceed;
  }

  std::string_view activity() const {
    if (!database_) {
      return "start";
    }
    std::string_view kind;
    for (const table::JobStatus& job : database_->jobs()) {
      kind = job.state == "running" ? job.kind : kind;
    }
    return kind;
  }

  void open(const std::string& directory) {
    database_.reset();
    const table::RemoteOptions remote{.store = store_.get(), .seed = ++starts_};
    database_.emplace(table::DatabaseOptions{.directory = directory,
                                             .memory = memory_,
                                             .threads = threads_,
                                             .files = disk_,
                                             .clock = clock_,
                                             .jobs = table::JobMode::kManual,
                                             .max_open_tables = 2,
                                             .binlog_file_bytes = 600,
                                             .remote = remote});
  }

  /// False if it failed in a way that the disk explains.
  bool attempt(const std::function<void()>& action) {
    try {
      action();
      return true;
    } catch (const Error& error) {
      const bool is_explained = (error.code() == ErrorCode::kIo && may_fail_) ||
                                (error.code() == ErrorCode::kUnavailable && may_fail_ && store_) ||
                                (error.code() == ErrorCode::kDiskFull && has_been_full_);
      if (!is_explained) {
        throw;
      }
      return false;
    }
  }

  void stop_faults() {
    operations_left_ = -1;
    failure_odds_ = 0;
  }

  void work_until_crash() {
    operations_left_ = 1 + static_cast<int>(random_() % (store_ ? 1200 : 400));
    failure_odds_ = one_in(2) ? 0 : 5 + random_() % (store_ ? 300 : 60);
    for (auto steps = random_() % kMostStepsBetweenCrashes; steps > 0; --steps) {
      if (one_in(is_full_ ? 6 : 40)) {
        is_full_ = !is_full_;
        has_been_full_ = true;
        disk_.set_free_bytes(is_full_ ? random_() % 3000 : Disk::kUnlimited);
      }
      const bool succeeded = attempt([&] { one_in(60) ? back_up() : workload_.step(*database_); });
      ++(succeeded ? report_.acknowledged_steps : report_.failed_steps);
      if (is_dead() || expectation_.possibilities() > kMostPossibilities) {
        return;
      }
      if (one_in(20)) {
        check_running();
      }
    }
  }

  void check_running() {
    std::optional<Facts> facts;
    attempt([&] {
      for (const std::string& name : database_->table_names()) {
        database_->table(name)->commit();
      }
      facts = facts_of(*database_);
    });
    if (facts) {
      expectation_.check_running(*facts);
    }
  }

  void back_up() {
    const std::string name = std::to_string(random_());
    const table::SnapshotPtr read = one_in(3) ? workload_.drop_under_a_query(*database_) : nullptr;
    database_->backup(name);
    backup_.emplace("/data/backups/" + name, expectation_);
  }

  /// Kills the process, and mostly the machine with it.
  void crash() {
    operations_left_ = 0;
    database_.reset();
    stop_faults();
    may_fail_ = false;
    if (!one_in(3)) {
      disk_.cut_power(one_in(4) ? Disk::Loss::kAllUnsynced : Disk::Loss::kRandom);
    }
    if (store_ && one_in(2)) {
      storage_disk_.cut_power(one_in(4) ? Disk::Loss::kAllUnsynced : Disk::Loss::kRandom);
    }
  }

  void recover() {
    crash();
    restart();
    expectation_.check_restarted(facts_of(*database_));
  }

  void lose_machine() {
    crash();
    is_full_ = false;
    disk_.set_free_bytes(Disk::kUnlimited);
    storage::remove_tree(disk_, "/data");
    disk_.sync_directory("/");
    has_lost_machine_ = true;
    restart();
    expectation_.check_adopted(facts_of(*database_));
    workload_.use_storage(*database_);
  }

  void restart() {
    while (one_in(5)) {
      operations_left_ = 1 + static_cast<int>(random_() % (store_ ? 120 : 40));
      attempt([&] { open("/data"); });
      crash();
    }
    open("/data");
  }

  /// A healthy disk must be all that it takes to work again.
  void shut_down_and_inspect() {
    disk_.set_free_bytes(Disk::kUnlimited);
    database_->close();
    database_.reset();
    disk_.cut_power();
    if (const auto damage = table::check_directory("/data", disk_); !damage.empty()) {
      throw std::logic_error(damage.front());
    }
    open("/data");
    expectation_.check_restarted(facts_of(*database_));
    drop_all_and_find_no_file();
    if (store_) {
      // A backup has no copy of what was offloaded, and that is gone now.
      find_no_file_in_storage();
    } else if (backup_) {
      open(backup_->first);
      backup_->second.check_restarted(facts_of(*database_));
    }
  }

  void drop_all_and_find_no_file() {
    for (const std::string& name : database_->table_names()) {
      if (name != table::kRejectsTable) {
        database_->drop_table(name);
      }
    }
    const std::string rejects = std::to_string(table::kRejectsId);
    for (const std::string& name : disk_.list("/data/tables")) {
      if (name != rejects) {
        throw std::logic_error(fmt::format("/data/tables/{} belongs to no table", name));
      }
    }
  }

  void find_no_file_in_storage() {
    while (database_->run_due_job()) {
    }
    for (const std::string& path : storage_disk_.files_under("/storage")) {
      // Nobody knows of what a lost machine had uploaded for a table's first manifest.
      if (!has_lost_machine_ || path.find("/0000000001") == std::string::npos ||
          path.ends_with(".manifest")) {
        throw std::logic_error(path + " belongs to no table");
      }
    }
  }

  const Settings& settings_;
  std::mt19937_64 random_;
  Disk disk_;
  Disk storage_disk_{settings_.seed};
  /// Null unless the settings ask for it.
  std::unique_ptr<storage::ObjectStore> store_;
  fakes::ManualClock clock_;
  MemoryPlan memory_{256 << 20};
  ThreadPool threads_{1};
  Expectation expectation_;
  Workload workload_;
  std::optional<std::pair<std::string, Expectation>> backup_;
  Report report_;

  /// Until the machine dies; negative if it will not.
  int operations_left_ = -1;
  /// One operation in so many fails, unless this is 0.
  std::uint64_t failure_odds_ = 0;
  Operation previous_operation_ = Operation::kRead;
  bool may_fail_ = false;
  bool is_full_ = false;
  bool has_been_full_ = false;
  bool has_lost_machine_ = false;
  std::uint64_t starts_ = 0;

  std::optional<table::Database> database_;
};

}  // namespace

Report simulate(const Settings& settings) {
  return Simulation(settings).run();
}

}  // namespace hermod::simulation
