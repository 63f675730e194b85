#pragma once

#include "cluster/table/services.h"
#include "query/fanout/network.h"
#include "query/statement/running_statements.h"
#include "table/database.h"

namespace hermod::cluster {

/// Carries the parts of this node's queries to the owners of the shards, and runs those of other
/// nodes' queries.
class QueryNetwork final : public query::Network {
 public:
  /// `local` holds this node's shards. All must outlive it, and it every call.
  QueryNetwork(const TableServices& services, Leases& leases, Pins& own_pins,
               table::Database& local, std::size_t fan_in);

  query::RunningStatements& running() { return running_; }

  std::optional<query::StoredTable> pin(std::string_view table, const CheckRunning& check) override;
  std::size_t fan_in() const override { return fan_in_; }
  bool is_own(const proto::TablePart& part) const override;
  table::SnapshotPtr snapshot_of(const proto::PinnedTable& table,
                                 const proto::TablePart& part) override;
  void ask(const proto::FragmentRequest& request, const query::ReplySink& take,
           const CheckRunning& check) override;

 private:
  query::Spread pin_everywhere(const TableEntry& table, const CheckRunning& check);
  proto::FragmentReply answer(const proto::FragmentRequest& request, const query::ReplySink& send,
                              const CheckRunning& check);

  const TableServices services_;
  Leases& leases_;
  Pins& own_pins_;
  table::Database& local_;
  const std::size_t fan_in_;
  query::RunningStatements running_;
};

}  // namespace hermod::cluster
