#include "app/shell/session.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "app/replies.h"
#include "app/shell/table_printer.h"
#include "app/terminal.h"
#include "base/buffer.h"
#include "http/result_format.h"
#include "http/url.h"

namespace hermod::app {
namespace {

constexpr std::size_t kReadBytes = 64 << 10;

class RowCollector final : public RowConsumer {
 public:
  void begin(std::vector<ResultHeading>) override {}
  void add(Row row) override { rows.push_back(std::move(row)); }

  std::vector<Row> rows;
};

}  // namespace

void Session::set_format(std::string_view format) {
  if (format != "table") {
    http::ResultFormat::named(format);
  }
  format_ = format;
}

std::optional<ResultSummary> Session::print(std::string_view statement) {
  if (format_ != "table") {
    stream(statement, format_, [](std::string_view lines) { fmt::print("{}", lines); });
    return std::nullopt;
  }
  TablePrinter printer(stdout, terminal_width(STDOUT_FILENO));
  const ResultSummary summary = read_rows(statement, printer);
  printer.finish();
  return summary;
}

std::vector<Row> Session::fetch(std::string_view statement) {
  RowCollector collector;
  read_rows(statement, collector);
  return std::move(collector.rows);
}

ResultSummary Session::read_rows(std::string_view statement, RowConsumer& consumer) {
  ResultReader reader(consumer);
  stream(statement, "json", [&](std::string_view lines) { reader.read(lines); });
  return reader.summary();
}

void Session::stream(std::string_view statement, const std::string& format,
                     const std::function<void(std::string_view)>& consume) {
  http::Fields options = statement_options_;
  options.emplace_back("format", format);
  const http::Head reply =
      client_.send({.target = http::make_target("/v1/sql", options), .body = statement});
  if (reply.status != 200) {
    fail_with_reply(reply.status, client_.read_whole_body());
  }
  // The last line is held back: if the reply breaks off, it is the server's reason.
  std::string held;
  Bytes piece(kReadBytes);
  try {
    while (const std::size_t count = client_.read_body({piece.data(), piece.size()})) {
      held.append(piece.data(), count);
      const std::size_t last_line =
          std::string_view(held).substr(0, held.size() - 1).rfind('\n') + 1;
      consume(std::string_view(held).substr(0, last_line));
      held.erase(0, last_line);
    }
  } catch (const http::ConnectionLost&) {
    if (const std::optional<Error> reason = parse_error_reply(held)) {
      throw Error(*reason);
    }
    throw;
  }
  consume(held);
}

}  // namespace hermod::app
