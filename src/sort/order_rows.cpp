#include "sort/order_rows.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>
#include <vector>

#include "base/error.h"
#include "sort/chunks.h"
#include "sort/key_kernels.h"
#include "sort/key_packer.h"
#include "sort/words.h"

namespace hermod::sort {
namespace {

using Word = std::uint64_t;

/// So few rows are compared directly.
constexpr std::size_t kTinyGroupRows = 8;
/// So many rows are first spread over buckets, which are sorted in the cache and in parallel.
constexpr std::size_t kLargeGroupRows = std::size_t{128} * 1024;
/// Spreading pays sooner if most buckets can then be left unsorted.
constexpr std::size_t kLargePartlyWantedRows = std::size_t{32} * 1024;

/// A stretch of the permutation whose rows rise, and are equal in all keys before `first_key`.
struct Group {
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t first_key = 0;
};

/// Sorts a group as words that hold packed keys above the row's number, which makes it stable.
/// Rows whose packed keys tie form smaller groups, until no key is left.
class RowSorter {
 public:
  RowSorter(const Batch& batch, SortKeys keys, const Workers& workers, Ranks wanted)
      : batch_(batch),
        keys_(keys),
        workers_(workers),
        wanted_(wanted),
        row_bits_(static_cast<int>(std::bit_width(batch.row_count))),
        rows_(batch.row_count),
        words_(batch.row_count),
        scratch_(batch.row_count) {}

  Permutation run() {
    Chunks(rows_.size(), workers_).for_each([&](std::size_t, std::size_t first, std::size_t count) {
      std::iota(&rows_[first], &rows_[first] + count, static_cast<std::uint32_t>(first));
    });
    sort_small_groups({{0, rows_.size(), 0}});
    while (!large_groups_.empty()) {
      const Group group = large_groups_.back();
      large_groups_.pop_back();
      sort_large(group);
    }
    return std::move(rows_);
  }

 private:
  template <typename T>
  static std::span<T> part(Buffer<T>& buffer, Group group) {
    return {buffer.data() + group.first, group.count};
  }

  bool is_large(Group group) const {
    const bool mostly_unwanted = wanted_.end - wanted_.begin < group.count / 2;
    return group.count >= (mostly_unwanted ? kLargePartlyWantedRows : kLargeGroupRows);
  }

  KeyPacker make_packer(Group group, const Workers& workers) {
    return {batch_, keys_.subspan(group.first_key), part(rows_, group), 64 - row_bits_, workers};
  }

  void pack(const KeyPacker& packer, Group group) {
    constexpr std::size_t kCachedRows = 2048;
    for (std::size_t done = 0; done < group.count; done += kCachedRows) {
      const Group step{group.first + done, std::min(kCachedRows, group.count - done)};
      const std::span<const std::uint32_t> rows = part(rows_, step);
      Word* words = &words_[step.first];
      packer.pack(rows, words);
      append_rows(rows, row_bits_, words);
    }
  }

  /// Stores the order of sorted words, and lists the ties that `group.first_key` on must decide.
  void unpack(std::span<const Word> sorted, Group group, std::vector<Group>& ties) {
    rows_of_words(sorted, row_bits_, &rows_[group.first]);
    if (group.first_key == keys_.size()) {
      return;
    }
    const Word row_mask = (Word{1} << row_bits_) - 1;
    const auto tied = [row_mask](Word left, Word right) { return (left ^ right) <= row_mask; };
    auto next = sorted.begin();
    while ((next = std::adjacent_find(next, sorted.end(), tied)) != sorted.end()) {
      const auto first = next;
      next = std::find_if_not(first, sorted.end(), [&](Word word) { return tied(*first, word); });
      const Group tie{group.first + (first - sorted.begin()),
                      static_cast<std::size_t>(next - first), group.first_key};
      if (tie.count <= kTinyGroupRows) {
        sort_tiny(tie);
      } else if (wanted_.overlaps(tie.first, tie.count)) {
        ties.push_back(tie);
      }
    }
  }

  void sort_tiny(Group group) {
    const SortKeys keys = keys_.subspan(group.first_key);
    const auto precedes = [&](std::uint32_t left, std::uint32_t right) {
      return std::is_lt(compare_rows(batch_, left, batch_, right, keys));
    };
    const std::span<std::uint32_t> rows = part(rows_, group);
    for (auto next = rows.begin(); next != rows.end(); ++next) {
      std::rotate(std::upper_bound(rows.begin(), next, *next, precedes), next, next + 1);
    }
  }

  /// On the calling thread. Large groups are left for all workers to share.
  void sort_small_groups(std::vector<Group> groups) {
    while (!groups.empty()) {
      Group group = groups.back();
      groups.pop_back();
      if (is_large(group)) {
        const std::lock_guard lock(mutex_);
        large_groups_.push_back(group);
        continue;
      }
      const KeyPacker packer = make_packer(group, Workers());
      pack(packer, group);
      group.first_key += packer.whole_keys();
      unpack(sort_words(part(words_, group), row_bits_, part(scratch_, group)), group, groups);
    }
  }

  void sort_large(Group group) {
    const KeyPacker packer = make_packer(group, workers_);
    Chunks(group.count, workers_).for_each([&](std::size_t, std::size_t first, std::size_t count) {
      pack(packer, {group.first + first, count});
    });
    const std::vector<std::size_t> ends = distribute_words(
        part(words_, group), {row_bits_, packer.bits()}, part(scratch_, group), workers_);
    workers_.for_each(ends.size(), [&](std::size_t index, std::size_t /*worker*/) {
      const std::size_t start = index == 0 ? 0 : ends[index - 1];
      const Group bucket{group.first + start, ends[index] - start,
                         group.first_key + packer.whole_keys()};
      if (wanted_.overlaps(bucket.first, bucket.count)) {
        std::vector<Group> ties;
        unpack(sort_words(part(scratch_, bucket), row_bits_, part(words_, bucket)), bucket, ties);
        sort_small_groups(std::move(ties));
      }
    });
  }

  const Batch& batch_;
  const SortKeys keys_;
  const Workers workers_;
  const Ranks wanted_;
  const int row_bits_;
  // Groups do not overlap, so threads share these without a lock.
  Permutation rows_;
  Buffer<Word> words_;
  Buffer<Word> scratch_;

  std::mutex mutex_;
  std::vector<Group> large_groups_;
};

}  // namespace

Permutation order_rows(const Batch& rows, SortKeys keys, const Workers& workers, Ranks wanted) {
  HERMOD_CHECK(rows.row_count <= kMaxOrderedRows);
  if (wanted.begin >= std::min<std::uint64_t>(wanted.end, rows.row_count)) {
    return {};
  }
  Permutation order = RowSorter(rows, keys, workers, wanted).run();
  return keep_ranks(std::move(order), wanted);
}

Permutation keep_ranks(Permutation order, Ranks wanted) {
  const std::size_t end = std::min<std::uint64_t>(wanted.end, order.size());
  const std::size_t begin = std::min<std::uint64_t>(wanted.begin, end);
  if (end - begin == order.size()) {
    return order;
  }
  return Permutation(std::span<const std::uint32_t>(order.data() + begin, end - begin));
}

}  // namespace hermod::sort
