#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <vector>

#include "query/aggregate/accumulator/growing_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"
#include "query/aggregate/accumulator/quantile.h"

namespace hermod::query {
namespace {

constexpr std::size_t kMaxBuckets = 2048;

struct Bucket {
  /// Stands for all values in the bucket.
  OrderedKey least = kMaxKey;
  std::uint64_t count = 0;
};

/// Values share a bucket if their positions differ only in the lowest `dropped_bits`: the fewest
/// with which the buckets fit. That number, and so the result, does not depend on the rows' order.
///
/// Saved as one byte of dropped_bits and then the Buckets, in any order.
struct Histogram {
  absl::flat_hash_map<std::int64_t, Bucket> buckets;
  std::uint8_t dropped_bits = 0;

  std::size_t heap_bytes() const { return buckets.capacity() * (sizeof(Bucket) + 9); }
};

class QuantileSketch final : public GrowingAccumulator<Histogram> {
 public:
  explicit QuantileSketch(const AggregateCall& call) : GrowingAccumulator(call.type), call_(call) {}

  void update(const RowGroups& groups, Columns arguments) override {
    with_ordered_keys(arguments.front(), [&](auto key_at) {
      change_states(groups, [&](Histogram& histogram, std::size_t row) {
        add(histogram, {.least = key_at(row), .count = 1});
      });
    });
  }

 private:
  /// Numbers are spaced as doubles are, which bounds the relative error; times evenly.
  std::int64_t position_of(OrderedKey key, int dropped_bits) const {
    const bool as_double = call_.type == Type::kBigint && dropped_bits > 0;
    return (as_double ? key_of_double(static_cast<double>(key)) : key) >> dropped_bits;
  }

  void place(Histogram& histogram, Bucket added) const {
    Bucket& bucket = histogram.buckets[position_of(added.least, histogram.dropped_bits)];
    bucket.least = std::min(bucket.least, added.least);
    bucket.count += added.count;
  }

  void coarsen(Histogram& histogram, std::uint8_t dropped_bits) const {
    Histogram coarser{.dropped_bits = dropped_bits};
    coarser.buckets.reserve(histogram.buckets.size());
    for (const auto& [position, bucket] : histogram.buckets) {
      place(coarser, bucket);
    }
    histogram = std::move(coarser);
  }

  void add(Histogram& histogram, Bucket added) const {
    place(histogram, added);
    while (histogram.buckets.size() > kMaxBuckets) {
      coarsen(histogram, histogram.dropped_bits + 1);
    }
  }

  std::string_view save_state(const Histogram& histogram, Arena& arena) const override {
    Bytes saved;
    put_fixed(saved, histogram.dropped_bits);
    for (const auto& [position, bucket] : histogram.buckets) {
      put_fixed(saved, bucket);
    }
    return arena.copy(view_of(saved));
  }

  void merge_state(Histogram& histogram, ByteReader saved) const override {
    const auto dropped_bits = saved.fixed<std::uint8_t>();
    if (dropped_bits >= 64) {
      fail(ErrorCode::kDamagedData, "a saved state of approx_quantile is malformed");
    }
    if (dropped_bits > histogram.dropped_bits) {
      coarsen(histogram, dropped_bits);
    }
    while (!saved.rest().empty()) {
      add(histogram, saved.fixed<Bucket>());
    }
  }

  void finish_state(Histogram& histogram, VectorBuilder& results) const override {
    if (histogram.buckets.empty()) {
      results.add_null();
      return;
    }
    std::vector<Bucket> buckets;
    std::uint64_t total = 0;
    for (const auto& [position, bucket] : histogram.buckets) {
      buckets.push_back(bucket);
      total += bucket.count;
    }
    std::ranges::sort(buckets, {}, &Bucket::least);
    auto found = buckets.begin();
    for (std::uint64_t rank = discrete_rank(call_.fraction, total); rank >= found->count; ++found) {
      rank -= found->count;
    }
    results.add_slot(slot_of_key(call_.type, found->least));
  }

  const AggregateCall& call_;
};

}  // namespace

AccumulatorPtr make_quantile_sketch(const AggregateCall& call) {
  return std::make_unique<QuantileSketch>(call);
}

}  // namespace hermod::query
