#include "app/load/load.h"

#include <cstdio>
#include <optional>
#include <utility>

#include "app/load/input_file.h"
#include "app/load/progress_bar.h"
#include "app/load/resend.h"
#include "app/load/tally.h"
#include "app/load/uploader.h"
#include "app/replies.h"
#include "app/wording.h"
#include "base/printable.h"
#include "ingest/splitter.h"
#include "sql/printer.h"

namespace hermod::app {
namespace {

/// So many rejected rows, and none accepted, mean that the options do not fit the input.
constexpr std::uint64_t kHopelessRejects = 1000;

std::optional<std::uint64_t> total_size(const std::vector<InputFile>& files) {
  std::uint64_t total = 0;
  for (const InputFile& file : files) {
    if (!file.size()) {
      return std::nullopt;
    }
    total += *file.size();
  }
  return total;
}

class Load {
 public:
  Load(const http::Endpoint& server, const LoadOptions& options)
      : options_(options),
        files_(find_files(options.files)),
        client_(server),
        progress_(total_size(files_)),
        uploader_(server, options.table, options.parallel, tally_) {}

  int run() {
    // Only a server that was there is waited for: a wrong --url fails at once.
    client_.send({.method = "GET", .target = "/healthz"});
    client_.read_whole_body();

    std::string failure;
    try {
      send_files();
    } catch (const std::exception& error) {
      failure = fmt::format("hermod: the load stopped at {}\n", printable(error.what()));
    }
    progress_.erase();
    fmt::print(stderr, "{}{}", tally_.describe_problems(options_.table), failure);
    if (tally_.accepted() > 0) {
      commit();
    }
    fmt::print("Loaded {} into {} in {}\n", count_of(tally_.accepted(), "row"),
               printable(options_.table), describe_seconds(progress_.elapsed_seconds()));
    return failure.empty() && tally_.rejected() == 0 ? 0 : 1;
  }

 private:
  void send_files() {
    for (const InputFile& file : files_) {
      try {
        send_file(file);
      } catch (const Error& error) {
        uploader_.drain();
        fail(error.code(), "{}: {}", file.name(), error.what());
      }
    }
    uploader_.drain();
  }

  void send_file(const InputFile& file) {
    file.read_pieces(
        options_.write_options, [this](ingest::Piece piece) { send_piece(std::move(piece)); },
        [this](std::size_t bytes) { progress_.advance(bytes, tally_.accepted()); });
  }

  /// Pieces go one at a time until some rows are in, so that the start of the input settles a new
  /// table's columns. On a table with a key they always do, so that the last row of a key wins.
  void send_piece(ingest::Piece piece) {
    if (!order_matters_ && tally_.accepted() > 0) {
      order_matters_ = may_have_key();
    }
    if (order_matters_.value_or(true)) {
      uploader_.drain();
    }
    if (tally_.accepted() == 0 && tally_.rejected() >= kHopelessRejects) {
      fail(ErrorCode::kBadRequest, "every row before line {} was rejected, so no more were sent",
           piece.options.first_line);
    }
    tally_.warn(piece.warnings);
    uploader_.send(std::move(piece));
  }

  bool may_have_key() {
    const WholeReply reply = run_on_table("SHOW CREATE TABLE");
    return reply.status != 200 || reply.body.find("PRIMARY KEY") != std::string::npos;
  }

  void commit() {
    if (const WholeReply reply = run_on_table("COMMIT TABLE"); reply.status != 200) {
      fail_with_reply(reply.status, reply.body);
    }
  }

  WholeReply run_on_table(std::string_view verb) {
    const std::string statement = fmt::format("{} {}", verb, sql::quote_name(options_.table));
    return send_patiently(client_, {.target = "/v1/sql", .body = statement});
  }

  const LoadOptions& options_;
  const std::vector<InputFile> files_;
  http::Client client_;
  ProgressBar progress_;
  Tally tally_;
  Uploader uploader_;
  /// Unknown until the table exists.
  std::optional<bool> order_matters_;
};

}  // namespace

int load(const http::Endpoint& server, const LoadOptions& options) {
  ingest::WriteOptions::parse(options.write_options);  // A bad flag is no file's fault.
  return Load(server, options).run();
}

}  // namespace hermod::app
