#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/arena.h"
#include "base/vector.h"
#include "query/aggregate/row_groups.h"

namespace hermod::query {

/// Rows that wait to be grouped, dealt into partitions by the hash of their keys. A partition's
/// groups then fit a core's cache, and are hashed once, not by each worker and again in a merge.
///
/// One thread adds. After that, several may take different partitions at once.
class DeferredRows {
 public:
  static constexpr std::size_t kPartitions = 256;
  static constexpr std::size_t kMaxColumns = 64;

  /// For columns of the types that these have.
  explicit DeferredRows(Columns columns);

  std::size_t row_count() const { return row_count_; }
  /// What it holds, or will once each partition has a row.
  std::size_t bytes() const;

  /// Copies the rows, each to the partition `hash % kPartitions`.
  void add(Columns columns, std::span<const std::uint64_t> hashes);
  /// Visits a partition's rows and frees them. Strings are flat, and valid during the visit.
  void take(std::size_t partition, const std::function<void(Columns)>& visit);

 private:
  using Word = std::uint64_t;

  /// Records, each a word for every number and two for every string's view.
  struct Pages {
    Word* next = nullptr;
    Word* end = nullptr;
    std::vector<Buffer<Word>> all;
  };
  /// Rows of batches that have a NULL lie apart, with one more word for a bit for each column.
  enum Layout : std::uint8_t { kPlain, kWithNulls };

  std::size_t record_words(Layout layout) const { return offsets_.back() + layout; }
  void place_records(Layout layout, std::span<const std::uint64_t> hashes);
  void store_strings(const Vector& strings, std::size_t column,
                     std::span<const std::uint64_t> hashes);
  void store_nulls(Columns columns);
  std::vector<Vector> columns_of(std::span<const Word> page, Layout layout) const;

  std::vector<Type> types_;
  /// Where each column starts in a record, and where the last ends.
  std::vector<std::size_t> offsets_ = {0};
  std::array<std::array<Pages, kPartitions>, 2> pages_;
  /// The bytes of flat strings. Those of labels stay in their dictionaries.
  std::array<Arena, kPartitions> strings_;
  /// For each column.
  std::vector<std::vector<std::shared_ptr<const Dictionary>>> dictionaries_;
  std::size_t row_count_ = 0;
  std::size_t page_bytes_ = 0;
  std::size_t string_bytes_ = 0;
  /// Of the batch at hand.
  Buffer<Word*> records_;
};

}  // namespace hermod::query
