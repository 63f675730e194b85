#include <fmt/format.h>
#include <sqlite3.h>

#include <array>
#include <functional>
#include <memory>
#include <span>

#include "base/hash.h"
#include "programs/benchmarks.h"
#include "programs/documents.h"
#include "programs/measure.h"
#include "programs/server.h"

namespace hermod::bench {
namespace {

constexpr std::size_t kBatchRows = 1000;
constexpr std::size_t kLoadBatchRows = 50'000;
constexpr std::string_view kSummary = "SELECT count(*), sum(hits), sum(score) FROM t";

struct Row {
  std::int64_t id;
  std::int64_t hits;
  std::int64_t score;
};

/// One kind of write, as each engine spells it.
struct Change {
  std::string_view json;
  const char* sql;
};

constexpr Change kUpsert = {
    R"({{"id":{0},"hits":{1},"score":{2},"kind":"kind-{3}"}})",
    "INSERT INTO t VALUES (?1, ?2, ?3, 'kind-' || (?3 % 20)) ON CONFLICT DO UPDATE "
    "SET hits = excluded.hits, score = excluded.score, kind = excluded.kind"};
constexpr Change kIncrement = {R"({{"id":{0},"$inc":{{"hits":{1},"score":{2}}}}})",
                               "INSERT INTO t VALUES (?1, ?2, ?3, NULL) ON CONFLICT DO UPDATE "
                               "SET hits = hits + excluded.hits, score = score + excluded.score"};

std::vector<Row> draw_rows(std::size_t count,
                           const std::function<std::uint64_t(std::size_t)>& id_of) {
  static Dice dice(1);
  std::vector<Row> rows(count);
  for (std::size_t index = 0; index < count; ++index) {
    rows[index] = {static_cast<std::int64_t>(id_of(index)), static_cast<std::int64_t>(dice() % 10),
                   static_cast<std::int64_t>(dice() % 1'000'000)};
  }
  return rows;
}

/// At its fastest durable settings: a write-ahead log synced at each commit, and a large cache.
class Sqlite {
 public:
  Sqlite() {
    check(sqlite3_open((folder_.path() + "/bench.db").c_str(), &database_));
    run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -900000");
    run("CREATE TABLE t (id INTEGER PRIMARY KEY, hits INTEGER, score INTEGER, kind TEXT)");
  }
  ~Sqlite() { sqlite3_close(database_); }

  double apply(const Change& change, std::span<const Row> rows, std::size_t batch_rows) {
    const Statement statement = prepare(change.sql);
    return seconds_of([&] {
      for (; !rows.empty(); rows = rows.subspan(batch_rows)) {
        run("BEGIN");
        for (const Row& row : rows.first(batch_rows)) {
          sqlite3_bind_int64(statement.get(), 1, row.id);
          sqlite3_bind_int64(statement.get(), 2, row.hits);
          sqlite3_bind_int64(statement.get(), 3, row.score);
          sqlite3_step(statement.get());
          check(sqlite3_reset(statement.get()));
        }
        run("COMMIT");
      }
    });
  }

  std::string summary() {
    const Statement statement = prepare(std::string(kSummary).c_str());
    sqlite3_step(statement.get());
    const auto column = [&](int index) { return sqlite3_column_int64(statement.get(), index); };
    return fmt::format("{},{},{}", column(0), column(1), column(2));
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  void check(int status) {
    if (status != SQLITE_OK) {
      throw std::runtime_error(sqlite3_errmsg(database_));
    }
  }
  void run(const char* sql) { check(sqlite3_exec(database_, sql, nullptr, nullptr, nullptr)); }
  Statement prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(database_, sql, -1, &statement, nullptr));
    return {statement, sqlite3_finalize};
  }

  Folder folder_;
  sqlite3* database_ = nullptr;
};

/// One client, which waits for each batch's reply before it sends the next, as SQLite's does.
class Hermod {
 public:
  Hermod() {
    connection.sql(
        "CREATE TABLE t (id BIGINT PRIMARY KEY, hits BIGINT, score BIGINT, kind VARCHAR)");
  }

  /// The time includes making the last rows visible, but not spelling the rows as JSON.
  double apply(const Change& change, std::span<const Row> rows, std::size_t batch_rows) {
    std::vector<std::string> bodies(rows.size() / batch_rows);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Row& row = rows[index];
      std::string& body = bodies[index / batch_rows];
      fmt::format_to(std::back_inserter(body), fmt::runtime(change.json), row.id, row.hits,
                     row.score, row.score % 20);
      body += '\n';
    }
    return seconds_of([&] {
      for (const std::string& body : bodies) {
        connection.write("t", body);
      }
      connection.sql("COMMIT TABLE t");
    });
  }

  std::string summary() {
    const std::string line = connection.sql(kSummary);
    return line.substr(0, line.find_first_of("\r\n"));
  }

  Server server;
  Connection connection{server};
};

void race(std::string_view what, std::size_t keys, const Change& change,
          std::span<const Row> rows) {
  const std::vector<Row> stock = draw_rows(keys, [](std::size_t index) { return index; });
  const auto count = static_cast<double>(rows.size());
  Sqlite sqlite;
  sqlite.apply(kUpsert, stock, kLoadBatchRows);
  const double their_rate = count / sqlite.apply(change, rows, kBatchRows);
  Hermod hermod;
  hermod.apply(kUpsert, stock, kLoadBatchRows);
  hermod.connection.sql("OPTIMIZE TABLE t");
  const double our_rate = count / hermod.apply(change, rows, kBatchRows);
  expect_equal("the table's summary", hermod.summary(), sqlite.summary());
  report(fmt::format("{}: SQLite", what), their_rate, "a second");
  report(fmt::format("{}: Hermod", what), our_rate, "a second");
  report(fmt::format("{}: lead", what), our_rate / their_rate, "times");
  report(fmt::format("{}: peak memory", what), hermod.server.peak_megabytes(), "MB");
}

double median_seconds(Connection& connection, std::string_view query) {
  std::vector<double> times(15);
  for (double& time : times) {
    time = seconds_of([&] { connection.sql(query); });
  }
  return percentile(times, 50);
}

}  // namespace

void run_replaced() {
  constexpr std::size_t kKeys = 5'000'000;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kQueries = {{
      {"filter", "SELECT count(*) FROM t WHERE kind = 'kind-3' AND hits > 5"},
      {"top", "SELECT * FROM t ORDER BY score DESC, id LIMIT 20"},
      {"sum", "SELECT sum(score), max(hits) FROM t"},
      {"group", "SELECT kind, count(*), avg(score) FROM t GROUP BY kind"},
  }};
  Hermod hermod;
  hermod.apply(kUpsert, draw_rows(kKeys, [](std::size_t index) { return index; }), kLoadBatchRows);
  hermod.connection.sql("OPTIMIZE TABLE t");
  std::vector<double> clean;
  for (const auto& [name, query] : kQueries) {
    clean.push_back(median_seconds(hermod.connection, query));
  }
  const auto one_in_ten = [](std::size_t index) { return index * 10 + hash_integer(index) % 10; };
  hermod.apply(kUpsert, draw_rows(kKeys / 10, one_in_ten), kBatchRows);
  hermod.connection.sql("FLUSH TABLE t");
  for (std::size_t index = 0; index < kQueries.size(); ++index) {
    const auto& [name, query] = kQueries[index];
    report(fmt::format("a tenth of the rows replaced, over a clean table: {}", name),
           median_seconds(hermod.connection, query) / clean[index], "times");
  }
}

void run_updates() {
  Dice dice(2);
  // Hot keys lie all over the table, as real ones do.
  constexpr std::size_t kCounters = 1'000'000;
  const auto hot_key = [&](std::size_t) {
    return hash_integer(skewed(dice, kCounters)) % kCounters;
  };
  race("increments on skewed keys", kCounters, kIncrement, draw_rows(2'000'000, hot_key));

  constexpr std::size_t kEntities = 10'000'000;
  const auto any_key = [&](std::size_t) { return dice() % kEntities; };
  race("upserts on 10 million uniform keys", kEntities, kUpsert, draw_rows(2'000'000, any_key));
}

}  // namespace hermod::bench
