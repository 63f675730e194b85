#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

#include "table/clock.h"
#include "table/job_status.h"

namespace hermod::table {

class JobLog;

/// How a long job tells how far it is. Any thread may call.
class JobProgress {
 public:
  JobProgress(JobLog& log, std::uint64_t id) : log_(log), id_(id) {}

  /// `stage` is a literal.
  void begin(std::string_view stage, std::optional<std::uint64_t> rows = {});
  void advance(std::uint64_t rows);

 private:
  JobLog& log_;
  const std::uint64_t id_;
};

/// The running and the most recent jobs, for `_jobs` and the metrics. Any thread may call.
class JobLog {
 public:
  explicit JobLog(const Clock& clock) : clock_(clock) {}

  /// Runs `work` and records how it went. What it throws is thrown on. `kind` is a literal.
  void record(std::string_view kind, std::string_view table_name,
              const std::function<void()>& work);
  void record_stages(std::string_view kind, std::string_view table_name,
                     const std::function<void(JobProgress&)>& work);
  std::vector<JobStatus> list() const;

 private:
  friend class JobProgress;

  struct Entry {
    JobStatus status;
    Clock::Instant began;
  };

  void finish(std::uint64_t id, std::string_view state, std::string_view error);

  const Clock& clock_;
  mutable std::mutex mutex_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, Entry> running_;
  std::map<std::uint64_t, JobStatus> finished_;
};

}  // namespace hermod::table
