#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace hermod::bench {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

template <typename Work>
double seconds_of(Work&& work) {
  const Stopwatch watch;
  work();
  return watch.seconds();
}

inline double percentile(std::vector<double> values, std::size_t percent) {
  std::sort(values.begin(), values.end());
  return values.at(std::min(values.size() - 1, values.size() * percent / 100));
}

inline void report(std::string_view what, double value, std::string_view unit) {
  fmt::print("  {:<64} {:>12.{}f} {}\n", what, value, value < 100 ? 2 : 0, unit);
  std::fflush(stdout);
}

/// A figure for a wrong answer would mean nothing.
template <typename T>
void expect_equal(std::string_view what, const T& got, const T& wanted) {
  if (got != wanted) {
    throw std::runtime_error(fmt::format("{} is {}, not {}", what, got, wanted));
  }
}

}  // namespace hermod::bench
