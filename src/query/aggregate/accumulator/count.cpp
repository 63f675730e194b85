#include "query/aggregate/accumulator/fixed_accumulator.h"
#include "query/aggregate/accumulator/kinds.h"

namespace hermod::query {
namespace {

struct Count {
  using State = std::int64_t;
  using Input = void;

  void add(State& count) const { ++count; }
  State summarise(std::size_t rows) const { return static_cast<State>(rows); }
  void merge(State& count, const State& other) const { count += other; }
  ResultSlot finish(const State& count) const { return count; }
};

}  // namespace

AccumulatorPtr make_count() {
  return make_fixed_accumulator(Type::kBigint, Count{});
}

}  // namespace hermod::query
