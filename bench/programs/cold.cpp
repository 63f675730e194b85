#include "programs/benchmarks.h"
#include "programs/log_table.h"
#include "programs/measure.h"

namespace hermod::bench {

void run_cold() {
  constexpr std::uint64_t kRows = 5'000'000;
  LogTable table;
  table.write(kRows);
  Connection(table.server).sql("OPTIMIZE TABLE logs");
  Dice dice(1);
  for (const LogTable::Query& query : table.draw_queries(dice, kRows)) {
    table.server.stop();
    table.server.evict_files();
    table.server.start();
    Connection connection(table.server);
    const auto milliseconds = [&] {
      return 1000 * seconds_of([&] { connection.sql(query.text); });
    };
    report(query.name + ", first after a restart, with nothing cached", milliseconds(), "ms");
    report("  again", milliseconds(), "ms");
  }
}

}  // namespace hermod::bench
