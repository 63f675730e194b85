#include "cluster/shard/pins.h"

#include "table/catalog/records.h"

namespace hermod::cluster {
namespace {

constexpr std::chrono::minutes kLongestIdlePin{10};

void describe(const table::SegmentEntry& entry, proto::PinnedShards::Segment& described) {
  *described.mutable_entry() = table::to_proto(entry);
  described.set_phase(static_cast<std::uint32_t>(entry.phase));
  described.set_file_bytes(entry.segment->file()->file_size());
  for (const index::TextFileId id : entry.segment->text_file_ids()) {
    described.add_text_file_bytes(entry.segment->text_file(id)->file_size());
  }
}

}  // namespace

proto::PinnedShards::Shard Pins::pin(const proto::PinRequest& request, std::uint32_t shard,
                                     std::uint64_t tenure, const table::SnapshotPtr& snapshot,
                                     MemberId self) {
  proto::PinnedShards::Shard described;
  described.set_number(shard);
  described.set_tenure(tenure);
  described.set_is_local(request.holder() == self);
  const std::span<const table::SegmentEntry> served =
      described.is_local() ? std::span<const table::SegmentEntry>() : snapshot->segments;
  for (const table::SegmentEntry& entry : served) {
    describe(entry, *described.add_segments());
  }
  keep(request, shard, snapshot);
  const std::lock_guard lock(mutex_);
  for (const table::SegmentEntry& entry : served) {
    pins_[request.pin()].segments[{tenure, entry.id}] = entry.segment;
  }
  return described;
}

void Pins::keep(const proto::PinRequest& request, std::uint32_t shard,
                table::SnapshotPtr snapshot) {
  const std::lock_guard lock(mutex_);
  Pin& pin = pins_[request.pin()];
  pin.holder = request.holder();
  pin.last_use = Clock::now();
  pin.snapshots[shard] = std::move(snapshot);
}

void Pins::renew(std::uint64_t pin) {
  const std::lock_guard lock(mutex_);
  if (const auto found = pins_.find(pin); found != pins_.end()) {
    found->second.last_use = Clock::now();
  }
}

table::SnapshotPtr Pins::find(std::uint64_t pin, std::uint32_t shard) {
  const std::lock_guard lock(mutex_);
  const auto found = pins_.find(pin);
  return found == pins_.end() ? nullptr : found->second.snapshots[shard];
}

table::DefinitionPtr Pins::definition_of(std::uint64_t pin,
                                         const std::function<table::DefinitionPtr()>& newest) {
  const auto kept_or = [&](const table::DefinitionPtr& offered) {
    const std::lock_guard lock(mutex_);
    const auto found = pins_.find(pin);
    if (found != pins_.end() && found->second.definition == nullptr) {
      found->second.definition = offered;
    }
    return found != pins_.end() ? found->second.definition : offered;
  };
  // `newest` may wait for ZooKeeper, so it runs without the lock.
  const table::DefinitionPtr kept = kept_or(nullptr);
  return kept != nullptr ? kept : kept_or(newest());
}

index::SegmentPtr Pins::use_segment(std::uint64_t tenure, std::uint64_t id) {
  index::SegmentPtr segment;
  const std::lock_guard lock(mutex_);
  for (const auto& [pin_id, pin] : pins_) {
    if (const auto found = pin.segments.find({tenure, id}); found != pin.segments.end()) {
      segment = found->second;
    }
  }
  if (segment == nullptr) {
    fail(ErrorCode::kUnavailable, "its owner no longer keeps what the statement began to read");
  }
  return segment;
}

std::string Pins::read(const proto::ReadRequest& request) {
  const index::SegmentPtr segment = use_segment(request.tenure(), request.segment());
  const storage::PagedFile& file =
      request.has_text_file() ? *segment->text_file(request.text_file()) : *segment->file();
  if (request.offset() > file.file_size() ||
      request.length() > file.file_size() - request.offset()) {
    fail(ErrorCode::kDamagedData, "{} ends before what is asked of it", file.name());
  }
  std::string bytes(request.length(), '\0');
  file.read_raw(request.offset(), bytes);
  return bytes;
}

void Pins::unpin(std::uint64_t pin) {
  // Released after the lock, since that may remove files.
  decltype(pins_)::node_type released;
  const std::lock_guard lock(mutex_);
  released = pins_.extract(pin);
}

void Pins::expire(const Members& members) {
  const Clock::time_point oldest = Clock::now() - kLongestIdlePin;
  const std::lock_guard lock(mutex_);
  std::erase_if(pins_, [&](const auto& entry) {
    return !members.contains(entry.second.holder) || entry.second.last_use < oldest;
  });
}

bool Pins::empty() const {
  const std::lock_guard lock(mutex_);
  return pins_.empty();
}

}  // namespace hermod::cluster
