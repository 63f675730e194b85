#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "ingest/write.h"
#include "query/engine.h"

namespace hermod::test {

class SimulatedNodes;

/// Where the rows are. No answer may depend on it.
enum class Phase { kFresh, kRecovered, kFlushed, kOptimized, kRestarted };

inline constexpr std::array kPhases = {Phase::kFresh, Phase::kRecovered, Phase::kFlushed,
                                       Phase::kOptimized, Phase::kRestarted};

std::string_view name_of(Phase phase);

struct Answer {
  std::vector<query::ResultColumn> columns;
  /// A row's values are separated by spaces, and an empty string is written ''.
  std::vector<std::string> rows;
  query::StatementStats stats;
};

/// All of a server but HTTP, in a temporary directory. No job runs unless a statement asks for it.
class TestServer {
 public:
  TestServer();
  ~TestServer();

  query::Engine& engine();
  Answer run(std::string_view statement, const query::StatementOptions& options = {});
  /// The same as a cluster would, with the rows dealt out among nodes().
  Answer run_spread(std::string_view statement, const query::StatementOptions& options = {});
  SimulatedNodes& nodes();
  /// Fails the test if the statement succeeds.
  Error error_of(std::string_view statement, const query::StatementOptions& options = {});
  /// The rows are visible on return.
  ingest::WriteReply write(const std::string& table, std::string_view body,
                           const ingest::Settings& settings = {});

  /// Takes every table there.
  void enter(Phase phase);

 private:
  struct Running;

  void for_each_table(std::string_view verb);
  void stop_and_start();

  std::string directory_;
  std::unique_ptr<Running> running_;
};

}  // namespace hermod::test
