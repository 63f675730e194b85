// One table of more rows than a signed 32-bit number can count. The rows take the whole way through
// the binlog, commits and flushes, but are made in the process and not parsed.

#include <fmt/ranges.h>

#include "programs/benchmarks.h"
#include "programs/embedded.h"
#include "programs/measure.h"

namespace hermod::bench {
namespace {

using Numbers = std::vector<std::int64_t>;

constexpr std::int64_t kLimit = std::int64_t{1} << 31;
constexpr std::int64_t kRows = kLimit + (1 << 26);
constexpr std::uint32_t kNarrowRowsPerWrite = 1 << 19;
/// One row in so many is of kind 1, so those of kind 0 alone are over the limit.
constexpr std::int64_t kPeriod = 64;

void load(table::Table& table) {
  for (std::int64_t first = 0; first < kRows; first += kNarrowRowsPerWrite) {
    DocColumn numbers{0, Type::kBigint};
    DocColumn kinds{1, Type::kBigint};
    for (std::uint32_t row = 0; row < kNarrowRowsPerWrite; ++row) {
      numbers.add_slot(row, first + row);
      kinds.add_slot(row, (first + row) % kPeriod == 0 ? 1 : 0);
    }
    Doclist rows{.row_count = kNarrowRowsPerWrite};
    rows.columns.push_back(std::move(numbers));
    rows.columns.push_back(std::move(kinds));
    table.write({.decoded_against = table.schema(), .rows = std::move(rows)});
  }
  table.flush();
}

/// `wanted` is the cells, row by row.
void check(Embedded& server, std::string_view query, const Numbers& wanted) {
  Numbers cells;
  const auto collect = [&](const Batch& rows) {
    for (std::size_t row = 0; row < rows.row_count; ++row) {
      for (const Vector& column : rows.columns) {
        cells.push_back(column.slot_at(row));
      }
    }
  };
  query::QuerySettings settings = server.settings();
  settings.timeout = std::chrono::hours(1);
  const double seconds = seconds_of([&] { server.query(query, settings, collect); });
  expect_equal(query, cells, wanted);
  report(query, seconds, "s");
}

}  // namespace

void run_billions() {
  Embedded server;
  server.execute("CREATE TABLE t (n BIGINT, kind BIGINT)");
  const double seconds = seconds_of([&] { load(*server.database().table("t")); });
  report(fmt::format("loading {} rows", kRows), seconds, "s");

  constexpr std::int64_t kRare = kRows / kPeriod;
  constexpr std::int64_t kSum = kRows / 2 * (kRows - 1);
  constexpr std::int64_t kRareSum = kRare / 2 * (kRare - 1) * kPeriod;
  check(server, "SELECT count(*), min(n), max(n) FROM t", {kRows, 0, kRows - 1});
  check(server, "SELECT count(*) FROM t WHERE kind = 0", {kRows - kRare});
  check(server, "SELECT count(*) FROM t WHERE n >= 2147483000", {kRows - 2147483000});
  check(server, "SELECT n, kind FROM t WHERE n = 2147483648", {kLimit, 1});
  check(server, "SELECT n FROM t WHERE kind = 1 ORDER BY n DESC LIMIT 1", {kRows - kPeriod});
  check(server, "SELECT kind, count(*), sum(n) FROM t GROUP BY 1 ORDER BY 1",
        {0, kRows - kRare, kSum - kRareSum, 1, kRare, kRareSum});
  server.execute("DELETE FROM t WHERE n >= 2147483640 AND n < 2147483650");
  check(server, "SELECT count(*) FROM t", {kRows - 10});
}

}  // namespace hermod::bench
