#include <atomic>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "programs/benchmarks.h"
#include "programs/documents.h"
#include "programs/measure.h"
#include "programs/server.h"

namespace hermod::bench {
namespace {

constexpr int kWriters = 4;
constexpr int kRounds = 3;
constexpr std::size_t kBatchBytes = 2 << 20;
constexpr std::size_t kBatches = 100;

using AppendRow = std::function<void(std::uint64_t n, std::string& out)>;

/// The same rows for either route, made ahead of the clock.
struct Load {
  explicit Load(const AppendRow& append) {
    while (native.size() < kBatches) {
      std::string& lines = native.emplace_back();
      std::string& actions = bulk.emplace_back();
      while (lines.size() < kBatchBytes) {
        const std::size_t start = lines.size();
        append(rows++, lines);
        actions.append("{\"create\":{\"_index\":\"logs\"}}\n").append(lines, start);
      }
    }
  }

  std::vector<std::string> native;
  std::vector<std::string> bulk;
  std::int64_t rows = 0;
};

/// Until every row is visible.
double rows_per_second(const std::string& target, const std::vector<std::string>& bodies,
                       std::int64_t rows) {
  const Server server;
  Connection connection(server);
  std::atomic<std::size_t> next = 0;
  const Stopwatch watch;
  std::vector<std::future<void>> writers(kWriters);
  for (auto& writer : writers) {
    writer = std::async(std::launch::async, [&] {
      Connection own(server);
      for (std::size_t batch = next++; batch < bodies.size(); batch = next++) {
        own.post(target, bodies[batch]);
      }
    });
  }
  for (auto& writer : writers) {
    writer.get();
  }
  connection.sql("COMMIT TABLE logs");
  const double seconds = watch.seconds();
  expect_equal("the count", connection.integer("SELECT count(*) FROM logs"), rows);
  return static_cast<double>(rows) / seconds;
}

void compare(std::string_view what, const Load& load) {
  std::vector<double> native;
  std::vector<double> bulk;
  for (int round = 0; round < kRounds; ++round) {
    native.push_back(rows_per_second("/v1/tables/logs/rows", load.native, load.rows));
    bulk.push_back(rows_per_second("/_bulk", load.bulk, load.rows));
  }
  report(fmt::format("{}: native, median of three", what), percentile(native, 50), "rows/s");
  report(fmt::format("{}: _bulk", what), percentile(bulk, 50), "rows/s");
  report(fmt::format("{}: _bulk against native", what),
         100 * percentile(bulk, 50) / percentile(native, 50), "%");
}

}  // namespace

void run_bulk() {
  const Documents documents;
  compare("rows of 1 KB",
          Load([&](std::uint64_t n, std::string& out) { documents.append(n, out); }));

  // With short rows, the action lines and the reply's items weigh most.
  Dice dice(1);
  compare("rows of 120 bytes", Load([&](std::uint64_t n, std::string& out) {
            out +=
                fmt::format(R"({{"ts":{},"host":"node-{}.internal","status":{},"bytes":{},)"
                            R"("message":"served item {} to user {}"}})"
                            "\n",
                            1'772'323'200'000 + n, skewed(dice, 600), 200 + 100 * skewed(dice, 4),
                            skewed(dice, 500'000), skewed(dice, 50'000), skewed(dice, 1'000'000));
          }));
}

}  // namespace hermod::bench
