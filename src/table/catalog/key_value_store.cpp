#include "table/catalog/key_value_store.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>

#include "base/error.h"
#include "base/log.h"
#include "table/catalog/rocks_damage.h"
#include "table/catalog/rocks_file_system.h"
#include "table/catalog/sequence_mark.h"

namespace hermod::table {
namespace {

/// Bounds the memory of a bulk write, and how long other writes wait for it.
constexpr std::size_t kBulkBatchBytes = 2 << 20;

struct SilentLogger final : rocksdb::Logger {
  using Logger::Logv;
  void Logv(const char*, va_list) override {}
};

struct ExpiryFilter final : rocksdb::CompactionFilter {
  const char* Name() const override { return "hermod.expiry"; }
  bool Filter(int, const rocksdb::Slice& key, const rocksdb::Slice& value, std::string*,
              bool*) const override {
    return expired && expired(key.ToStringView(), value.ToStringView());
  }

  std::function<bool(std::string_view, std::string_view)> expired;
};

/// RocksDB sleeps for a second after each failure in the background.
struct SleeplessEnv final : rocksdb::EnvWrapper {
  explicit SleeplessEnv(rocksdb::Env* inner) : EnvWrapper(inner) {
    file_system_ = inner->GetFileSystem();
  }
  void SleepForMicroseconds(int) override {}
};

/// After a failed flush or compaction, RocksDB refuses writes until it is opened again.
struct FailureWatch final : rocksdb::EventListener {
  void OnBackgroundError(rocksdb::BackgroundErrorReason, rocksdb::Status*) override {
    has_failed = true;
  }

  std::atomic<bool> has_failed = false;
};

/// The files that RocksDB replays when it opens.
std::vector<std::string> logs_in(const KeyValueStore::Options& options) {
  std::vector<std::string> paths;
  for (const std::string& name : options.files.list(options.directory)) {
    if (name.ends_with(".log")) {
      paths.push_back(options.directory + "/" + name);
    }
  }
  return paths;
}

/// RocksDB calls some failures of the disk corruption, but keeps their message.
ErrorCode code_of(const rocksdb::Status& failure) {
  for (const ErrorCode code : {ErrorCode::kDiskFull, ErrorCode::kIo}) {
    if (failure.ToString().find(name_of(code)) != std::string::npos) {
      return code;
    }
  }
  return failure.IsCorruption() ? ErrorCode::kDamagedData : ErrorCode::kIo;
}

/// The least string after all that start with `prefix`.
std::string end_of(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  end.back() = static_cast<char>(static_cast<unsigned char>(end.back()) + 1);
  return end;
}

rocksdb::WriteBatch batch_of(const KeyValueStore::Changes& changes) {
  rocksdb::WriteBatch batch;
  for (const auto& [key, value] : changes) {
    if (value) {
      batch.Put(key, *value);
    } else {
      batch.Delete(key);
    }
  }
  return batch;
}

rocksdb::Status write_synced(rocksdb::DB& db, rocksdb::WriteBatch& batch) {
  rocksdb::WriteOptions options;
  options.sync = true;
  options.memtable_insert_hint_per_batch = true;
  return db.Write(options, &batch);
}

std::shared_ptr<rocksdb::TableFactory> table_factory(std::size_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(cache_bytes, /*num_shard_bits=*/1);
  table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  // Filters and indexes grow with the keys, so they too must stay within the cache.
  table.cache_index_and_filter_blocks = true;
  table.pin_l0_filter_and_index_blocks_in_cache = true;
  return std::shared_ptr<rocksdb::TableFactory>(rocksdb::NewBlockBasedTableFactory(table));
}

}  // namespace

struct KeyValueStore::Settings {
  explicit Settings(const Options& options)
      : env(rocksdb::NewCompositeEnv(rocks_file_system(options.files))) {
    filter.expired = options.expired;
    rocks.env = options.mode == Mode::kDeterministic ? &sleepless : env.get();
    rocks.info_log = std::make_shared<SilentLogger>();
    rocks.listeners = {watch};
    rocks.db_host_id = "";
    rocks.compaction_filter = &filter;
    rocks.table_factory = table_factory(options.cache_bytes);
    rocks.create_if_missing = true;
    rocks.compression = rocksdb::kNoCompression;
    rocks.write_buffer_size = std::clamp<std::size_t>(options.cache_bytes / 3, 1 << 20, 32 << 20);
    // Most keys that are looked up are not among the latest written.
    rocks.memtable_whole_key_filtering = true;
    rocks.memtable_prefix_bloom_size_ratio = 0.03;
    rocks.arena_block_size = 256 << 10;
    rocks.target_file_size_base = 16 << 20;
    rocks.level_compaction_dynamic_level_bytes = true;
    // RocksDB cannot open a manifest whose last record is torn, so each change gets a new one.
    rocks.max_manifest_file_size = 1;
    rocks.max_file_opening_threads = 1;
    rocks.max_bgerror_resume_count = 0;
    rocks.stats_dump_period_sec = 0;
    rocks.stats_persist_period_sec = 0;
    rocks.disable_auto_compactions = options.mode != Mode::kServe;
  }

  std::unique_ptr<rocksdb::Env> env;
  SleeplessEnv sleepless{env.get()};
  ExpiryFilter filter;
  std::shared_ptr<FailureWatch> watch = std::make_shared<FailureWatch>();
  rocksdb::Options rocks;
};

KeyValueStore::KeyValueStore(Options options)
    : options_(std::move(options)),
      settings_(std::make_unique<Settings>(options_)),
      mark_(std::make_unique<SequenceMark>(options_.files, options_.directory)) {
  const bool exists = options_.files.kind_of(options_.directory + "/CURRENT") !=
                      storage::FileSystem::Kind::kMissing;
  if (exists || mark_->value() > 0) {
    check_rocks_manifest(options_.files, options_.directory);
  }
  if (options_.mode == Mode::kInspect) {
    open_for_reading();
    return;
  }
  try {
    open_for_writing();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDiskFull || !exists) {
      throw;
    }
    log::warn("the catalog is read-only until there is room: {}", error.what());
    // What a killed process left unsynced is about to be acted on.
    for (const std::string& name : options_.files.list(options_.directory)) {
      const std::string path = options_.directory + "/" + name;
      options_.files.truncate(path, options_.files.open(path)->size());
    }
    options_.files.sync_directory(options_.directory);
    open_for_reading();
  }
}

KeyValueStore::~KeyValueStore() = default;

void KeyValueStore::check(const rocksdb::Status& status) const {
  if (status.ok()) {
    return;
  }
  // It looks for a missing table under LevelDB's name too, and reports that one.
  const std::string message = absl::StrReplaceAll(status.ToString(), {{".ldb", ".sst"}});
  fail(code_of(status), "the catalog in {}: {}", options_.directory, message);
}

void KeyValueStore::check_opening(const rocksdb::Status& status) const {
  if (!status.ok() && code_of(status) == ErrorCode::kDamagedData) {
    const std::string paths =
        damaged_rocks_tables(options_.files, options_.directory, settings_->rocks);
    if (!paths.empty()) {
      fail(ErrorCode::kDamagedData, "{} is damaged ({}). Restore a backup", paths,
           status.ToString());
    }
  }
  check(status);
}

void KeyValueStore::open_for_writing() {
  db_.reset();
  writable_ = false;
  settings_->watch->has_failed = false;
  const std::vector<std::string> logs = logs_in(options_);
  rocksdb::DB* opened = nullptr;
  check_opening(rocksdb::DB::Open(settings_->rocks, options_.directory, &opened));
  adopt(opened, logs);
  writable_ = true;
}

void KeyValueStore::open_for_reading() {
  rocksdb::Options existing = settings_->rocks;
  existing.create_if_missing = false;
  rocksdb::DB* opened = nullptr;
  check_opening(rocksdb::DB::OpenForReadOnly(existing, options_.directory, &opened));
  adopt(opened, logs_in(options_));
}

void KeyValueStore::adopt(rocksdb::DB* opened, const std::vector<std::string>& logs) {
  std::unique_ptr<rocksdb::DB> db(opened);
  if (db->GetLatestSequenceNumber() < mark_->value()) {
    fail(ErrorCode::kDamagedData,
         "the catalog in {} has lost writes that were synced: its log ({}) is damaged or missing. "
         "Restore a backup",
         options_.directory, absl::StrJoin(logs, ", "));
  }
  db_ = std::move(db);
}

std::shared_lock<std::shared_mutex> KeyValueStore::lock_for_reading() {
  std::shared_lock shared(db_mutex_);
  while (db_ == nullptr) {
    shared.unlock();
    if (const std::lock_guard exclusive(db_mutex_); db_ == nullptr) {
      open_for_reading();
    }
    shared.lock();
  }
  return shared;
}

std::optional<std::string> KeyValueStore::get(std::string_view key) {
  const auto lock = lock_for_reading();
  if (const auto undone = undo_.find(key); undone != undo_.end()) {
    return undone->second;
  }
  std::string value;
  const rocksdb::Status status = db_->Get({}, key, &value);
  if (status.IsNotFound()) {
    return std::nullopt;
  }
  check(status);
  return value;
}

void KeyValueStore::get_many(std::span<const std::string_view> keys,
                             const std::function<void(std::size_t, std::string_view)>& found) {
  // Each value pins a block until it is read.
  constexpr std::size_t kKeysAtOnce = 1024;
  const auto lock = lock_for_reading();
  for (std::size_t first = 0; first < keys.size(); first += kKeysAtOnce) {
    const auto some = keys.subspan(first, std::min(kKeysAtOnce, keys.size() - first));
    const std::vector<rocksdb::Slice> slices(some.begin(), some.end());
    std::vector<rocksdb::PinnableSlice> values(some.size());
    std::vector<rocksdb::Status> statuses(some.size());
    db_->MultiGet({}, db_->DefaultColumnFamily(), some.size(), slices.data(), values.data(),
                  statuses.data());
    for (std::size_t index = 0; index < some.size(); ++index) {
      if (!statuses[index].IsNotFound()) {
        check(statuses[index]);
        found(first + index, values[index].ToStringView());
      }
    }
  }
}

std::map<std::string, std::string> KeyValueStore::scan(std::string_view prefix) {
  const auto lock = lock_for_reading();
  std::map<std::string, std::string> entries;
  const std::unique_ptr<rocksdb::Iterator> cursor(db_->NewIterator({}));
  for (cursor->Seek(prefix); cursor->Valid() && cursor->key().starts_with(prefix); cursor->Next()) {
    entries.emplace(cursor->key().ToStringView().substr(prefix.size()), cursor->value().ToString());
  }
  check(cursor->status());
  for (const auto& [key, value] : undo_) {
    if (key.starts_with(prefix) && value) {
      entries[key.substr(prefix.size())] = *value;
    } else if (key.starts_with(prefix)) {
      entries.erase(key.substr(prefix.size()));
    }
  }
  return entries;
}

void KeyValueStore::repair() {
  if (writable_ && !settings_->watch->has_failed) {
    return;
  }
  const std::lock_guard exclusive(db_mutex_);
  open_for_writing();
  rocksdb::WriteBatch batch = batch_of(undo_);
  const rocksdb::Status status = write_synced(*db_, batch);
  writable_ = status.ok();
  check(status);
  undo_.clear();
}

void KeyValueStore::modify(const Operation& operation) {
  repair();
  const rocksdb::Status status = operation(*db_);
  if (options_.mode == Mode::kDeterministic) {
    // A flush removes its obsolete files after it has returned.
    db_->PauseBackgroundWork();
    db_->ContinueBackgroundWork();
  }
  if (!status.ok()) {
    const std::lock_guard exclusive(db_mutex_);
    writable_ = false;
  }
  check(status);
}

void KeyValueStore::write_batch(rocksdb::WriteBatch& batch) {
  modify([&](rocksdb::DB& db) { return write_synced(db, batch); });
  mark_->raise(db_->GetLatestSequenceNumber());
}

void KeyValueStore::write(const Changes& changes) {
  const std::lock_guard writing(write_mutex_);
  repair();
  Changes before;
  for (const auto& change : changes) {
    before.emplace(change.first, get(change.first));
  }
  try {
    rocksdb::WriteBatch batch = batch_of(changes);
    write_batch(batch);
  } catch (const Error&) {
    const std::lock_guard exclusive(db_mutex_);
    undo_ = std::move(before);
    throw;
  }
}

void KeyValueStore::write_bulk(const std::function<void(const Put&)>& produce) {
  rocksdb::WriteBatch batch;
  const auto send = [&] {
    const std::lock_guard writing(write_mutex_);
    write_batch(batch);
    batch.Clear();
  };
  produce([&](std::string_view key, std::string_view value) {
    check(value.empty() ? batch.Delete(key) : batch.Put(key, value));
    if (batch.GetDataSize() >= kBulkBatchBytes) {
      send();
    }
  });
  if (batch.Count() > 0) {
    send();
  }
}

void KeyValueStore::erase_prefix(std::string_view prefix) {
  const std::lock_guard writing(write_mutex_);
  rocksdb::WriteBatch batch;
  batch.DeleteRange(prefix, end_of(prefix));
  write_batch(batch);
}

bool KeyValueStore::settled() {
  const std::shared_lock shared(db_mutex_);
  return writable_;
}

void KeyValueStore::settle() {
  if (!settled()) {
    const std::lock_guard writing(write_mutex_);
    repair();
  }
}

void KeyValueStore::flush() {
  const std::lock_guard writing(write_mutex_);
  modify([](rocksdb::DB& db) { return db.Flush({}); });
}

void KeyValueStore::compact(std::string_view prefix) {
  const std::string end = end_of(prefix);
  const rocksdb::Slice first(prefix);
  const rocksdb::Slice last(end);
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  const std::lock_guard writing(write_mutex_);
  // CompactRange would flush too, but then overlap with the flush's removal of files.
  modify([](rocksdb::DB& db) { return db.Flush({}); });
  modify([&](rocksdb::DB& db) { return db.CompactRange(options, &first, &last); });
  // RocksDB's manifest names the first and last key of every file since it was opened.
  const std::lock_guard exclusive(db_mutex_);
  open_for_writing();
}

void KeyValueStore::checkpoint(const std::string& directory,
                               const std::function<void()>& meanwhile) {
  const std::lock_guard writing(write_mutex_);
  modify([&](rocksdb::DB& db) {
    rocksdb::Checkpoint* made = nullptr;
    const rocksdb::Status status = rocksdb::Checkpoint::Create(&db, &made);
    const std::unique_ptr<rocksdb::Checkpoint> checkpoint(made);
    return status.ok() ? checkpoint->CreateCheckpoint(directory) : status;
  });
  meanwhile();
}

void KeyValueStore::verify() {
  const auto lock = lock_for_reading();
  check(db_->VerifyChecksum());
}

}  // namespace hermod::table
