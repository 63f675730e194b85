#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "base/vector.h"
#include "query/scan/segment_filter.h"
#include "table/snapshot.h"

namespace hermod::query {

/// What the workers of one scan share about one segment.
struct SegmentState {
  explicit SegmentState(const table::SegmentEntry& of) : entry(of) {}

  const table::SegmentEntry& entry;
  std::atomic<bool> examined = false;

  /// Held while the filter is made. It is constant once `prepared` is set.
  std::mutex preparing;
  std::atomic<bool> prepared = false;
  SegmentFilter filter;

  std::mutex dictionaries_mutex;
  /// By column; empty until one is asked for.
  std::vector<std::shared_ptr<const Dictionary>> dictionaries;
};

}  // namespace hermod::query
