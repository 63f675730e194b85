#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "query/fanout/network.h"
#include "query/statement/running_statements.h"
#include "table/database.h"

namespace hermod::test {

/// The nodes of a cluster in one process, each with one shard. The rows of a local table are dealt
/// out among them. Queries start on node 0.
class SimulatedNodes final : public query::Network {
 public:
  static constexpr std::uint32_t kNodes = 8;
  static constexpr std::size_t kFanIn = 2;

  struct Call {
    proto::FragmentRequest request;
    std::size_t reply_bytes = 0;
  };

  explicit SimulatedNodes(table::Database& database) : database_(database) {}

  /// Those that have been answered since the last time.
  std::vector<Call> take_calls();
  /// If set, a node calls it before it answers.
  std::function<void(const proto::FragmentRequest&, const table::CheckRunning&)> on_request;

  std::optional<query::StoredTable> pin(std::string_view table,
                                        const table::CheckRunning& check) override;
  std::size_t fan_in() const override { return kFanIn; }
  bool is_own(const proto::TablePart& part) const override { return part.number() == 0; }
  table::SnapshotPtr snapshot_of(const proto::PinnedTable& table,
                                 const proto::TablePart& part) override;
  void ask(const proto::FragmentRequest& request, const query::ReplySink& take,
           const table::CheckRunning& check) override;

 private:
  table::Database& database_;
  query::RunningStatements running_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::weak_ptr<const table::Snapshot>> pinned_;
  std::vector<Call> calls_;
};

}  // namespace hermod::test
