#include "cluster/cluster_readers.h"

#include "cluster/peers/router.h"
#include "cluster/shard/methods.h"

namespace hermod::cluster {
namespace {

std::vector<ingest::Share> shares_of(const Registry& registry, const std::string& table_name) {
  const ViewPtr view = registry.view();
  // Until its first messages have made a table, a source is read beside `_rejects`.
  const TableEntry* table = view->find_table(table_name);
  const TableEntry& placed = table != nullptr ? *table : *view->find_table(table::kRejectsTable);
  std::vector<ingest::Share> shares;
  for (std::uint32_t number = 0; number < placed.definition->shards; ++number) {
    const Member* owner = view->owner_of({placed.generation, number});
    if (owner != nullptr && owner->id == registry.self()) {
      shares.push_back({number, placed.definition->shards});
    }
  }
  return shares;
}

class ClusterReaders final : public ingest::Readers {
 public:
  ClusterReaders(Registry& registry, Peers& peers, Census& census, ingest::Readers& own)
      : registry_(registry), peers_(peers), census_(census), own_(own) {}

  /// A node that does not answer follows by itself when it can.
  void follow_catalog() override {
    for_each_member(*registry_.view(), [&](const Member& member) {
      peers_.call(member, methods::kFollowSources, {});
    });
  }

  std::vector<ingest::SourceStatus> status() const override { return census_.sources(); }
  void stop() override { own_.stop(); }

 private:
  Registry& registry_;
  Peers& peers_;
  Census& census_;
  ingest::Readers& own_;
};

}  // namespace

std::unique_ptr<ingest::Readers> make_own_readers(table::Store& store, Registry& registry) {
  return ingest::make_local_readers(store, std::bind_front(shares_of, std::cref(registry)));
}

std::unique_ptr<ingest::Readers> make_cluster_readers(Registry& registry, Peers& peers,
                                                      Census& census, ingest::Readers& own) {
  return std::make_unique<ClusterReaders>(registry, peers, census, own);
}

}  // namespace hermod::cluster
