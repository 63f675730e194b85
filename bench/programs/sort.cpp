// The sort strategies against each other, on the race's orders. Every query makes all of its rows.

#include <fmt/format.h>

#include <bit>
#include <fstream>
#include <thread>

#include "base/hash.h"
#include "base/time.h"
#include "programs/benchmarks.h"
#include "programs/embedded.h"
#include "programs/measure.h"

namespace hermod::bench {
namespace {

using query::OrderStrategy;

constexpr std::uint64_t kOrders = 20'000'000;
constexpr std::size_t kBaselineRunRows = 2'000'000;
constexpr int kRuns = 3;
constexpr Timestamp kStartOf2018 = 1'514'764'800 * kOneSecond;
constexpr std::string_view kOrderColumns = R"((
    order_id BIGINT, order_datetime TIMESTAMP, customer_id BIGINT, employee_id BIGINT,
    product_id BIGINT, quantity BIGINT, price DOUBLE))";

/// One of 1 to `count`, by chance.
std::int64_t draw(std::uint64_t n, std::uint64_t column, std::uint64_t count) {
  return static_cast<std::int64_t>(1 + hash_integer(n * 8 + column) % count);
}

/// Orders that come at an even pace for so many seconds.
Embedded::RowMaker orders_over(std::uint64_t seconds) {
  return [seconds](std::uint64_t n, std::uint32_t row, std::span<DocColumn> columns) {
    const double price = static_cast<double>(draw(n, 5, 100'000'000)) / 100;
    columns[0].add_slot(row, static_cast<std::int64_t>(n + 1));
    columns[1].add_slot(
        row, kStartOf2018 + static_cast<std::int64_t>(n * seconds / kOrders) * kOneSecond);
    columns[2].add_slot(row, draw(n, 1, 1'000'000));
    columns[3].add_slot(row, draw(n, 2, 1000));
    columns[4].add_slot(row, draw(n, 3, 10'000));
    columns[5].add_slot(row, draw(n, 4, 1000));
    columns[6].add_slot(row, std::bit_cast<std::int64_t>(price));
  };
}

struct Timing {
  double seconds = 0;
  /// Of every value and its place.
  std::uint64_t checksum = 0;
};

/// Fails unless the query runs by the given strategy.
Timing time_query(Embedded& database, std::string_view sql, const query::QuerySettings& settings,
                  OrderStrategy strategy) {
  Timing timing;
  std::uint64_t rows = 0;
  const std::string plan = database.query(sql, settings, [&](const Batch& batch) {
    for (const Vector& column : batch.columns) {
      const auto* values = column.values<std::uint64_t>();
      for (std::size_t row = 0; row < batch.row_count; ++row) {
        timing.checksum += values[row] * (2 * (rows + row) + 1);
      }
    }
    rows += batch.row_count;
  });
  if (plan.find(name_of(strategy)) == std::string::npos) {
    throw std::runtime_error(fmt::format("the plan has no {}:\n{}", name_of(strategy), plan));
  }
  timing.seconds = best_seconds(kRuns, [&] {
    std::uint64_t again = 0;
    database.query(sql, settings, [&](const Batch& batch) { again += batch.row_count; });
    expect_equal("the number of rows", again, rows);
  });
  return timing;
}

Timing time_forced(Embedded& database, std::string_view sql, OrderStrategy strategy,
                   std::size_t threads = std::thread::hardware_concurrency()) {
  query::QuerySettings settings = database.settings();
  settings.workers = settings.workers.at_most(threads);
  settings.order = {strategy, kBaselineRunRows};
  return time_query(database, sql, settings, strategy);
}

void report_ratio(std::string_view what, Timing fast, Timing baseline) {
  expect_equal("the checksum of the sorted rows", fast.checksum, baseline.checksum);
  report(
      what, baseline.seconds / fast.seconds,
      fmt::format("x ({:.0f} ms against {:.0f} ms)", fast.seconds * 1000, baseline.seconds * 1000));
}

/// The strategy that the planner chooses by itself, against the external sort.
void report_against_external(Embedded& database, std::string_view what, std::string_view sql,
                             OrderStrategy chosen) {
  const Timing fast = time_query(database, sql, database.settings(), chosen);
  report_ratio(what, fast, time_forced(database, sql, OrderStrategy::kExternalSort));
}

double status_megabytes(std::string_view field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

/// The table's blocks must be in the cache, so that all growth is the sort's.
void report_memory_of_external_sort(Embedded& database) {
  constexpr std::size_t kSortedBytes = kOrders * 7 * sizeof(std::int64_t);
  constexpr double kMegabyte = 1 << 20;
  query::QuerySettings settings = database.settings();
  settings.memory_limit = kSortedBytes / 10;

  // The allocator returns the pages of earlier queries, and then the peak is reset.
  std::this_thread::sleep_for(std::chrono::seconds(3));
  std::ofstream("/proc/self/clear_refs") << 5;
  const double before = status_megabytes("VmRSS:");
  std::uint64_t rows = 0;
  database.query("SELECT * FROM orders ORDER BY customer_id", settings,
                 [&](const Batch& batch) { rows += batch.row_count; });
  expect_equal("the number of rows", rows, kOrders);
  report("external-sort of ten times its budget: growth of the process",
         status_megabytes("VmHWM:") - before,
         fmt::format("MiB of {:.0f} MiB", static_cast<double>(settings.memory_limit) / kMegabyte));
}

void measure_orders(Embedded& database) {
  database.execute(
      fmt::format("CREATE TABLE orders {} PARTITION BY MONTH(order_datetime)", kOrderColumns));
  database.load("orders", kOrders, orders_over(kOrders));
  report_against_external(
      database, "ordered-prefix: by (day, customer)",
      "SELECT * FROM orders ORDER BY date_trunc('day', order_datetime), customer_id",
      OrderStrategy::kOrderedPrefix);

  const std::string_view by_customer = "SELECT * FROM orders ORDER BY customer_id";
  report_ratio("parallel-sort: two threads against one",
               time_forced(database, by_customer, OrderStrategy::kParallelSort, 2),
               time_forced(database, by_customer, OrderStrategy::kParallelSort, 1));
  report_memory_of_external_sort(database);

  database.execute("CREATE INDEX by_price ON orders (price) INCLUDE (product_id, order_datetime)");
  report_against_external(database, "index-order: by price",
                          "SELECT price, product_id, order_datetime FROM orders ORDER BY price",
                          OrderStrategy::kIndexOrder);
  const double reading = best_seconds(kRuns, [&] {
    database.query("SELECT price, product_id, order_datetime FROM orders", database.settings(),
                   [](const Batch&) {});
  });
  report("  the same columns in no order, which no sort can beat", reading * 1000, "ms");
  database.execute("DROP TABLE orders");
}

void measure_years(Embedded& database) {
  database.execute(
      fmt::format("CREATE TABLE years {} PARTITION BY YEAR(order_datetime) ORDER BY customer_id",
                  kOrderColumns));
  database.load("years", kOrders, orders_over(730 * kOneDay / kOneSecond));
  report_against_external(database, "merge-runs: two sorted years",
                          "SELECT * FROM years ORDER BY customer_id", OrderStrategy::kMergeRuns);
  database.execute("DROP TABLE years");
}

void measure_groups(Embedded& database) {
  constexpr std::uint64_t kIntegers = 5'000'000;
  constexpr std::uint64_t kCopies = 1000;
  // Multiplying by a prime shuffles the numbers below kIntegers.
  constexpr std::uint64_t kPrime = 2'654'435'761;
  database.execute("CREATE TABLE integers (n BIGINT)");
  database.load(
      "integers", kIntegers, [](std::uint64_t n, std::uint32_t row, std::span<DocColumn> columns) {
        columns[0].add_slot(row, static_cast<std::int64_t>(n * kPrime % kIntegers / kCopies));
      });
  const std::string_view sql = "SELECT n FROM integers ORDER BY n";
  report_ratio("group-sort against parallel-sort, a vectorised quicksort",
               time_query(database, sql, database.settings(), OrderStrategy::kGroupSort),
               time_forced(database, sql, OrderStrategy::kParallelSort));
  report_ratio("group-sort against std::stable_sort, on one thread",
               time_forced(database, sql, OrderStrategy::kGroupSort, 1),
               time_forced(database, sql, OrderStrategy::kComparisonSort, 1));
}

}  // namespace

void run_sort() {
  Embedded database;
  measure_orders(database);
  measure_years(database);
  measure_groups(database);
}

}  // namespace hermod::bench
