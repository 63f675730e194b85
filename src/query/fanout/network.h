#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "proto/fragment.pb.h"
#include "query/plan/planner.h"
#include "table/query_runner.h"
#include "table/snapshot.h"

// How a query runs on a table whose shards are on several nodes:
//
//   network.h     what that needs of a cluster
//   fragment.h    the work that each node does on its own shards, and how the results merge
//   exchange.h    one place in the merge tree
//   gather.h      the root's operators, for the planner
//   answer.h      every other node's side
//   wire/         plans and rows as Protobuf messages
namespace hermod::query {

using ReplySink = std::function<void(const proto::FragmentReply&)>;

/// Any thread may call.
class Network {
 public:
  virtual ~Network() = default;

  /// Has every shard's owner keep it as it is now, for as long as the result is held. None if no
  /// table is spelt so.
  virtual std::optional<StoredTable> pin(std::string_view table,
                                         const table::CheckRunning& check) = 0;

  /// The most nodes that one node asks at once. At least 2.
  virtual std::size_t fan_in() const = 0;
  virtual bool is_own(const proto::TablePart& part) const = 0;
  /// Of an own part, with the table's newest definition.
  virtual table::SnapshotPtr snapshot_of(const proto::PinnedTable& table,
                                         const proto::TablePart& part) = 0;

  /// Has the node of the first part answer the request. That node stops work if `take` or `check`
  /// throws. Throws what it throws, or kNotReady if it is out of reach.
  virtual void ask(const proto::FragmentRequest& request, const ReplySink& take,
                   const table::CheckRunning& check) = 0;
};

/// Where the rows of a pinned table are.
struct Spread {
  Network& network;
  proto::PinnedTable table;
  /// Each at the place that its number says.
  std::vector<proto::TablePart> parts;
  std::uint64_t live_rows = 0;
  /// Keeps the shards pinned.
  std::shared_ptr<const void> lease;
};

using SpreadPtr = std::shared_ptr<const Spread>;

}  // namespace hermod::query
