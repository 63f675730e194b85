#include "programs/benchmarks.h"
#include "programs/log_table.h"
#include "programs/measure.h"

namespace hermod::bench {
namespace {

/// In microseconds.
double measure_cost_per_row(std::uint64_t millions) {
  LogTable table;
  const double cost = table.write(millions * 1'000'000) / static_cast<double>(millions);
  report(fmt::format("{} million log rows, a row", millions), cost, "us");
  table.await_merges();
  report("  peak memory with --memory 1GB", table.server.peak_megabytes(), "MB");
  report("  times that merges rewrote a byte", table.rewrites(), "");
  return cost;
}

}  // namespace

void run_scale() {
  const double small = measure_cost_per_row(5);
  const double large = measure_cost_per_row(50);
  report("cost of a row at 50 million, over that at 5 million", large / small, "x");
}

}  // namespace hermod::bench
