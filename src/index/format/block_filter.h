#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/ordered_key.h"
#include "index/block_set.h"
#include "index/format/row_values.h"
#include "index/format/sections.h"

namespace hermod::index {

// A block filter says which blocks may hold a value. It is a matrix with a bit for each block in
// each of its lines, so one look-up reads a few short lines, however long the column is. It does
// the work of postings for a fraction of their size, since a block is scanned in 100 ns.

/// For integers or labels. Writes nothing if the blocks' bounds already prune well, or if nearly
/// every key is in nearly every block.
std::optional<proto::BlockFilter> write_key_filter(const ValueRows& rows,
                                                   std::span<const OrderedKey> keys,
                                                   std::span<const KeyRange> block_keys,
                                                   SectionWriter& file);

/// For nearly unique strings, given their hash_bytes().
proto::BlockFilter write_hash_filter(const ValueRows& rows, std::span<const std::int64_t> hashes,
                                     SectionWriter& file);

/// Borrows the file and the column, which must have a filter. One thread at a time.
class BlockFilterReader {
 public:
  BlockFilterReader(const storage::PagedFile& file, const proto::Column& column,
                    BlockNumber block_count);

  /// The blocks that may hold a key, or a string with this hash.
  BlockSet blocks_with(OrderedKey key);
  /// Nothing if the range is too wide for the filter to be of use.
  std::optional<BlockSet> blocks_with(KeyRange range);

 private:
  BlockSet line(std::uint64_t number);

  const proto::BlockFilter& filter_;
  KeyRange keys_;
  BlockNumber block_count_;
  SectionCursor lines_;
};

}  // namespace hermod::index
