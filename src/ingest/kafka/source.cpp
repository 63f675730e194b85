#include "ingest/kafka/source.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/log.h"
#include "ingest/kafka/session.h"
#include "table/store.h"

namespace hermod::ingest {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kRetryAfter = 500ms;
/// A source may fetch ahead by this share of the ingest budget, within these bounds.
constexpr std::size_t kPrefetchShare = 8;
constexpr std::size_t kMinPrefetchBytes = 4 << 20;
constexpr std::size_t kMaxPrefetchBytes = 32 << 20;

/// In the order of SourceMonitor::State.
constexpr auto kStateNames =
    std::to_array<const char*>({"connecting", "running", "throttled", "paused", "failing"});

}  // namespace

void SourceMonitor::set_state(State state, const std::string& error) {
  const std::lock_guard lock(mutex_);
  error_ = definition_.config.without_secrets(error);
  if (state == State::kFailing && state_ != State::kFailing) {
    log::warn("source {} is failing, and keeps trying: {}", definition_.name, error_);
  } else if (state == State::kRunning && state_ == State::kFailing) {
    log::info("source {} is running again", definition_.name);
  }
  state_ = state;
  changed_.notify_all();
}

void SourceMonitor::set_progress(std::int32_t partition, std::optional<std::int64_t> next_offset,
                                 std::optional<std::int64_t> lag) {
  const std::lock_guard lock(mutex_);
  partitions_[partition].next_offset = next_offset;
  partitions_[partition].lag = lag;
}

void SourceMonitor::set_notice(std::int32_t partition, const std::string& notice) {
  log::warn("source {}, partition {}: {}", definition_.name, partition, notice);
  const std::lock_guard lock(mutex_);
  partitions_[partition].notice = notice;
}

void SourceMonitor::count_skipped(std::int32_t partition) {
  const std::lock_guard lock(mutex_);
  ++partitions_[partition].skipped;
}

std::vector<SourceStatus> SourceMonitor::status() const {
  const std::lock_guard lock(mutex_);
  const SourceStatus whole{.name = definition_.name,
                           .table = definition_.table,
                           .brokers = definition_.config.brokers,
                           .topic = definition_.config.topic,
                           .state = kStateNames[static_cast<std::size_t>(state_)],
                           .error = error_};
  std::vector<SourceStatus> rows;
  for (const auto& [id, partition] : partitions_) {
    SourceStatus& row = rows.emplace_back(whole);
    row.partition = id;
    row.next_offset = partition.next_offset;
    row.lag = state_ == State::kPaused ? std::nullopt : partition.lag;
    row.skipped = partition.skipped;
    row.error = error_.empty() ? partition.notice : error_;
  }
  return rows.empty() ? std::vector{whole} : rows;
}

void SourceMonitor::wait_for_connection(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [this] { return state_ != State::kConnecting; });
}

void SourceMonitor::set_stopping(bool is_stopping) {
  const std::lock_guard lock(mutex_);
  is_stopping_ = is_stopping;
  changed_.notify_all();
}

bool SourceMonitor::wait_for_stop(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [this] { return is_stopping_; });
}

Source::Source(table::Store& database, SourceDefinition definition)
    : database_(database), definition_(std::move(definition)) {
  try {
    if (const table::TablePtr table = database_.find_table(definition_.table)) {
      for (const table::SourcePosition& position : table->positions(definition_.id)) {
        if (definition_.share.has(position.partition)) {
          monitor_.set_progress(position.partition, position.next_offset, std::nullopt);
        }
      }
    }
  } catch (const Error& error) {
    monitor_.set_state(SourceMonitor::State::kPaused, error.what());
  }
}

void Source::start() {
  if (!thread_.joinable()) {
    monitor_.set_stopping(false);
    monitor_.set_state(SourceMonitor::State::kConnecting);
    thread_ = std::thread([this] { run(); });
  }
}

void Source::stop() {
  if (thread_.joinable()) {
    monitor_.set_stopping(true);
    thread_.join();
    monitor_.set_state(SourceMonitor::State::kPaused);
  }
}

void Source::run() {
  const std::size_t prefetch_bytes = std::clamp(database_.memory().ingest.limit() / kPrefetchShare,
                                                kMinPrefetchBytes, kMaxPrefetchBytes);
  do {
    try {
      const auto consumer = Consumer::create(definition_.config, definition_.name, prefetch_bytes);
      run_session(database_, definition_, *consumer, monitor_);
    } catch (const std::exception& error) {
      monitor_.set_state(SourceMonitor::State::kFailing, error.what());
    }
  } while (!monitor_.wait_for_stop(kRetryAfter));
}

}  // namespace hermod::ingest
