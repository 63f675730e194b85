#include "table/jobs/job_log.h"

#include "base/error.h"
#include "metrics/metrics.h"

namespace hermod::table {
namespace {

constexpr std::size_t kFinishedJobsKept = 200;

double in_seconds(std::chrono::nanoseconds length) {
  return std::chrono::duration<double>(length).count();
}

}  // namespace

void JobProgress::begin(std::string_view stage, std::optional<std::uint64_t> rows) {
  const std::lock_guard lock(log_.mutex_);
  JobStatus& status = log_.running_.at(id_).status;
  status.stage = stage;
  status.rows_done = 0;
  status.rows_total = rows;
}

void JobProgress::advance(std::uint64_t rows) {
  const std::lock_guard lock(log_.mutex_);
  JobStatus& status = log_.running_.at(id_).status;
  status.rows_done += rows;
  metrics::count_job_rows(status.kind, status.stage, rows);
}

void JobLog::record(std::string_view kind, std::string_view table_name,
                    const std::function<void()>& work) {
  record_stages(kind, table_name, [&](JobProgress& /*progress*/) { work(); });
}

void JobLog::record_stages(std::string_view kind, std::string_view table_name,
                           const std::function<void(JobProgress&)>& work) {
  const Clock::Instant began = clock_.now();
  std::unique_lock lock(mutex_);
  const std::uint64_t id = ++last_id_;
  running_[id] = {{id, std::string(table_name), kind, "running", clock_.timestamp()}, began};
  lock.unlock();
  try {
    JobProgress progress(*this, id);
    work(progress);
  } catch (const std::exception& error) {
    const auto* ours = dynamic_cast<const Error*>(&error);
    if (ours != nullptr && ours->code() == ErrorCode::kCancelled) {
      finish(id, "cancelled", error.what());
    } else {
      finish(id, "failed", error.what());
      metrics::count_failed_job(kind);
    }
    throw;
  }
  finish(id, "done", "");
  metrics::observe_job(kind, clock_.now() - began);
}

void JobLog::finish(std::uint64_t id, std::string_view state, std::string_view error) {
  const std::lock_guard lock(mutex_);
  Entry entry = std::move(running_.extract(id).mapped());
  entry.status.state = state;
  entry.status.error = error;
  entry.status.seconds = in_seconds(clock_.now() - entry.began);
  if (finished_.size() == kFinishedJobsKept) {
    finished_.erase(finished_.begin());
  }
  finished_.emplace(id, std::move(entry.status));
}

std::vector<JobStatus> JobLog::list() const {
  const std::lock_guard lock(mutex_);
  std::map<std::uint64_t, JobStatus> all = finished_;
  for (const auto& [id, entry] : running_) {
    all.emplace(id, entry.status).first->second.seconds = in_seconds(clock_.now() - entry.began);
  }
  std::vector<JobStatus> jobs;
  for (auto& [id, status] : all) {
    jobs.push_back(std::move(status));
  }
  return jobs;
}

}  // namespace hermod::table
