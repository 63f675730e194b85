#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "http/message_reader.h"
#include "query/engine.h"

namespace hermod::http {

/// What a request to /v1/sql asks for. Bad input throws kBadRequest.
struct StatementRequest {
  /// Takes `q`, `format`, `timeout`, `memory`, `threads` and `plan`.
  void apply_options(const Fields& fields);
  /// Takes `{"sql": "...", "params": [...]}`.
  void apply_json(const Bytes& json);

  std::string sql;
  std::string format = "json";
  query::StatementOptions options;
};

}  // namespace hermod::http
