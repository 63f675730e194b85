#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/schema.h"

namespace hermod::index {

/// Has each segment carry a copy of some of its columns, sorted by some of them. The copy lies in
/// the segment's own file, so whatever makes, merges or moves a segment does the same for it.
struct CoveringIndex {
  std::string name;
  /// At least one.
  std::vector<SortColumn> keys;
  std::vector<ColumnId> included;

  /// The keys, then the included ones.
  std::vector<ColumnId> columns() const {
    std::vector<ColumnId> all;
    for (const SortColumn& key : keys) {
      all.push_back(key.column);
    }
    all.insert(all.end(), included.begin(), included.end());
    return all;
  }

  bool operator==(const CoveringIndex&) const = default;
};

/// About what making a copy takes while a segment is written.
inline constexpr std::size_t kSortedCopyBytesPerRow = 32;

/// In a sorted copy: its value number r is where row r of the segment lies in the copy.
inline constexpr ColumnId kCopyPlaceColumn = kFirstHiddenColumn + 1;

}  // namespace hermod::index
