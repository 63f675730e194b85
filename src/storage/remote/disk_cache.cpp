#include "storage/remote/disk_cache.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <system_error>

#include "base/error.h"
#include "base/hash.h"
#include "storage/file_system.h"

namespace hermod::storage {
namespace {

struct IndexEntry {
  DiskCache::Key key = 0;
  std::uint32_t checksum = 0;
  DiskCache::Kind kind = DiskCache::Kind::kBody;

  std::string_view bytes() const { return bytes_of(std::span(this, 1)); }
};

std::uint32_t checksum_of(DiskCache::Key key, std::string_view block) {
  return static_cast<std::uint32_t>(hash_integer(key ^ hash_bytes(block)));
}

std::string file_in(const std::string& directory, std::string_view name) {
  local_file_system().make_directory(directory);
  return fmt::format("{}/{}", directory, name);
}

}  // namespace

DiskCache::File::File(const std::string& path, std::uint64_t most_bytes)
    : descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644)) {
  const auto most = static_cast<off_t>(most_bytes);
  if (descriptor < 0 ||
      (::lseek(descriptor, 0, SEEK_END) > most && ::ftruncate(descriptor, most) != 0)) {
    fail(ErrorCode::kIo, "cannot open {}: {}", path, std::generic_category().message(errno));
  }
}

DiskCache::File::~File() {
  ::close(descriptor);
}

bool DiskCache::File::read(std::uint64_t offset, std::span<char> target) const {
  return ::pread(descriptor, target.data(), target.size(), offset) == std::ssize(target);
}

bool DiskCache::File::write(std::uint64_t offset, std::string_view bytes) const {
  return ::pwrite(descriptor, bytes.data(), bytes.size(), offset) == std::ssize(bytes);
}

DiskCache::DiskCache(const std::string& directory, std::uint64_t capacity_bytes)
    : capacity_(std::min<std::uint64_t>(capacity_bytes / kPageBytes,
                                        std::numeric_limits<SlotNumber>::max())),
      blocks_(file_in(directory, "blocks.1"), capacity_ * kPageBytes),
      index_(file_in(directory, "index.1"), capacity_ * sizeof(IndexEntry)) {
  load_index();
}

void DiskCache::load_index() {
  const off_t size = std::max<off_t>(::lseek(index_.descriptor, 0, SEEK_END), 0);
  std::vector<IndexEntry> entries(size / sizeof(IndexEntry));
  if (!index_.read(0, {reinterpret_cast<char*>(entries.data()), std::span(entries).size_bytes()})) {
    return;
  }
  for (const IndexEntry& entry : entries) {
    if (entry.key == 0 || !slots_of(entry.kind).insert(entry.key, {end_, entry.checksum})) {
      free_.push_back(end_);
    }
    ++end_;
  }
}

bool DiskCache::contains(Key key) const {
  const std::lock_guard lock(mutex_);
  return bodies_.contains(key) || tails_.contains(key);
}

bool DiskCache::read(Key key, std::span<char> target) {
  std::unique_lock lock(mutex_);
  const Slot* found = tails_.contains(key) ? tails_.find(key) : bodies_.find(key);
  if (found == nullptr) {
    ++misses_;
    return false;
  }
  const Slot slot = *found;
  lock.unlock();
  // The checksum also shows if the slot is given to another block meanwhile.
  if (blocks_.read(slot.number * kPageBytes, target) &&
      checksum_of(key, {target.data(), target.size()}) == slot.checksum) {
    ++hits_;
    return true;
  }
  erase(key);
  ++misses_;
  return false;
}

std::optional<DiskCache::SlotNumber> DiskCache::take_slot() {
  const std::lock_guard lock(mutex_);
  if (!free_.empty()) {
    const SlotNumber number = free_.back();
    free_.pop_back();
    return number;
  }
  if (end_ < capacity_) {
    return end_++;
  }
  const std::optional<Slot> evicted =
      tails_.size() > capacity_ / 4 ? tails_.evict() : bodies_.evict();
  return evicted ? std::optional(evicted->number) : std::nullopt;
}

void DiskCache::write(Key key, Kind kind, std::string_view block) {
  const std::optional<SlotNumber> number = contains(key) ? std::nullopt : take_slot();
  if (!number) {
    return;
  }
  const IndexEntry entry{key, checksum_of(key, block), kind};
  const bool is_written = blocks_.write(*number * kPageBytes, block) &&
                          index_.write(*number * sizeof(IndexEntry), entry.bytes());
  const std::lock_guard lock(mutex_);
  if (!is_written || !slots_of(kind).insert(key, {*number, entry.checksum})) {
    free_.push_back(*number);
  }
}

void DiskCache::erase(Key key) {
  std::unique_lock lock(mutex_);
  const std::optional<Slot> slot = tails_.contains(key) ? tails_.erase(key) : bodies_.erase(key);
  lock.unlock();
  if (!slot) {
    return;
  }
  index_.write(slot->number * sizeof(IndexEntry), IndexEntry().bytes());
  blocks_.write(slot->number * kPageBytes, std::string(kPageBytes, '\0'));
  lock.lock();
  free_.push_back(slot->number);
}

}  // namespace hermod::storage
