#include <algorithm>
#include <array>
#include <cmath>

#include "query/aggregate/accumulator/fixed_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"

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
    constexpr std::size_t kLanes = 4;
    std::array<T, kLanes> best;
    best.fill(values.front());
    std::size_t row = 0;
    for (; row + kLanes <= values.size(); row += kLanes) {
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        best[lane] = better_of(best[lane], values[row + lane]);
      }
    }
    State state{};
    for (const T value : best) {
      add(state, value);
    }
    for (const T value : values.subspan(row)) {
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

  /// NaN is the greatest.
  static T better_of(T best, T value) {
    if constexpr (kKind == AggregateKind::kMin) {
      return value < best || std::isnan(best) ? value : best;
    } else {
      return value > best || std::isnan(value) ? value : best;
    }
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
