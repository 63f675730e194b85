#include <algorithm>
#include <bit>
#include <type_traits>

#include "query/aggregate/accumulator/fixed_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"
#include "sort/key_kernels.h"

namespace hermod::query {
namespace {

OrderedKey ordered_key(std::int64_t value) {
  return value;
}

OrderedKey ordered_key(double value) {
  return key_of_double(value);
}

/// min and max of numbers and times.
template <typename T, AggregateKind kKind>
struct Extreme {
  struct State {
    /// The key, turned so that more is better and 0 is the worst.
    std::uint64_t merit;
    std::uint64_t has_rows;
  };
  using Input = T;

  static constexpr std::uint64_t kTurn = kKind == AggregateKind::kMin ? kMaxKey : kMinKey;

  Type type;

  void add(State& state, T value) const {
    state.merit = std::max(state.merit, static_cast<std::uint64_t>(ordered_key(value)) ^ kTurn);
    state.has_rows = 1;
  }

  State summarise(std::span<const T> values) const {
    // Doubles with no sign bit are in the order of their bits.
    const KeyRange bits =
        sort::range_with({}, {reinterpret_cast<const OrderedKey*>(values.data()), values.size()});
    State state{};
    if (std::is_integral_v<T> || bits.min >= 0) {
      add(state, std::bit_cast<T>(kKind == AggregateKind::kMin ? bits.min : bits.max));
      return state;
    }
    for (const T value : values) {
      add(state, value);
    }
    return state;
  }

  void merge(State& state, const State& other) const {
    state.merit = std::max(state.merit, other.merit);
    state.has_rows |= other.has_rows;
  }

  ResultSlot finish(const State& state) const {
    if (state.has_rows == 0) {
      return std::nullopt;
    }
    return slot_of_key(type, static_cast<OrderedKey>(state.merit ^ kTurn));
  }
};

template <typename T>
AccumulatorPtr make_extreme_of(const AggregateCall& call) {
  if (call.kind() == AggregateKind::kMin) {
    return make_fixed_accumulator(call.type, Extreme<T, AggregateKind::kMin>{call.type});
  }
  return make_fixed_accumulator(call.type, Extreme<T, AggregateKind::kMax>{call.type});
}

}  // namespace

AccumulatorPtr make_extreme(const AggregateCall& call) {
  return call.type == Type::kDouble ? make_extreme_of<double>(call)
                                    : make_extreme_of<std::int64_t>(call);
}

}  // namespace hermod::query
