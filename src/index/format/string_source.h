#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "index/format/string_runs.h"
#include "index/format/terms.h"

namespace hermod::index {

/// Turns the numbers of a string column, be they labels or places, into its strings, in constant
/// memory. Borrows the segment. One thread at a time.
class StringSource {
 public:
  StringSource(const Segment& segment, const proto::Column& column) : file_(*segment.file()) {
    if (column.codec() == proto::Column::LABELS) {
      terms_.emplace(file_, column.terms());
    } else {
      runs_.emplace(segment, column);
    }
  }

  /// Valid until the next call.
  std::string_view at(std::int64_t number, ChunkUse use) {
    if (runs_) {
      return runs_->at(static_cast<std::uint64_t>(number), use);
    }
    terms_->seek_rank(static_cast<std::uint32_t>(number));
    if (terms_->at_end()) {
      fail_malformed(file_, "a label has no term");
    }
    return terms_->term();
  }

 private:
  const storage::PagedFile& file_;
  std::optional<TermCursor> terms_;
  std::optional<StringRunReader> runs_;
};

}  // namespace hermod::index
