#include <future>
#include <map>
#include <thread>

#include "programs/benchmarks.h"
#include "programs/log_table.h"
#include "programs/measure.h"

namespace hermod::bench {
namespace {

constexpr std::uint64_t kRowsQueried = 5'000'000;
constexpr double kQuietSeconds = 10;
constexpr double kBusySeconds = 30;
constexpr auto kThinkingTime = std::chrono::milliseconds(10);
constexpr const char* kAllQueries = "all queries";

/// Milliseconds, by query.
using Latencies = std::map<std::string, std::vector<double>>;

Latencies ask_for(double seconds, const LogTable& table) {
  Connection connection(table.server);
  Dice dice(1);
  Latencies latencies;
  for (const Stopwatch clock; clock.seconds() < seconds;) {
    for (const LogTable::Query& query : table.draw_queries(dice, kRowsQueried)) {
      const double milliseconds = 1000 * seconds_of([&] { connection.sql(query.text); });
      latencies[query.name].push_back(milliseconds);
      latencies[kAllQueries].push_back(milliseconds);
      std::this_thread::sleep_for(kThinkingTime);
    }
  }
  return latencies;
}

}  // namespace

void run_busy() {
  LogTable table;
  const double rate = kRowsQueried / table.write(kRowsQueried) / 2;
  report("half the top rate of log rows", rate, "a second");
  table.await_merges();
  ask_for(1, table);
  const Latencies quiet = ask_for(kQuietSeconds, table);

  const auto rows = static_cast<std::uint64_t>(rate * kBusySeconds);
  auto writing = std::async(std::launch::async, [&] { return table.write(rows, rate); });
  const Latencies busy = ask_for(kBusySeconds, table);
  report("the rate kept up beside the queries", static_cast<double>(rows) / writing.get(),
         "a second");
  for (const auto& [name, times] : busy) {
    report(name + ", 99th percentile, quiet", percentile(quiet.at(name), 99), "ms");
    report("  during ingestion", percentile(times, 99), "ms");
  }
  report("99th percentile of all, during ingestion over quiet",
         percentile(busy.at(kAllQueries), 99) / percentile(quiet.at(kAllQueries), 99), "x");
  table.await_merges();
  report("times that merges rewrote a byte", table.rewrites(), "");
}

}  // namespace hermod::bench
