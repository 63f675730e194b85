#include "query/expression/value_set.h"

#include <algorithm>
#include <bit>

#include "base/hash.h"

namespace hermod::query {
namespace {

std::uint64_t hash_of(OrderedKey key) {
  return hash_integer(static_cast<std::uint64_t>(key));
}

std::uint64_t hash_of(std::string_view string) {
  return hash_bytes(string);
}

/// Where the value is in the table, or would go.
template <typename Stored, typename Sought>
std::size_t place_of(const std::vector<std::uint32_t>& table, const std::vector<Stored>& values,
                     const Sought& sought) {
  const std::size_t mask = table.size() - 1;
  std::size_t place = hash_of(sought) & mask;
  while (table[place] != 0 && values[table[place] - 1] != sought) {
    place = (place + 1) & mask;
  }
  return place;
}

template <typename T>
std::vector<std::uint32_t> sort_and_index(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  std::vector<std::uint32_t> table(std::bit_ceil(values.size() * 2 + 32));
  for (std::uint32_t index = 0; index < values.size(); ++index) {
    table[place_of(table, values, values[index])] = index + 1;
  }
  return table;
}

}  // namespace

ValueSet::ValueSet(std::vector<OrderedKey> keys)
    : keys_(std::move(keys)), table_(sort_and_index(keys_)) {}

ValueSet::ValueSet(std::vector<std::string> strings)
    : strings_(std::move(strings)), table_(sort_and_index(strings_)) {}

bool ValueSet::contains(OrderedKey key) const {
  return table_[place_of(table_, keys_, key)] != 0;
}

bool ValueSet::contains(std::string_view string) const {
  return table_[place_of(table_, strings_, string)] != 0;
}

}  // namespace hermod::query
