#include <array>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "programs/benchmarks.h"
#include "programs/documents.h"
#include "programs/measure.h"
#include "programs/server.h"

namespace hermod::bench {
namespace {

using namespace std::chrono_literals;
using http::Clock;

constexpr std::uint64_t kRequestDocuments = 2000;
constexpr std::chrono::seconds kCalibration = 8s;
/// Enough that one is free whenever a batch is due, however long the others are kept waiting.
constexpr int kOverloadingWriters = 160;
constexpr int kReaders = 64;

/// What a dashboard asks. `{}` is the number of a recent document.
constexpr std::array kReaderQueries = {
    "SELECT ts, host, message FROM documents WHERE n > {} AND level = 'ERROR' ORDER BY ts DESC "
    "LIMIT 50",
    "SELECT service, count(*), avg(latency_ms) FROM documents WHERE n > {} GROUP BY service",
    "SELECT user_id, count(*) AS c FROM documents WHERE n > {} GROUP BY 1 ORDER BY c DESC LIMIT 10",
    "SELECT time_bucket(INTERVAL 10 SECOND, ts), count(*) FROM documents WHERE n > {} AND status "
    ">= 500 GROUP BY 1",
};
constexpr std::uint64_t kRecentDocuments = 200'000;

/// Writers and readers on a server of their own. A failure of any of them is thrown by finish().
class Traffic {
 public:
  Traffic(const Documents& documents, std::chrono::seconds length)
      : documents_(documents), end_(start_ + length) {
    Connection(server).sql(fmt::format("CREATE TABLE documents {}", Documents::kColumns));
  }

  /// Together they send a batch every `interval`, or as fast as they can. A refused one is sent
  /// again.
  void add_writers(int count, Clock::duration interval) {
    for (int i = 0; i < count; ++i) {
      clients_.push_back(std::async(std::launch::async, [this, interval] { write(interval); }));
    }
  }

  void add_readers(int count) {
    for (int i = 0; i < count; ++i) {
      clients_.push_back(std::async(std::launch::async, [this, i] { read(i); }));
    }
  }

  bool is_over() const { return Clock::now() >= end_; }

  /// Returns the seconds that it all took.
  double finish() {
    for (std::future<void>& client : clients_) {
      client.get();
    }
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  void expect_just_the_acknowledged_rows() {
    Connection connection(server);
    connection.sql("COMMIT TABLE documents");
    expect_equal("the count and sum of n", connection.sql("SELECT count(*), sum(n) FROM documents"),
                 fmt::format("{},{}\n", acknowledged_rows.load(), sum_of_n_.load()));
  }

  Server server;
  std::atomic<std::uint64_t> acknowledged_rows = 0;
  std::atomic<std::uint64_t> refused_rows = 0;
  std::atomic<std::uint64_t> refused_queries = 0;
  std::vector<double> query_seconds;

 private:
  /// False if the server is too busy.
  static bool is_served(http::Client& client, const http::ClientRequest& request) {
    const int status = client.send(request).status;
    const std::string reply = client.read_whole_body();
    if (status != 200 && status != 422 && status != 429) {
      throw std::runtime_error(fmt::format("HTTP {}: {}", status, reply));
    }
    return status == 200;
  }

  struct Batch {
    std::uint64_t first = 0;
    std::uint64_t sum_of_n = 0;
    std::string body;
  };

  void fill(Batch& batch) {
    batch.first = next_document_.fetch_add(kRequestDocuments);
    batch.sum_of_n = 0;
    for (std::uint64_t n = batch.first; n < batch.first + kRequestDocuments; ++n) {
      documents_.append(n, batch.body);
      batch.sum_of_n += n;
    }
  }

  void write(Clock::duration interval) {
    http::Client client(server.endpoint());
    Batch batch;
    while (true) {
      std::this_thread::sleep_until(std::min(end_, start_ + interval * next_turn_++));
      if (is_over()) {
        return;
      }
      if (batch.body.empty()) {
        fill(batch);
      }
      if (is_served(client, {.target = "/v1/tables/documents/rows", .body = batch.body})) {
        acknowledged_rows += kRequestDocuments;
        sum_of_n_ += batch.sum_of_n;
        last_acknowledged_ = batch.first;
        batch.body.clear();
      } else {
        refused_rows += kRequestDocuments;
      }
    }
  }

  void read(std::size_t turn) {
    http::Client client(server.endpoint());
    while (!is_over()) {
      const std::uint64_t recent =
          std::max(last_acknowledged_.load(), kRecentDocuments) - kRecentDocuments;
      const std::string query =
          fmt::format(fmt::runtime(kReaderQueries[++turn % kReaderQueries.size()]), recent);
      const Stopwatch watch;
      if (is_served(client, {.target = "/v1/sql", .body = query})) {
        const std::lock_guard lock(mutex_);
        query_seconds.push_back(watch.seconds());
      } else {
        ++refused_queries;
      }
    }
  }

  const Documents& documents_;
  const Clock::time_point start_ = Clock::now();
  const Clock::time_point end_;
  std::atomic<std::int64_t> next_turn_ = 0;
  std::atomic<std::uint64_t> next_document_ = 0;
  std::atomic<std::uint64_t> last_acknowledged_ = 0;
  std::atomic<std::uint64_t> sum_of_n_ = 0;
  std::mutex mutex_;
  std::vector<std::future<void>> clients_;
};

double sustainable_rate(const Documents& documents) {
  Traffic traffic(documents, kCalibration);
  traffic.add_writers(4, 0s);
  const double seconds = traffic.finish();
  return static_cast<double>(traffic.acknowledged_rows) / seconds;
}

void report_memory(const std::vector<double>& megabytes) {
  constexpr std::size_t kParts = 4;
  for (std::size_t part = 0; part < kParts; ++part) {
    const auto begin = megabytes.begin() + megabytes.size() * part / kParts;
    const auto end = megabytes.begin() + megabytes.size() * (part + 1) / kParts;
    report(fmt::format("resident memory, median of quarter {}", part + 1),
           percentile({begin, end}, 50), "MB");
  }
}

}  // namespace

void run_overload(std::chrono::seconds length) {
  const Documents documents;
  const double rate = sustainable_rate(documents);
  report("sustainable rate, with no readers", rate, "rows/s");

  Traffic traffic(documents, length);
  const std::chrono::duration<double> interval(kRequestDocuments / (2 * rate));
  traffic.add_writers(kOverloadingWriters, std::chrono::duration_cast<Clock::duration>(interval));
  traffic.add_readers(kReaders);
  std::vector<double> megabytes;
  for (; !traffic.is_over(); std::this_thread::sleep_for(200ms)) {
    megabytes.push_back(traffic.server.resident_megabytes());
  }
  const double seconds = traffic.finish();

  const auto per_second = [&](std::uint64_t count) { return static_cast<double>(count) / seconds; };
  const auto offered = static_cast<double>(traffic.acknowledged_rows + traffic.refused_rows);
  report(fmt::format("offered for {} s, against the sustainable rate", length.count()),
         offered / static_cast<double>(length.count()) / rate, "times");
  report("acknowledged", per_second(traffic.acknowledged_rows), "rows/s");
  report("refused with 429", per_second(traffic.refused_rows), "rows/s");
  report("queries answered, to 64 readers", per_second(traffic.query_seconds.size()), "a second");
  report("queries refused", per_second(traffic.refused_queries), "a second");
  report("query time, median", 1000 * percentile(traffic.query_seconds, 50), "ms");
  report("query time, 99th percentile", 1000 * percentile(traffic.query_seconds, 99), "ms");
  report_memory(megabytes);
  report("resident memory, peak, with --memory 1GB", traffic.server.peak_megabytes(), "MB");

  traffic.server.kill();
  traffic.server.start();
  traffic.expect_just_the_acknowledged_rows();
  report("acknowledged rows, each found once after kill -9",
         static_cast<double>(traffic.acknowledged_rows), "rows");
}

}  // namespace hermod::bench
