#include "query/aggregate/accumulator/quantile.h"

#include <cstring>

#include "query/aggregate/accumulator/growing_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"

namespace hermod::query {
namespace {

/// Saved as the keys themselves, in any order.
struct GatheredKeys {
  Buffer<OrderedKey> keys;

  /// Twice the keys, so that the buffer's next doubling is counted before it happens.
  std::size_t heap_bytes() const {
    return keys.empty() ? 0 : 2 * keys.size() * sizeof(OrderedKey) + kBufferPadding;
  }
};

/// Exact quantiles: gathers every value, and selects when it is asked for the result.
class Quantile final : public GrowingAccumulator<GatheredKeys> {
 public:
  explicit Quantile(const AggregateCall& call)
      : GrowingAccumulator(call.type), call_(call), input_type_(call.arguments.front()->type) {}

  void update(const RowGroups& groups, Columns arguments) override {
    with_ordered_keys(arguments.front(), [&](auto key_at) {
      change_states(groups, [key_at](GatheredKeys& state, std::size_t row) {
        state.keys.push_back(key_at(row));
      });
    });
  }

 private:
  std::string_view save_state(const GatheredKeys& state, Arena& /*arena*/) const override {
    return bytes_of<OrderedKey>(state.keys);
  }

  void merge_state(GatheredKeys& state, ByteReader saved) const override {
    const std::size_t count = (saved.rest().size() + sizeof(OrderedKey) - 1) / sizeof(OrderedKey);
    const std::string_view bytes = saved.bytes(count * sizeof(OrderedKey));
    if (count != 0) {
      std::memcpy(state.keys.extend(count), bytes.data(), bytes.size());
    }
  }

  void finish_state(GatheredKeys& state, VectorBuilder& results) const override {
    Buffer<OrderedKey>& keys = state.keys;
    if (keys.empty()) {
      results.add_null();
    } else if (call_.kind() == AggregateKind::kDiscreteQuantile) {
      const OrderedKey key = select(keys, discrete_rank(call_.fraction, keys.size()));
      results.add_slot(slot_of_key(input_type_, key));
    } else {
      const double position = call_.fraction * static_cast<double>(keys.size() - 1);
      const auto rank = static_cast<std::size_t>(position);
      const double weight = position - static_cast<double>(rank);
      const OrderedKey low = select(keys, rank);
      const OrderedKey high = weight == 0 ? low : *std::min_element(&keys[rank + 1], keys.end());
      add_interpolated({low, high}, weight, results);
    }
  }

  /// Leaves the greater keys after the one of that rank.
  static OrderedKey select(Buffer<OrderedKey>& keys, std::size_t rank) {
    std::nth_element(keys.begin(), keys.begin() + rank, keys.end());
    return keys[rank];
  }

  void add_interpolated(KeyRange between, double weight, VectorBuilder& results) const {
    if (input_type_ == Type::kTimestamp) {
      const long double step = std::round(static_cast<long double>(between.span()) * weight);
      results.add_slot(between.min + static_cast<std::uint64_t>(step));
      return;
    }
    const double low = number_of(between.min);
    const double high = number_of(between.max);
    results.add_double(low == high ? low : low * (1 - weight) + high * weight);
  }

  double number_of(OrderedKey key) const {
    return input_type_ == Type::kDouble ? double_of_key(key) : static_cast<double>(key);
  }

  const AggregateCall& call_;
  const Type input_type_;
};

}  // namespace

AccumulatorPtr make_quantile(const AggregateCall& call) {
  return std::make_unique<Quantile>(call);
}

}  // namespace hermod::query
