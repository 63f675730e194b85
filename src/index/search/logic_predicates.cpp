#include <algorithm>

#include "index/search/predicate_of.h"

namespace hermod::index {
namespace {

enum class Outcome { kAll, kNone };

class ConstantMatcher final : public Matcher {
 public:
  using Shared = Outcome;

  explicit ConstantMatcher(Outcome outcome) : outcome_(outcome) {}

  void keep_matches(BlockNumber /*block*/, RowMask& rows) override {
    if (outcome_ == Outcome::kNone) {
      rows = {};
    }
  }

 private:
  Outcome outcome_;
};

/// A part of a combination. It is asked only about its candidates, and opened on first use.
class Part {
 public:
  explicit Part(const PredicatePtr& predicate) : predicate_(predicate.get()) {}

  void keep_matches(BlockNumber block, RowMask& rows) {
    if (!predicate_->candidates.contains(block)) {
      rows = {};
      return;
    }
    if (matcher_ == nullptr) {
      matcher_ = predicate_->open();
    }
    matcher_->keep_matches(block, rows);
  }

 private:
  const Predicate* predicate_;
  std::unique_ptr<Matcher> matcher_;
};

class AllMatcher final : public Matcher {
 public:
  using Shared = std::vector<PredicatePtr>;

  explicit AllMatcher(const Shared& parts) : parts_(parts.begin(), parts.end()) {}

  void keep_matches(BlockNumber block, RowMask& rows) override {
    for (auto part = parts_.begin(); part != parts_.end() && !rows.empty(); ++part) {
      part->keep_matches(block, rows);
    }
  }

 private:
  std::vector<Part> parts_;
};

class AnyMatcher final : public Matcher {
 public:
  using Shared = std::vector<PredicatePtr>;

  explicit AnyMatcher(const Shared& parts) : parts_(parts.begin(), parts.end()) {}

  void keep_matches(BlockNumber block, RowMask& rows) override {
    RowMask unmatched = rows;
    for (auto part = parts_.begin(); part != parts_.end() && !unmatched.empty(); ++part) {
      RowMask matched = unmatched;
      part->keep_matches(block, matched);
      unmatched -= matched;
    }
    rows -= unmatched;
  }

 private:
  std::vector<Part> parts_;
};

class NotMatcher final : public Matcher {
 public:
  using Shared = PredicatePtr;

  explicit NotMatcher(const Shared& inner) : inner_(inner) {}

  void keep_matches(BlockNumber block, RowMask& rows) override {
    RowMask matched = rows;
    inner_.keep_matches(block, matched);
    rows -= matched;
  }

 private:
  Part inner_;
};

bool matches_every_row(const PredicatePtr& predicate) {
  return predicate->matches_every_row;
}

}  // namespace

PredicatePtr every_row(const Segment& segment) {
  auto predicate = make_predicate<ConstantMatcher>(BlockSet::all(segment.block_count()),
                                                   {.selectivity = 1, .cost = 0}, Outcome::kAll);
  predicate->matches_every_row = true;
  return predicate;
}

PredicatePtr no_row(const Segment& segment) {
  return make_predicate<ConstantMatcher>(BlockSet::none(segment.block_count()),
                                         {.selectivity = 0, .cost = 0}, Outcome::kNone);
}

PredicatePtr all_of(const Segment& segment, std::vector<PredicatePtr> parts) {
  std::erase_if(parts, matches_every_row);
  if (parts.size() <= 1) {
    return parts.empty() ? every_row(segment) : parts.front();
  }
  std::sort(parts.begin(), parts.end(), [](const PredicatePtr& left, const PredicatePtr& right) {
    const auto price = [](const Predicate& part) { return part.cost / (1.001 - part.selectivity); };
    return price(*left) < price(*right);
  });
  BlockSet candidates = BlockSet::all(segment.block_count());
  Estimate estimate{.selectivity = 1, .cost = 0};
  for (const PredicatePtr& part : parts) {
    candidates &= part->candidates;
    estimate.selectivity *= part->selectivity;
    estimate.cost += part->cost;
  }
  return make_predicate<AllMatcher>(std::move(candidates), estimate, std::move(parts));
}

PredicatePtr any_of(const Segment& segment, std::vector<PredicatePtr> parts) {
  if (std::any_of(parts.begin(), parts.end(), matches_every_row)) {
    return every_row(segment);
  }
  std::erase_if(parts, [](const PredicatePtr& part) { return part->candidates.empty(); });
  if (parts.size() <= 1) {
    return parts.empty() ? no_row(segment) : parts.front();
  }
  std::sort(parts.begin(), parts.end(), [](const PredicatePtr& left, const PredicatePtr& right) {
    return left->cost < right->cost;
  });
  BlockSet candidates = BlockSet::none(segment.block_count());
  Estimate estimate{.selectivity = 0, .cost = 0};
  for (const PredicatePtr& part : parts) {
    candidates |= part->candidates;
    estimate.selectivity += (1 - estimate.selectivity) * part->selectivity;
    estimate.cost += part->cost;
  }
  return make_predicate<AnyMatcher>(std::move(candidates), estimate, std::move(parts));
}

PredicatePtr negate(const Segment& segment, PredicatePtr predicate) {
  if (predicate->matches_every_row) {
    return no_row(segment);
  }
  if (predicate->candidates.empty()) {
    return every_row(segment);
  }
  const Estimate estimate{.selectivity = 1 - predicate->selectivity, .cost = predicate->cost};
  return make_predicate<NotMatcher>(BlockSet::all(segment.block_count()), estimate,
                                    std::move(predicate));
}

}  // namespace hermod::index
