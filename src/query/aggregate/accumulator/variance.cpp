#include <cmath>

#include "query/aggregate/accumulator/fixed_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"

namespace hermod::query {
namespace {

/// Keeps the squared distances from the mean (Welford; Chan for merges), which unlike a sum of
/// squares stays accurate when the values are large and close together.
struct Variance {
  struct State {
    double count;
    double mean;
    double squares;
  };
  using Input = double;

  AggregateKind kind;

  void add(State& state, Input value) const {
    const double distance = value - state.mean;
    state.count += 1;
    state.mean += distance / state.count;
    state.squares += distance * (value - state.mean);
  }

  State summarise(std::span<const Input> values) const {
    // Measured from the first value, equal values have a variance of exactly 0.
    double offsets = 0;
    for (const double value : values) {
      offsets += value - values.front();
    }
    const auto count = static_cast<double>(values.size());
    State state{.count = count, .mean = values.front() + offsets / count, .squares = 0};
    for (const double value : values) {
      state.squares += (value - state.mean) * (value - state.mean);
    }
    return state;
  }

  void merge(State& state, const State& other) const {
    if (state.count == 0) {
      state = other;
    } else if (other.count != 0) {
      const double distance = other.mean - state.mean;
      const double share = other.count / (state.count + other.count);
      state.squares += other.squares + distance * distance * state.count * share;
      state.mean += distance * share;
      state.count += other.count;
    }
  }

  ResultSlot finish(const State& state) const {
    using enum AggregateKind;
    const bool is_sample = kind == kSampleVariance || kind == kSampleDeviation;
    const double freedom = is_sample ? state.count - 1 : state.count;
    if (freedom <= 0) {
      return std::nullopt;
    }
    const double variance = state.squares / freedom;
    const bool is_deviation = kind == kSampleDeviation || kind == kPopulationDeviation;
    return slot_of(is_deviation ? std::sqrt(variance) : variance);
  }
};

}  // namespace

AccumulatorPtr make_variance(const AggregateCall& call) {
  return make_fixed_accumulator(Type::kDouble, Variance{call.kind()});
}

}  // namespace hermod::query
