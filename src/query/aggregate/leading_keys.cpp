#include "query/aggregate/leading_keys.h"

#include <algorithm>

#include "query/aggregate/cutoff.h"

namespace hermod::query {
namespace {

constexpr std::size_t kLongestPause = 64;
/// Of each batch that is examined; after a pause, more.
constexpr std::size_t kSampledKeys = 4;

}  // namespace

std::optional<Buffer<std::uint32_t>> LeadingKeys::narrow(const Vector& keys) {
  if (batches_to_pass_ > 0) {
    --batches_to_pass_;
    return std::nullopt;
  }
  Buffer<std::uint32_t> rows = rows_up_to(cutoff_, keys, ordering_);
  const std::size_t step = rows.size() / (kSampledKeys + pause_) + 1;
  for (std::size_t place = 0; place < rows.size(); place += step) {
    learn(keys, rows[place]);
  }
  if (rows.size() > keys.size() / 2) {
    batches_to_pass_ = pause_;
    pause_ = std::min(pause_ + 1, kLongestPause);
    return std::nullopt;
  }
  pause_ = 0;
  return rows;
}

void LeadingKeys::learn(const Vector& keys, std::uint32_t row) {
  const auto compare = [&](const Vector& known) {
    return sort::compare_values(known, 0, keys, row, ordering_);
  };
  const auto place =
      std::ranges::partition_point(first_, [&](const Vector& known) { return compare(known) < 0; });
  if (place == first_.end() ? first_.size() == count_ : compare(*place) == 0) {
    return;
  }
  VectorBuilder copy(keys.type());
  copy.add(keys, row);
  first_.insert(place, copy.finish());
  if (first_.size() >= count_) {
    first_.resize(count_);
    cutoff_ = first_.back();
  }
}

}  // namespace hermod::query
