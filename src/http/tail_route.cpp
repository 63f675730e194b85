#include "http/tail_route.h"

#include <array>
#include <string>
#include <utility>

#include "base/conversion.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "http/result_format.h"
#include "query/engine.h"
#include "query/tail.h"

namespace hermod::http {
namespace {

using namespace std::chrono_literals;

/// How soon a departed client or a stop is noticed.
constexpr std::chrono::milliseconds kPollInterval = 250ms;
/// An empty line this often keeps proxies from closing a quiet stream.
constexpr Clock::duration kKeepAliveInterval = 15s;
/// Of the rows that one reader is yet to be sent. It misses those that do not fit.
constexpr std::size_t kMaxUnsentBytes = 16 << 20;

std::string missed_line(std::uint64_t rows) {
  return rows == 0 ? "" : fmt::format("{{\"missed\":{{\"rows\":{}}}}}\n", rows);
}

/// Rows as text, so that no segment is held while a slow client is waited for.
class UnsentRows final : public query::ResultSink {
 public:
  explicit UnsentRows(MemoryBudget& budget) : memory_(budget) {}

  void begin(std::span<const query::ResultColumn> columns) override {
    format_->begin(columns, text_);
  }

  void add(const Batch& rows) override {
    std::size_t row = 0;
    for (; row < rows.row_count && missed_ == 0 && has_room(); ++row) {
      format_->add_row(rows, row, text_);
    }
    missed_ += rows.row_count - row;
  }

  std::string_view finish() { return text_ += missed_line(missed_); }

 private:
  bool has_room() { return text_.size() < kMaxUnsentBytes && memory_.try_resize(text_.capacity()); }

  std::unique_ptr<ResultFormat> format_ = ResultFormat::sparse_ndjson();
  Reservation memory_;
  std::string text_;
  std::uint64_t missed_ = 0;
};

std::unique_ptr<query::Tail> open_tail(const Exchange& exchange) {
  const Request& request = exchange.request;
  const std::array<std::string, 2> known = {"table", "where"};
  for (const auto& [name, value] : request.options()) {
    if (name != known[0] && name != known[1]) {
      fail(ErrorCode::kBadRequest, "there is no option {}{}", quoted_excerpt(name),
           suggestion_for(name, known));
    }
  }
  const std::optional<std::string_view> table = request.option("table");
  if (!table) {
    fail(ErrorCode::kBadRequest, "name the table to follow, as in /v1/tail?table=logs");
  }
  return exchange.backend.engine.tail(*table, request.option("where").value_or(""),
                                      {.scope = exchange.caller.scope});
}

}  // namespace

void serve_tail(const Exchange& exchange) {
  Response& response = exchange.response;
  const std::unique_ptr<query::Tail> tail = open_tail(exchange);
  response.add_header("Cache-Control", "no-store");
  // Or nginx would hold the rows back.
  response.add_header("X-Accel-Buffering", "no");
  response.start(kNdjsonType);

  Clock::time_point last_sent = Clock::now();
  while (!exchange.request.client_has_gone()) {
    UnsentRows unsent(exchange.backend.statement_memory);
    response.write(missed_line(tail->poll(kPollInterval, unsent)));
    const std::string_view rows = unsent.finish();
    if (!rows.empty() || Clock::now() > last_sent + kKeepAliveInterval) {
      response.write(rows.empty() ? "\n" : rows);
      last_sent = Clock::now();
    }
    if (exchange.backend.is_stopping) {
      fail(ErrorCode::kUnavailable, "the server is stopping");
    }
  }
}

}  // namespace hermod::http
