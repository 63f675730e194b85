#include "query/aggregate/accumulator/quantile.h"

#include <cstring>

#include "query/aggregate/accumulator/growing_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"

namespace hermod::query {
namespace {

/// Moves the keys that pass to the front and counts them, with no branch to mispredict.
template <typename Test>
std::size_t move_to_front(std::span<OrderedKey> keys, Test passes) {
  std::size_t passed = 0;
  for (OrderedKey& place : keys) {
    const OrderedKey key = place;
    place = keys[passed];
    keys[passed] = key;
    passed += passes(key) ? 1 : 0;
  }
  return passed;
}

/// std::nth_element, which is slow on random keys, gets only the last few, or those that defeat
/// the choice of pivots. Leaves the greater keys after the one that it returns.
OrderedKey select_rank(std::span<OrderedKey> keys, std::size_t rank) {
  constexpr std::size_t kFewKeys = 16;
  constexpr int kMaxRounds = 64;
  for (int round = 0; round < kMaxRounds && keys.size() > kFewKeys; ++round) {
    const auto [low, high] = std::minmax(keys.front(), keys.back());
    const OrderedKey pivot = std::clamp(keys[keys.size() / 2], low, high);
    std::size_t front = move_to_front(keys, [=](OrderedKey key) { return key < pivot; });
    if (front == 0) {
      front = move_to_front(keys, [=](OrderedKey key) { return key == pivot; });
      if (rank < front) {
        return pivot;
      }
    }
    if (rank < front) {
      keys = keys.first(front);
    } else {
      keys = keys.subspan(front);
      rank -= front;
    }
  }
  std::nth_element(keys.data(), &keys[rank], keys.data() + keys.size());
  return keys[rank];
}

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
      const OrderedKey key = select_rank(keys, discrete_rank(call_.fraction, keys.size()));
      results.add_slot(slot_of_key(input_type_, key));
    } else {
      const double position = call_.fraction * static_cast<double>(keys.size() - 1);
      const auto rank = static_cast<std::size_t>(position);
      const double weight = position - static_cast<double>(rank);
      const OrderedKey low = select_rank(keys, rank);
      const OrderedKey high = weight == 0 ? low : *std::min_element(&keys[rank + 1], keys.end());
      add_interpolated({low, high}, weight, results);
    }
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
