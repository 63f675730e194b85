#include "query/fanout/answer.h"

#include <utility>

#include "base/error.h"
#include "query/fanout/exchange.h"
#include "query/fanout/requests.h"
#include "query/fanout/wire/plans.h"
#include "query/fanout/wire/rows.h"
#include "query/plan/delivery.h"
#include "query/scan/scan_operator.h"
#include "sort/batches.h"
#include "storage/paged_file.h"

namespace hermod::query {
namespace {

/// Rows wait for others until they are so many, or so old. A small result is then one message.
constexpr std::size_t kReplyBytes = 256 << 10;
constexpr auto kLongestWaitForRows = std::chrono::milliseconds(50);
/// A larger batch is sent in halves.
constexpr std::size_t kMaxSentBatchBytes = 1 << 20;
/// Well within what Protobuf can parse.
constexpr std::size_t kMaxSentRowBytes = std::size_t{1} << 30;

class ReplyWriter final : public ResultSink {
 public:
  explicit ReplyWriter(const ReplySink& send) : send_(send) {}

  void begin(std::span<const ResultColumn> /*columns*/) override {}

  void add(const Batch& rows) override {
    Batch flat = rows;
    for (Vector& column : flat.columns) {
      column = is_string(column.type()) ? column.flattened() : column;
    }
    add_flat(flat);
  }

  proto::FragmentReply finish(const QueryStats& stats) {
    reply_.set_rows_scanned(stats.rows_scanned);
    reply_.set_bytes_read(stats.bytes_read);
    reply_.set_segments_total(stats.segments_total);
    reply_.set_segments_read(stats.segments_read);
    return std::move(reply_);
  }

 private:
  void add_flat(const Batch& rows) {
    const std::size_t bytes = sort::bytes_held(rows);
    if (const std::size_t half = rows.row_count / 2; bytes > kMaxSentBatchBytes && half > 0) {
      add_flat(rows.slice(0, half));
      add_flat(rows.slice(half, rows.row_count - half));
      return;
    }
    if (bytes > kMaxSentRowBytes) {
      fail(ErrorCode::kLimitExceeded,
           "the values of one group are over the 1 GiB that a node sends to another; use "
           "approx_quantile for an exact quantile, or narrow the query");
    }
    *reply_.add_batches() = to_wire(rows);
    waiting_bytes_ += bytes;
    const auto now = QueryContext::Clock::now();
    if (waiting_bytes_ >= kReplyBytes || now >= last_sent_ + kLongestWaitForRows) {
      send_(std::exchange(reply_, {}));
      waiting_bytes_ = 0;
      last_sent_ = now;
    }
  }

  const ReplySink& send_;
  proto::FragmentReply reply_;
  std::size_t waiting_bytes_ = 0;
  QueryContext::Clock::time_point last_sent_ = QueryContext::Clock::now();
};

void check_request(const proto::FragmentRequest& request) {
  if (request.version() != kFragmentVersion) {
    fail(ErrorCode::kNotReady, "its node takes queries of format {}, and the asking node has {}",
         kFragmentVersion, request.version());
  }
  if (request.parts().empty()) {
    fail(ErrorCode::kDamagedData, "another node's request names no shard");
  }
}

OperatorPtr plan_answer(const proto::FragmentRequest& request, Network& network,
                        QueryContext& context) {
  const auto& parts = request.parts();
  const Fragment fragment =
      from_wire(request.fragment(), *network.snapshot_of(request.table(), parts[0]));
  OperatorPtr results = make_exchange(
      {network, request.table(), parts[0], {parts.begin() + 1, parts.end()}}, fragment, context);
  return parts.size() > 1 ? plan_merge(fragment, std::move(results), context) : std::move(results);
}

}  // namespace

proto::FragmentReply answer_request(const proto::FragmentRequest& request, Network& network,
                                    QuerySettings settings, RunningStatements& running,
                                    const ReplySink& send) {
  check_request(request);
  settings.workers = settings.workers.at_most(request.threads());
  settings.memory_limit = request.memory_limit_bytes();
  settings.timeout = std::chrono::nanoseconds(request.timeout_nanoseconds());
  QueryContext context(std::move(settings));
  const std::string text = "-- for another node's query of " + request.table().name();
  const RunningStatements::Listing listing(running, text, current_time(), context);

  const std::uint64_t read_before = storage::bytes_read_by_thread();
  const OperatorPtr root = plan_answer(request, network, context);
  ReplyWriter writer(send);
  deliver(*root, context, writer);
  report_scans(*root);
  context.stats().bytes_read += storage::bytes_read_by_thread() - read_before;
  return writer.finish(context.stats());
}

}  // namespace hermod::query
