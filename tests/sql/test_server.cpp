#include "sql/test_server.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "base/conversion.h"
#include "ingest/sources.h"
#include "sql/printer.h"
#include "sql/simulated_nodes.h"
#include "table/database.h"

namespace hermod::test {
namespace {

constexpr std::size_t kMemoryBytes = std::size_t{2} << 30;
constexpr std::size_t kCores = 3;

class AnswerSink final : public query::ResultSink {
 public:
  explicit AnswerSink(Answer& answer) : answer_(answer) {}

  void begin(std::span<const query::ResultColumn> columns) override {
    answer_.columns.assign(columns.begin(), columns.end());
    ++begun_;
  }

  void add(const Batch& batch) override {
    ASSERT_GT(batch.row_count, 0);
    ASSERT_EQ(batch.columns.size(), answer_.columns.size());
    for (std::size_t i = 0; i < batch.columns.size(); ++i) {
      const Type promised = answer_.columns[i].type;
      const Type given = batch.columns[i].type();
      ASSERT_TRUE(given == promised || (is_string(given) && is_string(promised)));
    }
    for (std::size_t row = 0; row < batch.row_count; ++row) {
      std::string& line = answer_.rows.emplace_back();
      for (const Vector& column : batch.columns) {
        const std::string text = to_text(column.value_at(row));
        line += line.empty() ? "" : " ";
        line += text.empty() ? "''" : text;
      }
    }
  }

  int times_begun() const { return begun_; }

 private:
  Answer& answer_;
  int begun_ = 0;
};

Answer answer_of(query::Engine& engine, std::string_view statement,
                 const query::StatementOptions& options) {
  Answer answer;
  AnswerSink sink(answer);
  answer.stats = engine.execute(statement, options, sink);
  EXPECT_EQ(sink.times_begun(), 1);
  return answer;
}

}  // namespace

std::string_view name_of(Phase phase) {
  constexpr std::array kNames = {"fresh", "recovered", "flushed", "optimized", "restarted"};
  return kNames.at(static_cast<std::size_t>(phase));
}

struct TestServer::Running {
  explicit Running(const std::string& directory)
      : database({.directory = directory,
                  .memory = memory,
                  .threads = pool,
                  .jobs = table::JobMode::kManual}) {}

  MemoryPlan memory{kMemoryBytes};
  ThreadPool pool{kCores};
  table::Database database;
  ingest::Sources sources{database};
  SimulatedNodes nodes{database};
  query::Engine root_of_nodes{database, sources, pool, memory.queries, {.network = &nodes}};
  query::Engine engine{
      database, sources, pool, memory.queries, {.slow_statement = std::chrono::minutes(1)}};
};

TestServer::TestServer() : directory_(testing::TempDir() + "hermod-sql-XXXXXX") {
  HERMOD_CHECK(mkdtemp(directory_.data()) != nullptr);
  running_ = std::make_unique<Running>(directory_);
}

TestServer::~TestServer() {
  running_.reset();
  std::filesystem::remove_all(directory_);
}

query::Engine& TestServer::engine() {
  return running_->engine;
}

Answer TestServer::run(std::string_view statement, const query::StatementOptions& options) {
  return answer_of(engine(), statement, options);
}

Answer TestServer::run_spread(std::string_view statement, const query::StatementOptions& options) {
  return answer_of(running_->root_of_nodes, statement, options);
}

SimulatedNodes& TestServer::nodes() {
  return running_->nodes;
}

Error TestServer::error_of(std::string_view statement, const query::StatementOptions& options) {
  try {
    run(statement, options);
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "this should have failed: " << statement.substr(0, 300);
  return {ErrorCode::kIo, "no error"};
}

ingest::WriteReply TestServer::write(const std::string& table, std::string_view body,
                                     const ingest::Settings& settings) {
  ingest::WriteRequest request{.table = table, .options = ingest::WriteOptions::parse(settings)};
  request.body.append(body);
  request.options.wait_until_visible = true;
  return ingest::write(running_->database, std::move(request));
}

void TestServer::enter(Phase phase) {
  switch (phase) {
    case Phase::kFresh:
      return;
    case Phase::kRecovered:
      return stop_and_start();
    case Phase::kFlushed:
      return for_each_table("FLUSH");
    case Phase::kOptimized:
      return for_each_table("OPTIMIZE");
    case Phase::kRestarted:
      running_->sources.stop();
      running_->database.close();
      return stop_and_start();
  }
}

void TestServer::for_each_table(std::string_view verb) {
  for (const std::string& name : running_->database.table_names()) {
    run(fmt::format("{} TABLE {}", verb, sql::quote_name(name)));
  }
}

void TestServer::stop_and_start() {
  running_.reset();
  running_ = std::make_unique<Running>(directory_);
}

}  // namespace hermod::test
