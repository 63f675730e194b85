#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

/// Every Prometheus series of the process. Any thread may call. A call takes a short lock, so
/// report once a batch, never once a row.
namespace hermod::metrics {

using Duration = std::chrono::nanoseconds;

/// Tables past so many are counted together, under the label "_other".
inline constexpr std::size_t kMaxTableLabels = 200;
/// Source partitions past so many are summed under source="_other".
inline constexpr std::size_t kMaxPartitionLabels = 500;

enum class Phase { kBuffer, kRam, kDisk, kRemote };

// Events. `kind` and `cache` come from a fixed set of names in the code, never from a user.

void count_ingested_rows(std::string_view table, std::uint64_t rows);
void count_rejected_rows(std::string_view table, std::uint64_t rows);
/// At a commit: how long its oldest row had waited to become visible.
void observe_freshness(Duration age);
void observe_binlog_sync(Duration elapsed);
void observe_query(Duration elapsed);
/// `kind` is "flush", "merge" and so on.
void observe_job(std::string_view kind, Duration elapsed);
void count_failed_job(std::string_view kind);
/// As a long job goes on: the rows that have passed one of its stages.
void count_job_rows(std::string_view kind, std::string_view stage, std::uint64_t rows);
/// What a "commit" or a "merge" has written, in RAM or on disk.
void count_segment_bytes(std::string_view kind, std::uint64_t bytes);
void count_http_reply(int status);
/// Of a call that this node has made to another, HTTP's headers included.
void count_peer_traffic(std::string_view call, std::uint64_t bytes_sent,
                        std::uint64_t bytes_received);

/// What the process uses of its machine, and what is left.
struct Resources {
  std::uint64_t resident_bytes = 0;
  std::uint64_t memory_limit_bytes = 0;
  double cpu_seconds = 0;
  /// Of the file system that holds the data directory.
  std::uint64_t disk_free_bytes = 0;
  std::uint64_t disk_size_bytes = 0;
};

/// Levels, gathered anew for each scrape, so that a dropped source leaves no series behind.
/// What several samplers report under the same labels is summed.
class Levels {
 public:
  virtual ~Levels() = default;
  virtual void add_source_lag(std::string_view source, int partition, std::int64_t messages) = 0;
  virtual void add_phase_rows(Phase phase, std::uint64_t rows) = 0;
  virtual void add_open_segments(std::uint64_t segments) = 0;
  virtual void add_memory_bytes(std::string_view use, std::uint64_t bytes) = 0;
  /// Totals since the start.
  virtual void add_cache_requests(std::string_view cache, std::uint64_t hits,
                                  std::uint64_t misses) = 0;
  virtual void add_storage_traffic(std::uint64_t requests, std::uint64_t bytes_received,
                                   std::uint64_t bytes_sent) = 0;
  /// One more source, or partition of one, in that state.
  virtual void add_source_state(std::string_view state) = 0;
  virtual void add_connections(std::uint64_t open) = 0;
  virtual void add_resources(const Resources& resources) = 0;
};

/// While it lives, every scrape calls `sample`. Make it its owner's last member: destruction
/// waits for a call in progress.
class Sampler {
 public:
  explicit Sampler(std::function<void(Levels&)> sample);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

 private:
  std::function<void(Levels&)> sample_;
};

/// All series, in Prometheus's text format.
std::string scrape();

}  // namespace hermod::metrics
