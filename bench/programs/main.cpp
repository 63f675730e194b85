#include <fmt/core.h>

#include <array>
#include <exception>
#include <string_view>

#include "programs/benchmarks.h"

namespace {

struct Benchmark {
  std::string_view name;
  void (*run)();
};

constexpr std::array kBenchmarks = {
    Benchmark{"kafka", hermod::bench::run_kafka},
    Benchmark{"updates", hermod::bench::run_updates},
    Benchmark{"restart", hermod::bench::run_restart},
    Benchmark{"tables", hermod::bench::run_tables},
};

}  // namespace

/// Runs the benchmark that is named, or all.
int main(int argc, char** argv) {
  const std::string_view wanted = argc > 1 ? argv[1] : "";
  bool found = false;
  try {
    for (const Benchmark& benchmark : kBenchmarks) {
      if (wanted.empty() || wanted == benchmark.name) {
        found = true;
        fmt::print("\n{}\n", benchmark.name);
        benchmark.run();
      }
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "hermod-bench: {}\n", error.what());
    return 1;
  }
  if (!found) {
    fmt::print(stderr, "hermod-bench: there is no benchmark \"{}\"\n", wanted);
  }
  return found ? 0 : 2;
}
