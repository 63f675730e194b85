#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/vector.h"

namespace hermod::query {

// What every Kernel is made of.

using Arguments = std::span<const Vector>;

/// Reads an argument by row, whether it is constant or not.
template <typename T>
class ArgumentReader {
 public:
  explicit ArgumentReader(const Vector& argument)
      : values_(argument.values<T>()), mask_(argument.size() == 1 ? 0 : ~std::size_t{0}) {}

  T operator[](std::size_t row) const { return values_[row & mask_]; }

 private:
  const T* values_;
  std::size_t mask_;
};

/// Where an argument holds the value of a row.
inline std::size_t row_in(const Vector& argument, std::size_t row) {
  return argument.size() == 1 ? 0 : row;
}

std::size_t row_count_of(Arguments arguments);

/// A vector with uninitialised values, in which a row is NULL if any argument is.
Vector result_for(Type type, Arguments arguments);

/// Puts the harmless value under each NULL, as a Vector requires.
void clear_under_nulls(Vector& result);

/// Throws kLimitExceeded if no row could hold a string of that size.
void check_string_size(std::size_t bytes);
/// The same for all the strings that one step of an expression holds at once.
void check_batch_size(std::size_t bytes);
/// Copies a new string into the result, within both limits.
void set_string(Vector& result, std::size_t row, std::string_view text);

/// Computes every row, NULL or not, in loops that the compiler can vectorise. Returns the
/// operation, which may have gathered something on the way.
template <typename Left, typename Right, typename Result, typename Operation>
Operation apply_pairwise(const Vector& left, const Vector& right, Result* __restrict out,
                         Operation operation) {
  const Left* __restrict lefts = left.values<Left>();
  const Right* __restrict rights = right.values<Right>();
  if (const std::size_t rows = left.size(); rows == right.size()) {
    for (std::size_t row = 0; row < rows; ++row) {
      out[row] = operation(lefts[row], rights[row]);
    }
  } else if (right.size() == 1) {
    const Right constant = rights[0];
    for (std::size_t row = 0; row < rows; ++row) {
      out[row] = operation(lefts[row], constant);
    }
  } else {
    const Left constant = lefts[0];
    for (std::size_t row = 0, end = right.size(); row < end; ++row) {
      out[row] = operation(constant, rights[row]);
    }
  }
  return operation;
}

}  // namespace hermod::query
