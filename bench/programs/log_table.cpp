#include "programs/log_table.h"

#include <atomic>
#include <future>
#include <thread>

#include "programs/measure.h"

namespace hermod::bench {
namespace {

constexpr std::uint64_t kLogRowsPerRequest = 5000;
constexpr int kLogWriters = 4;
constexpr std::string_view kMergedBytes = R"(hermod_segment_bytes_total{kind="merge"})";
constexpr std::string_view kCommittedBytes = R"(hermod_segment_bytes_total{kind="commit"})";

}  // namespace

LogTable::LogTable() {
  Connection(server).sql(fmt::format("CREATE TABLE logs {}", Documents::kColumns));
}

double LogTable::write(std::uint64_t rows, std::optional<double> rate) {
  const Stopwatch clock;
  std::atomic<std::uint64_t> next = 0;
  const auto write_requests = [&] {
    Connection connection(server);
    std::string body;
    for (std::uint64_t first = 0; (first = next.fetch_add(kLogRowsPerRequest)) < rows;) {
      body.clear();
      for (std::uint64_t n = first; n < std::min(rows, first + kLogRowsPerRequest); ++n) {
        documents_.append(written_ + n, body);
      }
      const double due = rate ? static_cast<double>(first) / *rate : 0;
      std::this_thread::sleep_for(std::chrono::duration<double>(due - clock.seconds()));
      connection.write("logs", body);
    }
  };
  std::vector<std::future<void>> writers(kLogWriters);
  for (std::future<void>& writer : writers) {
    writer = std::async(std::launch::async, write_requests);
  }
  for (std::future<void>& writer : writers) {
    writer.get();
  }
  Connection connection(server);
  connection.sql("FLUSH TABLE logs");
  const double seconds = clock.seconds();
  written_ += rows;
  expect_equal("the number of rows", connection.integer("SELECT count(*) FROM logs"),
               static_cast<std::int64_t>(written_));
  return seconds;
}

void LogTable::await_merges() {
  // Longer than a merge is put off after a load.
  constexpr auto kCalm = std::chrono::milliseconds(2500);
  Connection connection(server);
  double before = 0;
  do {
    before = server.metric(kMergedBytes);
    std::this_thread::sleep_for(kCalm);
  } while (connection.integer("SELECT count(*) FROM _jobs WHERE state = 'running'") > 0 ||
           server.metric(kMergedBytes) != before);
}

double LogTable::rewrites() const {
  return server.metric(kMergedBytes) / server.metric(kCommittedBytes);
}

std::vector<LogTable::Query> LogTable::draw_queries(Dice& dice, std::uint64_t rows) const {
  const std::string old = fmt::format("ts < epoch_ms({})", Documents::millisecond_of(rows));
  const std::string& word = documents_.word(100 + dice() % 1000);
  return {
      {"one id", fmt::format("SELECT * FROM logs WHERE {} AND id = '{}'", old,
                             Documents::id_of(dice() % rows))},
      {"count of a word",
       fmt::format("SELECT count(*) FROM logs WHERE {} AND match(message, '{}')", old, word)},
      {"newest with a word",
       fmt::format("SELECT * FROM logs WHERE match(message, '{}') ORDER BY ts DESC LIMIT 20",
                   word)},
      {"slowest of a host",
       fmt::format("SELECT id, latency_ms FROM logs WHERE {} AND host = 'node-{}.internal' "
                   "ORDER BY latency_ms DESC LIMIT 20",
                   old, dice() % 600)},
      {"errors by service", fmt::format("SELECT service, count(*), avg(latency_ms) FROM logs "
                                        "WHERE {} AND status >= 500 GROUP BY service",
                                        old)},
  };
}

}  // namespace hermod::bench
