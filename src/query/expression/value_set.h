#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/ordered_key.h"

namespace hermod::query {

/// The right side of IN: keys of the operand's type, or strings. Never NULL. Any thread may call.
class ValueSet {
 public:
  explicit ValueSet(std::vector<OrderedKey> keys);
  explicit ValueSet(std::vector<std::string> strings);

  /// Rising and distinct. At most one of the two is not empty.
  const std::vector<OrderedKey>& keys() const { return keys_; }
  const std::vector<std::string>& strings() const { return strings_; }
  std::size_t size() const { return keys_.size() + strings_.size(); }

  bool contains(OrderedKey key) const;
  bool contains(std::string_view string) const;

  bool operator==(const ValueSet&) const = default;

 private:
  std::vector<OrderedKey> keys_;
  std::vector<std::string> strings_;
  /// An open-addressing table of positions in the list, counted from 1.
  std::vector<std::uint32_t> table_;
};

}  // namespace hermod::query
