#include <cmath>

#include "query/aggregate/accumulator/fixed_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"

namespace hermod::query {
namespace {

/// Keeps sums of products of distances from the means, as Variance does, so that it stays accurate
/// when the two arguments differ greatly in scale.
struct Covariance {
  struct State {
    double count;
    double mean_y;
    double mean_x;
    double squares_y;
    double squares_x;
    double products;
  };
  using Input = NumberPair;

  AggregateKind kind;

  void add(State& state, Input pair) const {
    merge(state, {.count = 1, .mean_y = pair.first, .mean_x = pair.second});
  }

  void merge(State& state, const State& other) const {
    if (state.count == 0) {
      state = other;
    } else if (other.count != 0) {
      const double distance_y = other.mean_y - state.mean_y;
      const double distance_x = other.mean_x - state.mean_x;
      const double share = other.count / (state.count + other.count);
      const double weight = state.count * share;
      state.squares_y += other.squares_y + distance_y * distance_y * weight;
      state.squares_x += other.squares_x + distance_x * distance_x * weight;
      state.products += other.products + distance_y * distance_x * weight;
      state.mean_y += distance_y * share;
      state.mean_x += distance_x * share;
      state.count += other.count;
    }
  }

  double divisor_of(const State& state) const {
    switch (kind) {
      case AggregateKind::kSampleCovariance:
        return state.count - 1;
      case AggregateKind::kPopulationCovariance:
        return state.count;
      case AggregateKind::kCorrelation:
        return std::sqrt(state.squares_y) * std::sqrt(state.squares_x);
      default:
        return state.squares_x;
    }
  }

  ResultSlot finish(const State& state) const {
    const double divisor = divisor_of(state);
    return divisor <= 0 ? std::nullopt : slot_of(state.products / divisor);
  }
};

}  // namespace

AccumulatorPtr make_covariance(const AggregateCall& call) {
  return make_fixed_accumulator(Type::kDouble, Covariance{call.kind()});
}

}  // namespace hermod::query
