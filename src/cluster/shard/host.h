#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "cluster/shard/shard.h"
#include "cluster/ticker.h"

namespace hermod::cluster {

/// The shards on this node. It opens those that the state gives it, hands over those that the
/// balance wants elsewhere, and gives away those of the dead: no node leads. Any thread may call.
class Host {
 public:
  explicit Host(const ShardServices& services);
  ~Host() { stop(); }

  void start() { ticker_.start(); }
  /// After a new view.
  void wake() { ticker_.wake(); }
  /// Hands every shard over, as far as ZooKeeper and the storage allow within a few seconds.
  void leave();
  /// Ends every shard where it stands, and waits for their threads.
  void stop();

  /// Throws kNotReady if it is not here. `catalog_version` is that of whoever thinks it is.
  ShardPtr find(ShardId id, std::int32_t catalog_version);
  std::vector<ShardPtr> all() const;

 private:
  using Shards = std::map<ShardId, ShardPtr>;

  void tick();
  void end_all();
  void drop_lost(const View& view);
  void open_given(const View& view);
  void rebalance(const View& view);
  Shards listed() const;

  const ShardServices services_;
  std::atomic<bool> is_leaving_ = false;
  mutable std::mutex mutex_;
  /// Before the shards, whose threads wake it.
  Ticker ticker_;
  Shards shards_;
};

}  // namespace hermod::cluster
