#include "query/aggregate/group/key_space.h"

#include <algorithm>
#include <numeric>

#include "sort/key_kernels.h"

namespace hermod::query {
namespace {

bool has_domain(const Vector& key) {
  return is_string(key.type()) ? key.dictionary() != nullptr : key.type() != Type::kDouble;
}

KeyRange range_of(const Vector& key) {
  if (key.dictionary() != nullptr) {
    return {0, key.dictionary()->size() - 1};
  }
  if (key.type() == Type::kBoolean) {
    return {0, 1};
  }
  if (key.bounds()) {
    return *key.bounds();
  }
  const auto* values = key.values<std::int64_t>();
  const std::uint8_t* nulls = key.nulls();
  if (nulls == nullptr) {
    return sort::range_with({}, {values, key.size()});
  }
  KeyRange range;
  for (std::size_t row = 0; row < key.size(); ++row) {
    if (nulls[row] == 0) {
      range.include(values[row]);
    }
  }
  return range;
}

/// The largest step that reaches all the integers; or any, once it is too small for a space.
std::uint64_t step_of(const Vector& key, KeyRange range) {
  constexpr std::uint64_t kSpanNotWorthSteps = 4096;
  if (key.dictionary() != nullptr || range.empty() || range.span() < kSpanNotWorthSteps) {
    return 1;
  }
  const auto* values = key.values<std::int64_t>();
  const std::uint64_t least_step = std::max<std::uint64_t>(range.span() / KeySpace::kMaxSize, 1);
  std::uint64_t step = range.span();
  for (std::size_t row = 0; row < key.size() && step > least_step; ++row) {
    if (!key.is_null(row) && (row == 0 || values[row] != values[row - 1] || key.is_null(row - 1))) {
      step = std::gcd(step, KeyRange{range.min, values[row]}.span() % step);
    }
  }
  return step > least_step ? step : 1;
}

bool has_all(const KeyDomain& domain, const Vector& key) {
  if (key.dictionary() != domain.dictionary) {
    return false;
  }
  if (domain.step == 1) {
    const KeyRange range = range_of(key);
    return range.empty() || domain.range.covers(range);
  }
  const StepCounter steps_to(domain);
  const auto* values = key.values<std::int64_t>();
  const std::uint8_t* nulls = key.nulls();
  std::uint64_t most = 0;
  for (std::size_t row = 0; row < key.size(); ++row) {
    most = std::max(most, nulls != nullptr && nulls[row] != 0 ? 0 : steps_to(values[row]));
  }
  return most <= domain.range.span() / domain.step;
}

/// The least domain that has the values of both, which have one dictionary or none.
KeyDomain union_of(KeyDomain domain, const KeyDomain& other) {
  if (domain.range.empty() || other.range.empty()) {
    return other.range.empty() ? domain : other;
  }
  // Any step suits a single value.
  const auto needed_step = [](const KeyDomain& of) { return of.range.span() == 0 ? 0 : of.step; };
  const auto [low, high] = std::minmax(domain.range.min, other.range.min);
  const std::uint64_t step =
      std::gcd(std::gcd(needed_step(domain), needed_step(other)), KeyRange{low, high}.span());
  domain.step = std::max<std::uint64_t>(step, 1);
  domain.range.include(other.range.min);
  domain.range.include(other.range.max);
  return domain;
}

}  // namespace

StepCounter::StepCounter(const KeyDomain& domain)
    : least_(static_cast<std::uint64_t>(domain.range.min)),
      shift_(std::countr_zero(domain.step)),
      inverse_(domain.step >> shift_) {
  // Newton's method, which doubles the three right bits in each round.
  const std::uint64_t odd = inverse_;
  for (int round = 0; round < 5; ++round) {
    inverse_ *= 2 - odd * inverse_;
  }
}

std::optional<KeySpace> KeySpace::of_domains(std::vector<KeyDomain> domains) {
  const bool crosses_labels =
      domains.size() > 1 && std::ranges::any_of(domains, [](const KeyDomain& domain) {
        return domain.dictionary != nullptr;
      });
  KeySpace space;
  for (const KeyDomain& domain : domains) {
    if (!domain.range.empty() && domain.range.span() / domain.step >= kMaxSize) {
      return std::nullopt;
    }
    space.size_ *= domain.size();
    if (space.size_ > (crosses_labels ? kMaxCrossedSize : kMaxSize)) {
      return std::nullopt;
    }
  }
  space.domains_ = std::move(domains);
  return space;
}

std::optional<KeySpace> KeySpace::of(Columns keys) {
  if (!std::ranges::all_of(keys, has_domain)) {
    return std::nullopt;
  }
  std::vector<KeyDomain> domains;
  domains.reserve(keys.size());
  for (const Vector& key : keys) {
    const KeyRange range = range_of(key);
    domains.push_back({key.type(), range, step_of(key, range), key.dictionary()});
  }
  return of_domains(std::move(domains));
}

bool KeySpace::covers(Columns keys) const {
  return std::ranges::equal(domains_, keys, has_all);
}

bool KeySpace::covers(const KeySpace& other) const {
  return std::ranges::equal(domains_, other.domains_, [](const auto& outer, const auto& inner) {
    const bool is_inside = inner.range.empty() || outer.range.covers(inner.range);
    return outer.dictionary == inner.dictionary && is_inside &&
           union_of(outer, inner).step == outer.step;
  });
}

std::optional<KeySpace> KeySpace::united(const KeySpace& other) const {
  std::vector<KeyDomain> domains = domains_;
  for (std::size_t key = 0; key < domains.size(); ++key) {
    const KeyDomain& added = other.domains_[key];
    if (added.dictionary != domains[key].dictionary) {
      return std::nullopt;
    }
    domains[key] = union_of(domains[key], added);
  }
  return of_domains(std::move(domains));
}

KeySpace KeySpace::padded() const {
  constexpr std::uint64_t kSpanPerMargin = 32;
  std::vector<KeyDomain> domains = domains_;
  for (KeyDomain& domain : domains) {
    KeyRange& range = domain.range;
    if (domain.dictionary == nullptr && !range.empty()) {
      const std::uint64_t margin = range.span() / kSpanPerMargin;
      const auto whole_steps = [&](KeyRange room) {
        return static_cast<OrderedKey>(std::min(margin, room.span()) / domain.step * domain.step);
      };
      range.min -= whole_steps({kMinKey, range.min});
      range.max += whole_steps({range.max, kMaxKey});
    }
  }
  return of_domains(std::move(domains)).value_or(*this);
}

}  // namespace hermod::query
