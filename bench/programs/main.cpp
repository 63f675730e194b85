#include <fmt/core.h>

#include <array>
#include <chrono>
#include <exception>
#include <string>
#include <string_view>

#include "programs/benchmarks.h"

namespace {

struct Benchmark {
  std::string_view name;
  void (*run)();
  /// It takes minutes, so it runs only by name.
  bool is_long = false;
};

std::chrono::seconds overload_length = std::chrono::minutes(10);

constexpr std::array kBenchmarks = {
    Benchmark{"kafka", hermod::bench::run_kafka},
    Benchmark{"updates", hermod::bench::run_updates},
    Benchmark{"replaced", hermod::bench::run_replaced},
    Benchmark{"restart", hermod::bench::run_restart},
    Benchmark{"tables", hermod::bench::run_tables},
    Benchmark{"idle", hermod::bench::run_idle},
    Benchmark{"bulk", hermod::bench::run_bulk},
    Benchmark{"overload", [] { hermod::bench::run_overload(overload_length); }},
    Benchmark{"scale", hermod::bench::run_scale},
    Benchmark{"busy", hermod::bench::run_busy},
    Benchmark{"cold", hermod::bench::run_cold},
    Benchmark{"kernels", hermod::bench::run_kernels},
    Benchmark{"sort", hermod::bench::run_sort},
    Benchmark{"tiers", hermod::bench::run_tiers},
    Benchmark{"billions", hermod::bench::run_billions, true},
};

}  // namespace

/// Runs the benchmark that is named, or all. `overload --seconds N` is a shorter or longer one.
int main(int argc, char** argv) {
  const std::string_view wanted = argc > 1 ? argv[1] : "";
  bool found = false;
  try {
    if (argc == 4 && wanted == "overload" && std::string_view(argv[2]) == "--seconds") {
      overload_length = std::chrono::seconds(std::stoi(argv[3]));
    } else if (argc > 2) {
      throw std::invalid_argument("the only flag is that of overload --seconds N");
    }
    for (const Benchmark& benchmark : kBenchmarks) {
      if ((wanted.empty() && !benchmark.is_long) || wanted == benchmark.name) {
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
