#include "programs/embedded.h"

#include <fmt/format.h>

#include <limits>
#include <thread>

#include "app/allocator.h"
#include "programs/measure.h"
#include "query/plan/planner.h"
#include "sql/parser.h"

namespace hermod::bench {
namespace {

constexpr std::size_t kMemoryBytes = std::size_t{8} << 30;
constexpr std::uint64_t kWriteRows = 100'000;

class ConsumingSink final : public query::ResultSink {
 public:
  explicit ConsumingSink(Embedded::Consumer consume) : consume_(std::move(consume)) {}
  void begin(std::span<const query::ResultColumn> /*columns*/) override {}
  void add(const Batch& rows) override { consume_(rows); }

 private:
  Embedded::Consumer consume_;
};

class Tables final : public query::NameResolver {
 public:
  explicit Tables(table::Database& database) : database_(database) {}
  query::Relation resolve(const sql::Name& name) override {
    return query::StoredTable{database_.table(name.text)->snapshot()};
  }

 private:
  table::Database& database_;
};

}  // namespace

Embedded::Embedded()
    : memory_(kMemoryBytes),
      threads_(std::thread::hardware_concurrency()),
      database_({.directory = folder_.path(), .memory = memory_, .threads = threads_}),
      sources_(database_),
      engine_(database_, sources_, threads_, memory_.queries,
              {.slow_statement = std::chrono::hours(1)}) {
  app::tune_allocator();
}

query::QuerySettings Embedded::settings() {
  return {.workers = Workers(threads_),
          .memory_limit = memory_.queries.limit(),
          .spill_directory = database_.scratch().path()};
}

void Embedded::execute(std::string_view statement) {
  ConsumingSink nowhere([](const Batch& /*rows*/) {});
  engine_.execute(statement, {}, nowhere);
}

void Embedded::load(std::string_view table, std::uint64_t rows, const RowMaker& make) {
  const table::TablePtr target = database_.table(table);
  const SchemaPtr schema = target->schema();
  for (std::uint64_t first = 0; first < rows; first += kWriteRows) {
    Doclist batch{.row_count = static_cast<std::uint32_t>(std::min(kWriteRows, rows - first))};
    for (ColumnId id = 0; id < schema->columns().size(); ++id) {
      batch.columns.push_back({id, schema->type_of(id)});
    }
    for (std::uint32_t row = 0; row < batch.row_count; ++row) {
      make(first + row, row, batch.columns);
    }
    target->write({.decoded_against = schema, .rows = std::move(batch)});
  }
  target->optimize();
}

std::string Embedded::query(std::string_view text, const query::QuerySettings& settings,
                            const Consumer& consume) {
  query::QueryContext context(settings);
  Tables tables(database_);
  const sql::Query parsed = sql::parse_query(text);
  query::Plan plan(parsed, {tables, context});
  ConsumingSink sink(consume);
  plan.run(sink);
  return fmt::to_string(fmt::join(plan.explain(), "\n"));
}

double best_seconds(int runs, const std::function<void()>& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    best = std::min(best, seconds_of(work));
  }
  return best;
}

}  // namespace hermod::bench
