#pragma once

#include <memory>
#include <utility>

#include "index/predicate.h"

namespace hermod::index {

/// The predicate whose matchers are `MatcherType(shared)`. What the matchers have in common, such
/// as looked-up terms, is a MatcherType::Shared, which they borrow and do not change.
template <typename MatcherType>
class PredicateOf final : public Predicate {
 public:
  explicit PredicateOf(typename MatcherType::Shared shared) : shared_(std::move(shared)) {}

  std::unique_ptr<Matcher> open() const override { return std::make_unique<MatcherType>(shared_); }

 private:
  typename MatcherType::Shared shared_;
};

struct Estimate {
  double selectivity = 0.5;
  double cost = 1;
};

template <typename MatcherType>
std::shared_ptr<Predicate> make_predicate(BlockSet candidates, Estimate estimate,
                                          typename MatcherType::Shared shared) {
  auto predicate = std::make_shared<PredicateOf<MatcherType>>(std::move(shared));
  predicate->candidates = std::move(candidates);
  predicate->selectivity = estimate.selectivity;
  predicate->cost = estimate.cost;
  return predicate;
}

}  // namespace hermod::index
