#include <atomic>
#include <future>
#include <thread>

#include "programs/benchmarks.h"
#include "programs/documents.h"
#include "programs/measure.h"
#include "programs/server.h"

namespace hermod::bench {
namespace {

constexpr std::uint64_t kBatchDocuments = 2000;
constexpr int kWritersAtKill = 4;

/// Returns the number of rows that were acknowledged before the server died.
std::int64_t write_until_killed(const Server& server, const Documents& documents,
                                std::atomic<std::uint64_t>& next_document) {
  Connection connection(server);
  std::int64_t acknowledged = 0;
  try {
    for (std::string body;; body.clear(), acknowledged += kBatchDocuments) {
      const std::uint64_t first = next_document.fetch_add(kBatchDocuments);
      for (std::uint64_t n = first; n < first + kBatchDocuments; ++n) {
        documents.append(n, body);
      }
      connection.write("documents", body);
    }
  } catch (const http::ConnectionLost&) {
    return acknowledged;
  }
}

}  // namespace

void run_restart() {
  const Documents documents;
  Server server;
  Connection(server).sql(fmt::format("CREATE TABLE documents {}", Documents::kColumns));
  std::atomic<std::uint64_t> next_document = 0;
  std::int64_t acknowledged = 0;
  double slowest = 0;
  for (const int milliseconds : {3000, 4300, 5600}) {
    std::vector<std::future<std::int64_t>> writers(kWritersAtKill);
    for (auto& writer : writers) {
      writer = std::async(std::launch::async,
                          [&] { return write_until_killed(server, documents, next_document); });
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    server.kill();
    for (auto& writer : writers) {
      acknowledged += writer.get();
    }
    slowest = std::max(slowest, seconds_of([&] { server.start(); }));
    const std::int64_t stored = Connection(server).integer("SELECT count(*) FROM documents");
    expect_equal("the number of lost rows", std::max<std::int64_t>(acknowledged - stored, 0), {});
  }
  report("ready after kill -9 under full load, slowest of three", slowest, "s");
}

}  // namespace hermod::bench
