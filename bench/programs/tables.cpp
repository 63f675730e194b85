#include <atomic>
#include <future>

#include "programs/benchmarks.h"
#include "programs/measure.h"
#include "programs/server.h"

namespace hermod::bench {
namespace {

constexpr int kTableMakers = 16;
constexpr std::int64_t kRowsPerTable = 10;
constexpr std::size_t kTablesQueried = 1000;

struct Figure {
  std::string_view name;
  double value;
  std::string_view unit;
};

std::string name_of_table(std::int64_t number) {
  return fmt::format("tenant_{}", number);
}

std::string rows_of_table(std::int64_t number) {
  std::string rows;
  for (std::int64_t row = 0; row < kRowsPerTable; ++row) {
    rows += fmt::format(
        R"({{"ts":"2026-03-01T12:00:{:02}Z","tenant":{},"level":"{}","message":"job {} has ended"}})",
        row, number, row % 2 == 0 ? "info" : "error", row);
    rows += '\n';
  }
  return rows;
}

/// Each table is made by its first write.
void add_tables(const Server& server, std::int64_t first, std::int64_t end) {
  std::atomic<std::int64_t> next = first;
  std::vector<std::future<void>> writers(kTableMakers);
  for (auto& writer : writers) {
    writer = std::async(std::launch::async, [&] {
      Connection connection(server);
      for (std::int64_t number = next++; number < end; number = next++) {
        connection.write(name_of_table(number), rows_of_table(number));
      }
    });
  }
  for (auto& writer : writers) {
    writer.get();
  }
}

/// Right after a start, so each table is closed.
std::vector<double> time_queries(const Server& server, std::int64_t tables) {
  Connection connection(server);
  std::vector<double> milliseconds;
  for (std::int64_t number = 0; number < tables; number += tables / std::int64_t{kTablesQueried}) {
    const std::string query =
        fmt::format("SELECT sum(tenant) FROM {} WHERE level = 'error' AND match(message, 'ended')",
                    name_of_table(number));
    const Stopwatch watch;
    const std::int64_t sum = connection.integer(query);
    milliseconds.push_back(watch.seconds() * 1e3);
    expect_equal(query, sum, number * kRowsPerTable / 2);
  }
  return milliseconds;
}

std::vector<Figure> grow(Server& server, std::int64_t from, std::int64_t to) {
  double writing = seconds_of([&] { add_tables(server, from, to); });
  const double peak = server.peak_megabytes();
  server.kill();
  const double after_kill = seconds_of([&] { server.start(); });
  writing += seconds_of([&] { server.stop(); });
  const double after_stop = seconds_of([&] { server.start(); });
  const std::vector<double> queries = time_queries(server, to);
  return {
      {"making, filling and flushing one", writing * 1e3 / static_cast<double>(to - from), "ms"},
      {"peak memory", peak, "MB"},
      {"ready after kill -9", after_kill, "s"},
      {"ready after a stop", after_stop, "s"},
      {"query on a closed table, median", percentile(queries, 50), "ms"},
      {"query on a closed table, 99th percentile", percentile(queries, 99), "ms"}};
}

}  // namespace

void run_tables() {
  Server server({.memory = "512MB", .descriptors = 1024});
  std::int64_t tables = 0;
  for (const std::int64_t goal : {10'000, 100'000}) {
    for (const Figure& figure : grow(server, std::exchange(tables, goal), goal)) {
      report(fmt::format("{} tables: {}", goal, figure.name), figure.value, figure.unit);
    }
  }
  expect_equal("the number of rows in all tables",
               Connection(server).integer("SELECT sum(row_count) FROM _tables"),
               tables * kRowsPerTable);
  report("peak memory while every table is opened", server.peak_megabytes(), "MB");
}

}  // namespace hermod::bench
