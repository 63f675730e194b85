#include "app/replies.h"

#include <simdjson.h>

#include <string>

#include "base/conversion.h"

namespace hermod::app {

std::optional<Error> parse_error_reply(std::string_view body) {
  simdjson::dom::parser parser;
  const auto error = parser.parse(body.data(), body.size())["error"];
  std::string_view message;
  if (error["message"].get(message) != simdjson::SUCCESS) {
    return std::nullopt;
  }
  std::optional<std::size_t> position;
  if (std::uint64_t offset = 0; error["position"].get(offset) == simdjson::SUCCESS) {
    position = offset;
  }
  return Error(ErrorCode::kBadRequest, std::string(message), position);
}

std::optional<ingest::WriteReply> parse_write_reply(std::string_view body) {
  simdjson::dom::parser parser;
  try {
    const simdjson::dom::element json = parser.parse(body.data(), body.size());
    ingest::WriteReply reply = {.accepted = json["accepted"], .rejected = json["rejected"]};
    for (const simdjson::dom::element error : simdjson::dom::array(json["errors"])) {
      reply.errors.push_back({error["line"], std::string(std::string_view(error["message"]))});
    }
    if (simdjson::dom::array warnings; json["warnings"].get(warnings) == simdjson::SUCCESS) {
      for (const std::string_view warning : warnings) {
        reply.warnings.emplace_back(warning);
      }
    }
    return reply;
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  }
}

void fail_with_reply(int status, std::string_view body) {
  if (const std::optional<Error> error = parse_error_reply(body)) {
    throw Error(*error);
  }
  fail(ErrorCode::kBadRequest, "the reply is not Hermod's: HTTP {}, {}; check --url", status,
       quoted_excerpt(body));
}

}  // namespace hermod::app
