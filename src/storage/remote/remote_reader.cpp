#include "storage/remote/remote_reader.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <chrono>

#include "base/hash.h"

namespace hermod::storage {
namespace {

using Page = std::uint64_t;
using Lock = std::unique_lock<std::mutex>;

/// Large enough for a request's time to go into bytes, small enough for several to run at once.
constexpr Page kMaxRequestPages = 32;
/// A scan reads ahead twice as far as it has come, up to twice this.
constexpr Page kHistoryPages = 64;
/// What was asked for longer ago belongs to another query.
constexpr std::chrono::seconds kHistoryAge(5);

struct PageRange {
  Page first = 0;
  Page end = 0;
};

/// How an object is cut into pages, and what the disk cache calls them.
class Pages {
 public:
  Pages(const std::string& url, std::uint64_t size) : hash_(hash_bytes(url)), size_(size) {}

  Page count() const { return (size_ + kPageBytes - 1) / kPageBytes; }
  std::uint64_t start_of(Page page) const { return std::min(page * kPageBytes, size_); }
  std::size_t size_of(Page page) const { return start_of(page + 1) - start_of(page); }
  DiskCache::Key key_of(Page page) const { return hash_integer(hash_ + page); }

  /// From here on lie the envelope's checksums, and the footer unless it is very wide.
  Page first_of_tail() const {
    constexpr std::uint64_t kFooterBytes = 16 << 10;
    return (size_ - std::min(size_, count() * sizeof(std::uint32_t) + kFooterBytes)) / kPageBytes;
  }
  DiskCache::Kind kind_of(Page page) const {
    return page >= first_of_tail() ? DiskCache::Kind::kTail : DiskCache::Kind::kBody;
  }

 private:
  std::uint64_t hash_;
  std::uint64_t size_;
};

}  // namespace

class RemoteReader::File final : public ReadableFile, public std::enable_shared_from_this<File> {
 public:
  File(RemoteReader& reader, std::shared_ptr<const ReadableFile> object)
      : reader_(reader), object_(std::move(object)), pages_(object_->name(), object_->size()) {}

  std::string name() const override { return object_->name(); }
  std::uint64_t size() const override { return object_->size(); }

  void read(std::uint64_t offset, std::span<char> target) const override {
    if (offset + target.size() > size()) {
      fail_cut_short(name(), offset + target.size());
    }
    const Page end = (offset + target.size() + kPageBytes - 1) / kPageBytes;
    while (!target.empty()) {
      const Block page = get({offset / kPageBytes, end});
      const std::size_t count =
          view_of(*page).copy(target.data(), target.size(), offset % kPageBytes);
      offset += count;
      target = target.subspan(count);
    }
  }

  void distrust(std::uint64_t offset, std::uint64_t length) const override {
    const Page end = (offset + length + kPageBytes - 1) / kPageBytes;
    for (Page page = offset / kPageBytes; reader_.disk_ != nullptr && page < end; ++page) {
      reader_.disk_->erase(pages_.key_of(page));
    }
  }

 private:
  struct State {
    bool was_asked_for : 1 = false;
    bool is_in_flight : 1 = false;
    /// It was put in the memory cache, to wait for its first reader.
    bool is_staged : 1 = false;
  };

  /// The first of the wanted pages. If it must be fetched, so are the others.
  Block get(PageRange wanted) const {
    const Page page = wanted.first;
    Lock lock(mutex_);
    const Page scan_end = page + 1 + note_request(page);
    landed_.wait(lock, [&] { return !states_[page].is_in_flight; });
    if (!is_missing(page)) {
      read_ahead({page + 1, scan_end});
      if (Block cached = take_cached(page, lock)) {
        return cached;
      }
      landed_.wait(lock, [&] { return !states_[page].is_in_flight; });
    }
    const PageRange range = claim(page, std::max(wanted.end, scan_end));
    read_ahead({range.end, scan_end});
    lock.unlock();
    return fetch(range, page);
  }

  /// Returns how many pages after this one are likely to be wanted.
  Page note_request(Page page) const {
    const auto now = std::chrono::steady_clock::now();
    states_.resize(pages_.count());
    if (now > std::exchange(last_request_, now) + kHistoryAge) {
      for (State& state : states_) {
        state.was_asked_for = false;
      }
    }
    states_[page].was_asked_for = true;
    const auto asked_among_last = [&](Page count) -> Page {
      return std::count_if(&states_[page - std::min(page, count)], &states_[page],
                           [](State state) { return state.was_asked_for; });
    };
    // Workers that share a scan pass each other, so the order is not strict.
    return asked_among_last(4) >= 2 ? 2 * asked_among_last(kHistoryPages) : 0;
  }

  bool is_missing(Page page) const {
    const bool is_on_disk = reader_.disk_ && reader_.disk_->contains(pages_.key_of(page));
    return !states_[page].is_in_flight && !states_[page].is_staged && !is_on_disk;
  }

  /// Null if it has been evicted. Lets go of the lock meanwhile.
  Block take_cached(Page page, Lock& lock) const {
    const bool was_staged = states_[page].is_staged;
    states_[page].is_staged = false;
    lock.unlock();
    const absl::Cleanup relock = [&] { lock.lock(); };
    if (Block staged = was_staged ? reader_.memory_.find({owner_, page}) : nullptr) {
      reader_.memory_.erase({owner_, page});
      return staged;
    }
    auto bytes = std::make_shared<Bytes>(pages_.size_of(page));
    return reader_.disk_ && reader_.disk_->read(pages_.key_of(page), *bytes) ? bytes : nullptr;
  }

  /// Marks as in flight a page and the missing ones after it, short of `end`. The tail comes whole.
  PageRange claim(Page page, Page end) const {
    PageRange range{page, page + 1};
    if (page >= pages_.first_of_tail()) {
      end = pages_.count();
      while (range.first > pages_.first_of_tail() && is_missing(range.first - 1)) {
        --range.first;
      }
    }
    end = std::min({end, page + kMaxRequestPages, pages_.count()});
    while (range.end < end && is_missing(range.end)) {
      ++range.end;
    }
    set_in_flight(range, true);
    return range;
  }

  void set_in_flight(PageRange range, bool is_in_flight) const {
    for (Page page = range.first; page < range.end; ++page) {
      states_[page].is_in_flight = is_in_flight;
    }
  }

  /// Asks for the missing pages of a window, once they are enough for a request of some size.
  void read_ahead(PageRange window) const {
    const Page end = std::min(window.end, pages_.count());
    const Page least = std::min((window.end - std::min(window.first, end)) / 2, kMaxRequestPages);
    for (Page page = window.first; page < end && page + least <= window.end; ++page) {
      if (!is_missing(page)) {
        continue;
      }
      const PageRange range = claim(page, end);
      if (!reader_.ahead_.try_post([self = shared_from_this(), range] { self->prefetch(range); })) {
        set_in_flight(range, false);
        return;
      }
    }
  }

  void prefetch(PageRange range) const {
    try {
      fetch(range, std::nullopt);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // Whoever wants these pages asks for them again, and is told.
    }
  }

  /// Gets a claimed range. Returns the wanted page, and stages the others.
  Block fetch(PageRange range, std::optional<Page> wanted) const {
    const absl::Cleanup land = [&] {
      const Lock lock(mutex_);
      set_in_flight(range, false);
      landed_.notify_all();
    };
    const std::uint64_t start = pages_.start_of(range.first);
    Bytes bytes(pages_.start_of(range.end) - start);
    object_->read(start, bytes);
    Block result;
    for (Page page = range.first; page < range.end; ++page) {
      const Block block =
          std::make_shared<Bytes>(view_of(bytes).substr(pages_.start_of(page) - start, kPageBytes));
      if (page == wanted) {
        result = block;
      }
      keep(page, block, page == wanted);
    }
    return result;
  }

  void keep(Page page, const Block& block, bool is_delivered) const {
    if (reader_.disk_ != nullptr) {
      reader_.disk_->write(pages_.key_of(page), pages_.kind_of(page), view_of(*block));
    }
    if (!is_delivered) {
      reader_.memory_.insert({owner_, page}, block);
      const Lock lock(mutex_);
      states_[page].is_staged = true;
    }
  }

  RemoteReader& reader_;
  const std::shared_ptr<const ReadableFile> object_;
  const Pages pages_;
  const std::uint64_t owner_ = BlockCache::new_owner();

  mutable std::mutex mutex_;
  mutable std::condition_variable landed_;
  /// By page, from the first read on.
  mutable std::vector<State> states_;
  mutable std::chrono::steady_clock::time_point last_request_;
};

std::shared_ptr<const ReadableFile> RemoteReader::open(const std::string& key, std::uint64_t size) {
  return std::make_shared<File>(*this, store_.open(key, size));
}

void RemoteReader::keep_tail(const std::string& key, const ReadableFile& copy) {
  const Pages pages(store_.url_of(key), copy.size());
  Bytes bytes;
  for (Page page = pages.first_of_tail(); disk_ != nullptr && page < pages.count(); ++page) {
    bytes.resize(pages.size_of(page));
    copy.read(pages.start_of(page), bytes);
    disk_->write(pages.key_of(page), DiskCache::Kind::kTail, view_of(bytes));
  }
}

void RemoteReader::forget(const std::string& key, std::uint64_t size) {
  const Pages pages(store_.url_of(key), size);
  for (Page page = 0; disk_ != nullptr && page < pages.count(); ++page) {
    disk_->erase(pages.key_of(page));
  }
}

}  // namespace hermod::storage
