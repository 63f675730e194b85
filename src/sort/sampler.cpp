#include "sort/sampler.h"

#include <algorithm>
#include <numeric>

#include "base/hash.h"

namespace hermod::sort {
namespace {

/// One of the rows from `first` up to `end`, which are a sampled row's even share of all rows.
std::uint64_t pick_within(Sampler sampler, std::uint64_t first, std::uint64_t end) {
  const std::uint64_t width = end - first;
  return first + (sampler == Sampler::kRandom ? hash_integer(first) % width : width / 2);
}

}  // namespace

std::vector<std::vector<std::uint32_t>> pick_sample(Sampler sampler,
                                                    std::span<const std::uint32_t> split_rows,
                                                    std::size_t count) {
  const std::uint64_t rows =
      std::accumulate(split_rows.begin(), split_rows.end(), std::uint64_t{0});
  const std::uint64_t picks = std::min<std::uint64_t>(count, rows);
  std::vector<std::vector<std::uint32_t>> picked(split_rows.size());
  std::size_t split = 0;
  std::uint64_t split_start = 0;
  for (std::uint64_t pick = 0; pick < picks; ++pick) {
    const std::uint64_t row = pick_within(sampler, pick * rows / picks, (pick + 1) * rows / picks);
    while (row - split_start >= split_rows[split]) {
      split_start += split_rows[split++];
    }
    const std::uint64_t own = sampler == Sampler::kSplit ? picked[split].size() : row - split_start;
    picked[split].push_back(static_cast<std::uint32_t>(own));
  }
  return picked;
}

Boundaries Boundaries::of_sample(std::vector<OrderedKey> sample, std::size_t ranges) {
  std::sort(sample.begin(), sample.end());
  std::vector<OrderedKey> last_keys;
  // What is left is shared out anew after each cut, so that a common key costs only one range.
  for (auto rest = sample.begin(); ranges > 1 && rest != sample.end(); --ranges) {
    const auto share = std::max<std::ptrdiff_t>(1, (sample.end() - rest) / ranges);
    const auto [first_tied, end_tied] = std::equal_range(rest, sample.end(), rest[share - 1]);
    const bool ties_go_next =
        first_tied != rest && (rest + share) - first_tied < end_tied - (rest + share);
    rest = ties_go_next ? first_tied : end_tied;
    if (rest != sample.end()) {
      last_keys.push_back(rest[-1]);
    }
  }
  return Boundaries(std::move(last_keys));
}

std::size_t Boundaries::range_of(OrderedKey key) const {
  return std::lower_bound(last_keys_.begin(), last_keys_.end(), key) - last_keys_.begin();
}

std::size_t Boundaries::largest_share(std::span<const OrderedKey> keys) const {
  std::vector<std::size_t> shares(range_count());
  for (const OrderedKey key : keys) {
    ++shares[range_of(key)];
  }
  return *std::max_element(shares.begin(), shares.end());
}

}  // namespace hermod::sort
