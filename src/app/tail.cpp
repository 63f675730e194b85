#include "app/tail.h"

#include <simdjson.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "app/replies.h"
#include "base/error.h"
#include "base/printable.h"
#include "http/url.h"

namespace hermod::app {
namespace {

class LinePrinter {
 public:
  explicit LinePrinter(const TailOptions& options)
      : is_text_(options.format.empty() ? isatty(STDOUT_FILENO) != 0 : options.format == "text") {}

  /// Rows are flat, so a line that opens with an object inside is the server's own.
  void print(std::string_view line) {
    if (line.starts_with(R"({"error":{)")) {
      fail_with_reply(500, line);
    }
    if (line.starts_with(R"({"missed":{)")) {
      const std::uint64_t rows = parser_.parse(line.data(), line.size())["missed"]["rows"];
      std::fflush(stdout);
      fmt::print(stderr, "hermod: missed up to {} rows, which came faster than they were read\n",
                 rows);
    } else if (!line.empty()) {
      fmt::print("{}\n", is_text_ ? printable(as_logfmt(line)) : line);
    }
  }

 private:
  std::string as_logfmt(std::string_view line) {
    std::string text;
    const simdjson::dom::object row = parser_.parse(line.data(), line.size());
    for (const auto [name, value] : row) {
      std::string_view word;
      const bool is_bare = value.get(word) == simdjson::SUCCESS && !word.empty() &&
                           word.find_first_of(" =\"") == std::string_view::npos;
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", name,
                          is_bare ? std::string(word) : simdjson::minify(value));
    }
    return text;
  }

  const bool is_text_;
  simdjson::dom::parser parser_;
};

}  // namespace

void tail(const http::Endpoint& server, const TailOptions& options) {
  http::Client client(server);
  const std::string target =
      http::make_target("/v1/tail", {{"table", options.table}, {"where", options.where}});
  if (const int status = client.send({.method = "GET", .target = target}).status; status != 200) {
    fail_with_reply(status, client.read_whole_body());
  }

  LinePrinter printer(options);
  std::string unprinted;
  std::array<char, 64 << 10> piece;
  while (const std::size_t count = client.read_body(piece)) {
    std::size_t begin = 0;
    std::size_t end = unprinted.size();
    unprinted.append(piece.data(), count);
    for (; (end = unprinted.find('\n', end)) != std::string::npos; begin = ++end) {
      printer.print(std::string_view(unprinted).substr(begin, end - begin));
    }
    unprinted.erase(0, begin);
    if (std::fflush(stdout) != 0) {
      fail(ErrorCode::kIo, "standard output cannot be written");
    }
  }
  fail(ErrorCode::kUnavailable, "the server ended the stream");
}

}  // namespace hermod::app
