#include "query/fanout/requests.h"

#include <fmt/format.h>

#include <utility>

#include "query/fanout/wire/plans.h"
#include "query/fanout/wire/rows.h"

namespace hermod::query {
namespace {

constexpr auto kCheckRunningEvery = std::chrono::milliseconds(20);
/// Enough to keep the reader busy. A batch on the wire is about a megabyte at most.
constexpr std::size_t kMaxWaitingBatches = 8;

}  // namespace

proto::FragmentRequest make_request(const proto::PinnedTable& table,
                                    std::span<const proto::TablePart> parts,
                                    const Fragment& fragment, QueryContext& context) {
  proto::FragmentRequest request;
  request.set_version(kFragmentVersion);
  *request.mutable_table() = table;
  request.mutable_parts()->Assign(parts.begin(), parts.end());
  *request.mutable_fragment() = to_wire(fragment);
  request.set_timeout_nanoseconds(context.time_left().count());
  request.set_memory_limit_bytes(context.memory().limit());
  request.set_threads(context.workers().count());
  return request;
}

void fail_unanswered(const proto::PinnedTable& table, const proto::TablePart& part,
                     const Error& cause) {
  fail(ErrorCode::kUnavailable, "shard {} of {} cannot answer: {}",
       fmt::format("{}", fmt::join(part.shards(), " and shard ")), table.name(), cause.what());
}

Requests::Requests(Network& network, std::vector<proto::FragmentRequest> requests,
                   std::vector<Type> types, QueryContext& context)
    : network_(network),
      requests_(std::move(requests)),
      types_(std::move(types)),
      context_(context),
      unanswered_(requests_.size()) {
  for (std::size_t request = 0; request < requests_.size(); ++request) {
    threads_.push_back(std::async(std::launch::async, &Requests::run, this, request));
  }
}

Requests::~Requests() {
  const std::lock_guard lock(mutex_);
  is_cancelled_ = true;
  changed_.notify_all();
}

std::optional<Requests::Arrival> Requests::next() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kCheckRunningEvery,
                      [this] { return !arrived_.empty() || unanswered_ == 0; });
    context_.check_running();
    if (!arrived_.empty()) {
      Arrival first = std::move(arrived_.front());
      arrived_.pop_front();
      changed_.notify_all();
      return first;
    }
    if (unanswered_ == 0) {
      return std::nullopt;
    }
  }
}

void Requests::run(std::size_t request) {
  std::exception_ptr failure;
  try {
    ask(request);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  if (failure && !is_cancelled_) {
    context_.abort(failure);
  }
  --unanswered_;
  changed_.notify_all();
}

void Requests::ask(std::size_t request) {
  try {
    network_.ask(requests_[request], std::bind_front(&Requests::take, this, request),
                 [this] { check_wanted(); });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotReady) {
      throw;
    }
    fail_unanswered(requests_[request].table(), requests_[request].parts(0), error);
  }
}

void Requests::take(std::size_t request, const proto::FragmentReply& reply) {
  for (const proto::RowBatch& sent : reply.batches()) {
    Batch rows = from_wire(sent, types_);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return is_cancelled_ || arrived_.size() < kMaxWaitingBatches; });
    check_wanted();
    arrived_.push_back({request, std::move(rows)});
    changed_.notify_all();
  }
  QueryStats& stats = context_.stats();
  stats.rows_scanned += reply.rows_scanned();
  stats.bytes_read += reply.bytes_read();
  stats.segments_total += reply.segments_total();
  stats.segments_read += reply.segments_read();
}

void Requests::check_wanted() const {
  if (is_cancelled_) {
    fail(ErrorCode::kCancelled, "the statement needs no more rows");
  }
}

}  // namespace hermod::query
