#include "cluster/table/gathering.h"

#include "cluster/shard/methods.h"

namespace hermod::cluster {

using namespace std::chrono_literals;

class PeerSegments::PeerFile final : public storage::ReadableFile {
 public:
  PeerFile(Peers& peers, Member owner, std::string shard, proto::ReadRequest file,
           std::uint64_t size)
      : peers_(peers),
        owner_(std::move(owner)),
        shard_(std::move(shard)),
        file_(std::move(file)),
        size_(size) {}

  std::string name() const override {
    return fmt::format("segment {} of {} on node {}", file_.segment(), shard_, owner_.name);
  }
  std::uint64_t size() const override { return size_; }

  void read(std::uint64_t offset, std::span<char> target) const override {
    proto::ReadRequest request = file_;
    request.set_offset(offset);
    request.set_length(target.size());
    try {
      // Its checksums tell if any of it is missing.
      peers_.call(owner_, methods::kRead, request).data().copy(target.data(), target.size());
    } catch (const Error& error) {
      fail(error.code() == ErrorCode::kNotReady ? ErrorCode::kUnavailable : error.code(),
           "{} cannot answer: {}", shard_, error.what());
    }
  }

 private:
  Peers& peers_;
  const Member owner_;
  const std::string shard_;
  const proto::ReadRequest file_;
  const std::uint64_t size_;
};

PeerSegments::PeerSegments(Registry& registry, Peers& peers, Leases& leases, Pins& own_pins,
                           storage::BlockCache& cache)
    : registry_(registry),
      peers_(peers),
      leases_(leases),
      own_pins_(own_pins),
      cache_(cache),
      tidier_("close the segments of shards that have moved", 1s, [this] { tidy(); }) {
  tidier_.start();
}

std::vector<table::SegmentEntry> PeerSegments::open(const Member& owner, ShardId id,
                                                    const proto::PinnedShards::Shard& shard) {
  Opened before;
  if (const std::lock_guard lock(mutex_); opened_[id].tenure == shard.tenure()) {
    before = opened_[id];
  }
  Opened after{owner.id, shard.tenure()};
  std::vector<table::SegmentEntry> entries;
  for (const proto::PinnedShards::Segment& segment : shard.segments()) {
    table::SegmentEntry& entry = entries.emplace_back(table::from_proto(segment.entry()));
    const auto known = before.by_id.find(entry.id);
    entry.segment = known != before.by_id.end() ? known->second
                                                : open_segment(owner, id, shard.tenure(), segment);
    entry.phase = static_cast<table::Phase>(segment.phase());
    after.by_id[entry.id] = entry.segment;
  }
  const std::lock_guard lock(mutex_);
  opened_[id] = std::move(after);
  return entries;
}

index::SegmentPtr PeerSegments::open_segment(const Member& owner, ShardId id, std::uint64_t tenure,
                                             const proto::PinnedShards::Segment& segment) {
  const std::string shard = registry_.view()->describe(id);
  proto::ReadRequest file;
  file.set_tenure(tenure);
  file.set_segment(segment.entry().id());
  const auto open_file = [&](std::uint64_t size) {
    return std::make_shared<storage::PagedFile>(
        std::make_shared<PeerFile>(peers_, owner, shard, file, size), cache_);
  };
  storage::PagedFilePtr segment_file = open_file(segment.file_bytes());
  return std::make_shared<index::Segment>(std::move(segment_file), [&](index::TextFileId text) {
    const auto& ids = segment.entry().text_files();
    file.set_text_file(text);
    return open_file(
        segment.text_file_bytes(std::find(ids.begin(), ids.end(), text) - ids.begin()));
  });
}

void PeerSegments::tidy() {
  const ViewPtr view = registry_.view();
  const std::lock_guard lock(mutex_);
  std::erase_if(opened_, [&](const auto& entry) {
    const Member* owner = view->owner_of(entry.first);
    return owner == nullptr || owner->id != entry.second.owner;
  });
}

struct Gathering::Held {
  explicit Held(Leases& leases) : lease(leases) {}

  Lease lease;
  std::vector<index::SegmentPtr> segments;
};

Gathering::Gathering(PeerSegments& segments)
    : segments_(segments), held_(std::make_shared<Held>(segments.leases_)) {}

std::uint64_t Gathering::id() const {
  return held_->lease.id();
}

proto::PinRequest Gathering::request_to(const Member& owner, const proto::Shards& shards) {
  return held_->lease.request_to(owner, shards);
}

void Gathering::add(const Member& owner, Generation generation, const proto::PinnedShards& pinned) {
  for (const proto::PinnedShards::Shard& shard : pinned.shards()) {
    std::vector<table::SegmentEntry> entries;
    if (!shard.is_local()) {
      entries = segments_.open(owner, {generation, shard.number()}, shard);
    } else if (const table::SnapshotPtr own = segments_.own_pins_.find(id(), shard.number())) {
      entries = own->segments;
    } else {
      fail(ErrorCode::kNotReady, "this node has lost touch with ZooKeeper");
    }
    const std::lock_guard lock(mutex_);
    by_shard_[shard.number()] = std::move(entries);
    catalog_version_ = std::max(catalog_version_, pinned.catalog_version());
  }
}

table::SnapshotPtr Gathering::finish(Generation generation) {
  const ViewPtr view = segments_.registry_.view_at_least(catalog_version_);
  const auto snapshot = std::make_shared<table::Snapshot>();
  snapshot->definition = view->require_table_of(generation).definition;
  for (auto& [shard, entries] : by_shard_) {
    for (table::SegmentEntry& entry : entries) {
      held_->segments.push_back(entry.segment);
      entry.segment = index::SegmentPtr(held_, entry.segment.get());
    }
    add_shard(shard, std::move(entries), *snapshot);
  }
  return snapshot;
}

void Gathering::add_shard(std::uint32_t shard, std::vector<table::SegmentEntry> entries,
                          table::Snapshot& snapshot) {
  for (table::SegmentEntry& entry : entries) {
    entry.id = entry.id * table::kMaxShards + shard;
    entry.shard = shard;
    snapshot.segments.push_back(std::move(entry));
  }
}

}  // namespace hermod::cluster
