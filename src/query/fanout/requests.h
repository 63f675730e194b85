#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/error.h"
#include "query/fanout/fragment.h"
#include "query/fanout/network.h"

namespace hermod::query {

/// Rises with any change to fragment.proto's meaning, or to the saved state of an accumulator.
inline constexpr std::uint32_t kFragmentVersion = 1;

/// For the node of the first part, within what the statement has left of its limits.
proto::FragmentRequest make_request(const proto::PinnedTable& table,
                                    std::span<const proto::TablePart> parts,
                                    const Fragment& fragment, QueryContext& context);

/// Throws kUnavailable, naming the part's shards.
[[noreturn]] void fail_unanswered(const proto::PinnedTable& table, const proto::TablePart& part,
                                  const Error& cause);

/// Requests that other nodes are answering, all at once. A node that is ahead of the reader waits
/// for it, and one that fails aborts the statement. One thread.
class Requests {
 public:
  struct Arrival {
    /// Which request the rows answer.
    std::size_t request = 0;
    Batch rows;
  };

  /// `types` are those of the rows. The nodes' statistics are added to the context's.
  Requests(Network& network, std::vector<proto::FragmentRequest> requests, std::vector<Type> types,
           QueryContext& context);
  /// Cancels those that have not ended.
  ~Requests();

  /// None once all are answered. Throws as soon as the statement must stop.
  std::optional<Arrival> next();

 private:
  void run(std::size_t request);
  void ask(std::size_t request);
  void take(std::size_t request, const proto::FragmentReply& reply);
  void check_wanted() const;

  Network& network_;
  const std::vector<proto::FragmentRequest> requests_;
  const std::vector<Type> types_;
  QueryContext& context_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Arrival> arrived_;
  std::size_t unanswered_;
  std::atomic<bool> is_cancelled_ = false;
  /// Last, so that they end first.
  std::vector<std::future<void>> threads_;
};

}  // namespace hermod::query
