#include "query/aggregate/group/key_space.h"

#include <algorithm>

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
  KeyRange range;
  const auto* values = key.values<std::int64_t>();
  const std::uint8_t* nulls = key.nulls();
  for (std::size_t row = 0; row < key.size(); ++row) {
    if (nulls == nullptr || nulls[row] == 0) {
      range.include(values[row]);
    }
  }
  return range;
}

bool holds(KeyRange outer, KeyRange inner) {
  return inner.empty() || outer.covers(inner);
}

}  // namespace

std::optional<KeySpace> KeySpace::of_domains(std::vector<KeyDomain> domains) {
  KeySpace space;
  for (const KeyDomain& domain : domains) {
    if (!domain.range.empty() && domain.range.span() >= kMaxSize) {
      return std::nullopt;
    }
    space.size_ *= domain.size();
    if (space.size_ > kMaxSize) {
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
    domains.push_back({.type = key.type(), .range = range_of(key), .dictionary = key.dictionary()});
  }
  return of_domains(std::move(domains));
}

bool KeySpace::covers(Columns keys) const {
  return std::ranges::equal(domains_, keys, [](const KeyDomain& domain, const Vector& key) {
    return key.dictionary() == domain.dictionary && holds(domain.range, range_of(key));
  });
}

bool KeySpace::covers(const KeySpace& other) const {
  return std::ranges::equal(domains_, other.domains_, [](const auto& outer, const auto& inner) {
    return outer.dictionary == inner.dictionary && holds(outer.range, inner.range);
  });
}

std::optional<KeySpace> KeySpace::united(const KeySpace& other) const {
  std::vector<KeyDomain> domains = domains_;
  for (std::size_t key = 0; key < domains.size(); ++key) {
    const KeyDomain& added = other.domains_[key];
    if (added.dictionary != domains[key].dictionary) {
      return std::nullopt;
    }
    if (!added.range.empty()) {
      domains[key].range.include(added.range.min);
      domains[key].range.include(added.range.max);
    }
  }
  return of_domains(std::move(domains));
}

KeySpace KeySpace::padded() const {
  constexpr std::uint64_t kSpanPerMargin = 32;
  std::vector<KeyDomain> domains = domains_;
  for (KeyDomain& domain : domains) {
    KeyRange& range = domain.range;
    if (domain.dictionary == nullptr && !range.empty()) {
      const auto margin = static_cast<OrderedKey>(range.span() / kSpanPerMargin);
      range.min = std::max(range.min, kMinKey + margin) - margin;
      range.max = std::min(range.max, kMaxKey - margin) + margin;
    }
  }
  return of_domains(std::move(domains)).value_or(*this);
}

}  // namespace hermod::query
