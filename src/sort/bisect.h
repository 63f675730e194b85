#pragma once

#include <numeric>

namespace hermod::sort {

/// The first integer from `first` up to `end` that fails the test, or `end`. Every later one must
/// fail it too.
template <typename Integer, typename Test>
Integer first_failing(Integer first, Integer end, const Test& passes) {
  while (first < end) {
    const Integer middle = std::midpoint(first, end);
    if (passes(middle)) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

}  // namespace hermod::sort
