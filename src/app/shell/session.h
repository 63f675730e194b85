#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/shell/result_reader.h"
#include "http/client.h"

namespace hermod::app {

/// Runs statements on a server, streaming their results. A statement that fails throws Error,
/// possibly after some of its rows; a server that is lost throws ConnectionLost.
class Session {
 public:
  Session(const http::Endpoint& server, http::Fields statement_options)
      : client_(server), statement_options_(std::move(statement_options)) {}

  /// Throws kBadRequest for an unknown one.
  void set_format(std::string_view format);

  /// To standard output. Only the table format, which reads the result, has a summary.
  std::optional<ResultSummary> print(std::string_view statement);
  std::vector<Row> fetch(std::string_view statement);

  /// For a signal handler. The server cancels the statement of a client that has gone.
  void interrupt() const { client_.interrupt(); }

 private:
  ResultSummary read_rows(std::string_view statement, RowConsumer& consumer);
  void stream(std::string_view statement, const std::string& format,
              const std::function<void(std::string_view lines)>& consume);

  http::Client client_;
  http::Fields statement_options_;
  std::string format_ = "table";
};

}  // namespace hermod::app
