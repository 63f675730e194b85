#include "metrics/metrics.h"

#include <absl/container/flat_hash_map.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <array>
#include <mutex>
#include <vector>

namespace hermod::metrics {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::Histogram;
using prometheus::Registry;

constexpr const char* kOtherLabel = "_other";
constexpr std::array kPhaseNames = {"buffer", "ram", "disk", "remote"};

Family<Counter>& counters(Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

Family<Gauge>& gauges(Registry& registry, const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

Family<Histogram>& histograms(Registry& registry, const char* name, const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
}

Histogram& add_timings(Family<Histogram>& family, const prometheus::Labels& labels = {}) {
  return family.Add(
      labels, Histogram::BucketBoundaries{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01,
                                          0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 60, 600});
}

double seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// The counters of a family with one label, which takes a bounded number of values.
class LabelledCounters {
 public:
  LabelledCounters(Family<Counter>& family, const char* label) : family_(family), label_(label) {}

  void add(std::string_view value, std::uint64_t count) {
    const std::lock_guard lock(mutex_);
    std::string key(value);
    if (counters_.size() >= kMaxTableLabels && !counters_.contains(key)) {
      key = kOtherLabel;
    }
    Counter*& counter = counters_[key];
    if (counter == nullptr) {
      counter = &family_.Add({{label_, key}});
    }
    counter->Increment(static_cast<double>(count));
  }

 private:
  Family<Counter>& family_;
  const char* label_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, Counter*> counters_;
};

struct Events {
  Events() {
    // A series that exists from the start lets rate() see its first event.
    job_rows.Add({{"kind", "rebuild"}, {"stage", "build"}});
    ingested_rows.add(kOtherLabel, 0);
    rejected_rows.add(kOtherLabel, 0);
    segment_bytes.add("commit", 0);
    segment_bytes.add("merge", 0);
    for (const char* kind : {"flush", "merge"}) {
      add_timings(jobs, {{"kind", kind}});
    }
    for (const char* kind : {"flush", "merge", "optimize", "rebuild", "refresh", "offload",
                             "retention", "keys", "backup"}) {
      failed_jobs.add(kind, 0);
    }
  }

  Registry registry;
  LabelledCounters ingested_rows{
      counters(registry, "hermod_ingested_rows_total", "Rows made durable."), "table"};
  LabelledCounters rejected_rows{
      counters(registry, "hermod_rejected_rows_total", "Rows sent to _rejects."), "table"};
  LabelledCounters failed_jobs{
      counters(registry, "hermod_failed_jobs_total", "Background jobs that failed."), "kind"};
  Family<Counter>& job_rows =
      counters(registry, "hermod_job_rows_total", "Rows that have passed a stage of a long job.");
  LabelledCounters segment_bytes{
      counters(registry, "hermod_segment_bytes_total", "Bytes written by commits and merges."),
      "kind"};
  Family<Counter>& peer_bytes =
      counters(registry, "hermod_peer_bytes_total", "Bytes of this node's calls to other nodes.");
  LabelledCounters http_replies{
      counters(registry, "hermod_http_replies_total", "HTTP replies, by status."), "status"};
  Histogram& freshness = add_timings(histograms(
      registry, "hermod_freshness_seconds", "How long a commit's oldest row waited to be seen."));
  Histogram& binlog_sync = add_timings(
      histograms(registry, "hermod_binlog_sync_seconds", "Time taken by a sync of the binlog."));
  Histogram& queries =
      add_timings(histograms(registry, "hermod_query_seconds", "Time taken by a statement."));
  Family<Histogram>& jobs =
      histograms(registry, "hermod_job_seconds", "Time taken by a background job.");
};

Events& events() {
  // Never destroyed: threads may report while the process exits.
  static auto* const instance = new Events;
  return *instance;
}

class SampledLevels final : public Levels {
 public:
  SampledLevels() {
    for (const char* phase : kPhaseNames) {
      phase_rows_.Add({{"phase", phase}});
    }
  }

  void add_source_lag(std::string_view source, int partition, std::int64_t messages) override {
    prometheus::Labels labels = {{"source", kOtherLabel}, {"partition", kOtherLabel}};
    if (++partitions_ <= kMaxPartitionLabels) {
      labels = {{"source", std::string(source)}, {"partition", std::to_string(partition)}};
    }
    source_lag_.Add(labels).Increment(static_cast<double>(messages));
  }

  void add_phase_rows(Phase phase, std::uint64_t rows) override {
    const char* name = kPhaseNames.at(static_cast<std::size_t>(phase));
    phase_rows_.Add({{"phase", name}}).Increment(static_cast<double>(rows));
  }

  void add_open_segments(std::uint64_t segments) override {
    open_segments_.Increment(static_cast<double>(segments));
  }

  void add_memory_bytes(std::string_view use, std::uint64_t bytes) override {
    memory_bytes_.Add({{"use", std::string(use)}}).Increment(static_cast<double>(bytes));
  }

  void add_cache_requests(std::string_view cache, std::uint64_t hits,
                          std::uint64_t misses) override {
    for (const auto& [result, count] : {std::pair{"hit", hits}, std::pair{"miss", misses}}) {
      cache_requests_.Add({{"cache", std::string(cache)}, {"result", result}})
          .Increment(static_cast<double>(count));
    }
  }

  void add_storage_traffic(std::uint64_t requests, std::uint64_t bytes_received,
                           std::uint64_t bytes_sent) override {
    storage_requests_.Add({}).Increment(static_cast<double>(requests));
    storage_bytes_.Add({{"direction", "received"}}).Increment(static_cast<double>(bytes_received));
    storage_bytes_.Add({{"direction", "sent"}}).Increment(static_cast<double>(bytes_sent));
  }

  void add_source_state(std::string_view state) override {
    source_partitions_.Add({{"state", std::string(state)}}).Increment();
  }

  void add_connections(std::uint64_t open) override {
    add_gauge("hermod_http_connections", "Open connections of clients.", open);
  }

  void add_resources(const Resources& resources) override {
    add_gauge("process_resident_memory_bytes", "Resident memory.", resources.resident_bytes);
    add_gauge("hermod_memory_limit_bytes", "The memory setting.", resources.memory_limit_bytes);
    add_gauge("hermod_disk_free_bytes", "Room left on the data directory's file system.",
              resources.disk_free_bytes);
    add_gauge("hermod_disk_size_bytes", "Size of the data directory's file system.",
              resources.disk_size_bytes);
    counters(registry_, "process_cpu_seconds_total", "User and system CPU time.")
        .Add({})
        .Increment(resources.cpu_seconds);
  }

  std::vector<prometheus::MetricFamily> collect() const { return registry_.Collect(); }

 private:
  void add_gauge(const char* name, const char* help, std::uint64_t value) {
    gauges(registry_, name, help).Add({}).Increment(static_cast<double>(value));
  }

  Registry registry_;
  std::size_t partitions_ = 0;
  Family<Gauge>& source_lag_ =
      gauges(registry_, "hermod_source_lag", "Kafka messages that are yet to be read.");
  Family<Gauge>& source_partitions_ =
      gauges(registry_, "hermod_source_partitions", "Partitions of Kafka sources, by state.");
  Family<Gauge>& phase_rows_ = gauges(registry_, "hermod_phase_rows", "Rows in each phase.");
  Gauge& open_segments_ =
      gauges(registry_, "hermod_open_segments", "Segments whose footer is in memory.").Add({});
  Family<Gauge>& memory_bytes_ = gauges(registry_, "hermod_memory_bytes", "Memory held, by use.");
  Family<Counter>& cache_requests_ =
      counters(registry_, "hermod_cache_requests_total", "Look-ups in a cache.");
  Family<Counter>& storage_requests_ =
      counters(registry_, "hermod_storage_requests_total", "Requests to HDFS or S3, with retries.");
  Family<Counter>& storage_bytes_ =
      counters(registry_, "hermod_storage_bytes_total", "Bytes to and from HDFS or S3.");
};

struct Samplers {
  std::mutex mutex;
  std::vector<const std::function<void(Levels&)>*> live;
};

Samplers& samplers() {
  static auto* const instance = new Samplers;
  return *instance;
}

}  // namespace

void count_ingested_rows(std::string_view table, std::uint64_t rows) {
  events().ingested_rows.add(table, rows);
}

void count_rejected_rows(std::string_view table, std::uint64_t rows) {
  events().rejected_rows.add(table, rows);
}

void observe_freshness(Duration age) {
  events().freshness.Observe(seconds(age));
}

void observe_binlog_sync(Duration elapsed) {
  events().binlog_sync.Observe(seconds(elapsed));
}

void observe_query(Duration elapsed) {
  events().queries.Observe(seconds(elapsed));
}

void observe_job(std::string_view kind, Duration elapsed) {
  add_timings(events().jobs, {{"kind", std::string(kind)}}).Observe(seconds(elapsed));
}

void count_job_rows(std::string_view kind, std::string_view stage, std::uint64_t rows) {
  events()
      .job_rows.Add({{"kind", std::string(kind)}, {"stage", std::string(stage)}})
      .Increment(static_cast<double>(rows));
}

void count_failed_job(std::string_view kind) {
  events().failed_jobs.add(kind, 1);
}

void count_segment_bytes(std::string_view kind, std::uint64_t bytes) {
  events().segment_bytes.add(kind, bytes);
}

void count_http_reply(int status) {
  events().http_replies.add(std::to_string(status), 1);
}

void count_peer_traffic(std::string_view call, std::uint64_t bytes_sent,
                        std::uint64_t bytes_received) {
  for (const auto& [direction, bytes] :
       {std::pair{"sent", bytes_sent}, std::pair{"received", bytes_received}}) {
    events()
        .peer_bytes.Add({{"call", std::string(call)}, {"direction", direction}})
        .Increment(static_cast<double>(bytes));
  }
}

Sampler::Sampler(std::function<void(Levels&)> sample) : sample_(std::move(sample)) {
  const std::lock_guard lock(samplers().mutex);
  samplers().live.push_back(&sample_);
}

Sampler::~Sampler() {
  const std::lock_guard lock(samplers().mutex);
  std::erase(samplers().live, &sample_);
}

std::string scrape() {
  SampledLevels levels;
  {
    const std::lock_guard lock(samplers().mutex);
    for (const auto* sample : samplers().live) {
      (*sample)(levels);
    }
  }
  const prometheus::TextSerializer text;
  return text.Serialize(events().registry.Collect()) + text.Serialize(levels.collect());
}

}  // namespace hermod::metrics
