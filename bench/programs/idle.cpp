#include <thread>
#include <vector>

#include "programs/benchmarks.h"
#include "programs/measure.h"
#include "programs/server.h"

namespace hermod::bench {

void run_idle() {
  constexpr int kStarts = 5;
  std::vector<double> first_starts;
  std::vector<double> restarts;
  for (int i = 0; i < kStarts; ++i) {
    const Stopwatch watch;
    Server server;
    first_starts.push_back(watch.seconds());
    server.kill();
    restarts.push_back(seconds_of([&] { server.start(); }));
  }
  report("ready on an empty directory, slowest of five", percentile(first_starts, 100), "s");
  report("ready after a restart, slowest of five", percentile(restarts, 100), "s");

  const Server server;
  Connection connection(server);
  connection.post("/v1/tables/logs/rows?wait=visible", R"({"message":"hello"})");
  expect_equal<std::int64_t>("the count", connection.integer("SELECT count(*) FROM logs"), 1);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  report("resident memory, idle after a write and a query", server.resident_megabytes(), "MB");
}

}  // namespace hermod::bench
