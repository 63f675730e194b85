#include <future>
#include <optional>
#include <sstream>
#include <thread>

#include "ingest/embedded_kafka.h"
#include "programs/benchmarks.h"
#include "programs/documents.h"
#include "programs/measure.h"
#include "programs/server.h"

namespace hermod::bench {
namespace {

constexpr auto kPollInterval = std::chrono::milliseconds(10);
constexpr double kPatienceSeconds = 35;

/// A topic on a broker in this process, and the table that it will flow into.
class Topic {
 public:
  Topic(const Documents& documents, int partitions)
      : documents_(documents), partitions_(partitions) {
    // A producer that came first would make the topic, with too few partitions.
    broker_.create_topic("documents", partitions);
    producer.emplace(broker_.address(), "documents");
    connection.sql(fmt::format("CREATE TABLE documents {}", Documents::kColumns));
  }

  /// Consecutive documents go to one partition for a while, as a batching producer sends them.
  void produce(std::uint64_t n) {
    constexpr std::uint64_t kStickyDocuments = 250;
    line_.clear();
    documents_.append(n, line_);
    const auto partition = static_cast<std::int32_t>(n / kStickyDocuments % partitions_);
    producer->send({.value = line_, .partition = partition});
  }

  void create_source() {
    connection.sql(fmt::format(
        "CREATE SOURCE s INTO documents FROM KAFKA (brokers = '{}', topic = 'documents')",
        broker_.address()));
  }

  void await_rows(std::int64_t count) {
    const Stopwatch watch;
    const auto visible = [&] { return connection.integer("SELECT count(*) FROM documents"); };
    while (visible() < count && watch.seconds() < kPatienceSeconds) {
      std::this_thread::sleep_for(kPollInterval);
    }
    expect_equal("the number of rows", visible(), count);
  }

 private:
  const Documents& documents_;
  std::uint64_t partitions_;
  ingest::EmbeddedBroker broker_;
  std::string line_;

 public:
  std::optional<ingest::Producer> producer;
  Server server;
  Connection connection{server};
};

/// The broker keeps 5 MiB a partition, so a backlog needs many.
double measure_top_rate(const Documents& documents) {
  constexpr std::int64_t kBacklog = 1'000'000;
  Topic topic(documents, 250);
  for (std::int64_t n = 0; n < kBacklog; ++n) {
    topic.produce(n);
  }
  topic.producer->flush();
  const double rate = kBacklog / seconds_of([&] {
                        topic.create_source();
                        topic.await_rows(kBacklog);
                      });
  report("a backlog of 1 KB documents, until all are visible", rate, "a second");
  report("peak memory with --memory 1GB", topic.server.peak_megabytes(), "MB");
  return rate;
}

/// Every kProbeStep-th document is looked for until it is seen.
constexpr std::size_t kProbeStep = 499;

/// When each probe was first seen.
std::vector<double> watch_probes(const Server& server, std::size_t count, const Stopwatch& clock) {
  Connection connection(server);
  std::vector<double> seen_at(count, 0);
  for (std::size_t oldest = 0; oldest < count && clock.seconds() < kPatienceSeconds;) {
    std::istringstream found(connection.sql(fmt::format(
        "SELECT n FROM documents WHERE n >= {} AND n % {} = 0", oldest * kProbeStep, kProbeStep)));
    const double now = clock.seconds();
    for (std::size_t n = 0; found >> n;) {
      double& seen = seen_at.at(n / kProbeStep);
      seen = seen == 0 ? now : seen;
    }
    while (oldest < count && seen_at[oldest] != 0) {
      ++oldest;
    }
    std::this_thread::sleep_for(kPollInterval);
  }
  return seen_at;
}

void measure_freshness(const Documents& documents, double rate) {
  constexpr double kSeconds = 20;
  const auto probes = static_cast<std::size_t>(rate * kSeconds / kProbeStep);
  // Enough that the broker drops nothing while the server is some seconds behind.
  Topic topic(documents, 64);
  topic.create_source();
  topic.produce(1);
  topic.await_rows(1);

  const Stopwatch clock;
  auto watcher =
      std::async(std::launch::async, [&] { return watch_probes(topic.server, probes, clock); });
  // A document counts as produced when it was due, so a producer that falls behind hides nothing.
  const auto due_at = [&](std::size_t n) { return static_cast<double>(n) / rate; };
  for (std::size_t n = 0; n < probes * kProbeStep; ++n) {
    while (clock.seconds() < due_at(n)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    topic.produce(n);
  }
  std::vector<double> delays = watcher.get();
  topic.await_rows(static_cast<std::int64_t>(probes * kProbeStep + 1));
  for (std::size_t probe = 0; probe < probes; ++probe) {
    delays[probe] -= due_at(probe * kProbeStep);
  }
  report("produce to visible at half that rate, median", percentile(delays, 50), "s");
  report("produce to visible at half that rate, 99th percentile", percentile(delays, 99), "s");
}

}  // namespace

void run_kafka() {
  const Documents documents;
  measure_freshness(documents, measure_top_rate(documents) / 2);
}

}  // namespace hermod::bench
