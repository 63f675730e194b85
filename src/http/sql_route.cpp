#include "http/sql_route.h"

#include <memory>
#include <optional>
#include <utility>

#include "base/error.h"
#include "http/body.h"
#include "http/result_format.h"
#include "http/statement_request.h"
#include "metrics/metrics.h"
#include "query/engine.h"
#include "sql/parser.h"

namespace hermod::http {
namespace {

/// A smaller result is sent whole, so that an error anywhere in it still gets its own status.
constexpr std::size_t kChunkBytes = 256 << 10;
constexpr std::chrono::seconds kLongestWaitForTurn{3};
constexpr BodyLimit kStatementLimit = {
    .bytes = sql::kMaxStatementBytes,
    .subject = "a statement",
    .cure = "split it, or write rows with POST /v1/tables/NAME/rows"};

class ReplySink final : public query::ResultSink {
 public:
  ReplySink(std::unique_ptr<ResultFormat> format, Response& response)
      : format_(std::move(format)), response_(response) {}

  void begin(std::span<const query::ResultColumn> columns) override {
    format_->begin(columns, unsent_);
  }

  void add(const Batch& rows) override {
    for (std::size_t row = 0; row < rows.row_count; ++row) {
      format_->add_row(rows, row, unsent_);
      if (unsent_.size() >= kChunkBytes) {
        send_chunk();
      }
    }
  }

  void finish(const query::StatementStats& stats) {
    format_->end(stats, unsent_);
    if (response_.has_started()) {
      send_chunk();
      response_.finish();
    } else {
      response_.send(200, format_->content_type(), unsent_);
    }
  }

 private:
  void send_chunk() {
    if (!response_.has_started()) {
      response_.start(format_->content_type());
    }
    response_.write(unsent_);
    unsent_.clear();
  }

  std::unique_ptr<ResultFormat> format_;
  Response& response_;
  std::string unsent_;
};

/// Times a statement, whether it succeeds or not.
class QueryTimer {
 public:
  ~QueryTimer() { metrics::observe_query(Clock::now() - started_); }

 private:
  Clock::time_point started_ = Clock::now();
};

/// The system shares the cores out by thread, so a crowd of readers would leave the few threads
/// that index and flush next to nothing, just when they are behind.
std::optional<Turnstile::Turn> yield_to_waiting_writes(Backend& backend) {
  if (!bodies_wait_for_memory() && backend.row_memory.used() < backend.row_memory.limit() / 2) {
    return std::nullopt;
  }
  return std::optional<Turnstile::Turn>(std::in_place, backend.busy_statements,
                                        kLongestWaitForTurn);
}

}  // namespace

void serve_sql(const Exchange& exchange) {
  Backend& backend = exchange.backend;
  Request& request = exchange.request;
  StatementRequest statement;
  statement.apply_options(request.options());
  ReplySink sink(ResultFormat::named(statement.format), exchange.response);

  const Body body = read_body(request, kStatementLimit, backend.statement_memory);
  if (!body.bytes.empty() && !statement.sql.empty()) {
    fail(ErrorCode::kBadRequest, "send the statement either as the body or as q, not both");
  }
  if (!body.bytes.empty() && request.has_content_type(kJsonType)) {
    statement.apply_json(body.bytes);
  } else if (!body.bytes.empty()) {
    statement.sql = view_of(body.bytes);
  }
  if (statement.sql.empty()) {
    fail(ErrorCode::kBadRequest, "there is no statement; send it as the body, or as the option q");
  }
  const Caller& caller = exchange.caller;
  statement.options.access = request.method() == "POST" ? caller.access : query::Access::kRead;
  statement.options.scope = caller.scope;
  statement.options.caller = caller.name;
  statement.options.client_gone = [&request] { return request.client_has_gone(); };

  const query::StatementStats stats = [&] {
    const QueryTimer timer;
    const std::optional<Turnstile::Turn> turn = yield_to_waiting_writes(backend);
    return backend.engine.execute(statement.sql, statement.options, sink);
  }();
  sink.finish(stats);
}

}  // namespace hermod::http
