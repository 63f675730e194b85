#include "query/statement/derived_table.h"

#include "base/conversion.h"
#include "base/error.h"
#include "query/statement/table_definition.h"
#include "sql/names.h"
#include "sql/parser.h"

namespace hermod::query {
namespace {

/// Hands a result to the table that it defines, by column name. The table keeps the columns that
/// it was made with: others, which a `*` has come to stand for, are left out.
class TableFiller final : public ResultSink {
 public:
  TableFiller(const table::TableDefinition& definition, const table::RowSink& sink)
      : definition_(definition), sink_(sink) {}

  void begin(std::span<const ResultColumn> columns) override {
    const Schema& schema = *definition_.schema;
    for (std::size_t place = 0; place < columns.size(); ++place) {
      const ResultColumn& column = columns[place];
      const std::optional<ColumnId> id = schema.find(column.name);
      if (!id || std::count(ids_.begin(), ids_.end(), *id) > 0) {
        continue;
      }
      const Type stored = schema.type_of(*id);
      if (column.type != stored && !(is_string(column.type) && is_string(stored))) {
        fail(ErrorCode::kTypeMismatch,
             "the query of {} now gives {} as {}, and the table has it as {}. Drop the table and "
             "create it again",
             definition_.name, column.name, name_of(column.type), name_of(stored));
      }
      ids_.push_back(*id);
      places_.push_back(place);
    }
  }

  void add(const Batch& rows) override {
    Batch kept{.row_count = rows.row_count};
    for (const std::size_t place : places_) {
      kept.columns.push_back(rows.columns[place]);
    }
    sink_(ids_, kept);
  }

 private:
  const table::TableDefinition& definition_;
  const table::RowSink& sink_;
  std::vector<ColumnId> ids_;
  std::vector<std::size_t> places_;
};

Plan plan_of(const table::TableDefinition& definition, const sql::Query& query,
             const PlanInputs& inputs) {
  try {
    return {query, inputs};
  } catch (const Error& error) {
    // Its position is in the stored text, which the statement does not show.
    fail(error.code(), "the query of {} failed: {}", definition.name, error.what());
  }
}

void run_stored_query(const table::TableDefinition& definition, const PlanInputs& inputs,
                      const table::RowSink& sink) {
  const sql::Query query = sql::parse_query(definition.query);
  TableFiller filler(definition, sink);
  plan_of(definition, query, inputs).run(filler);
}

/// The statement with the columns of its query written out.
sql::CreateTable with_columns(sql::CreateTable create, std::span<const ResultColumn> columns) {
  if (!create.columns.empty() || !create.primary_key.empty()) {
    fail_at(create.name.position, ErrorCode::kBadRequest,
            "a table made by a query has the query's columns; name them there with AS, and type "
            "them with CAST");
  }
  std::vector<std::string> names;
  for (const ResultColumn& column : columns) {
    const sql::Name name{.text = column.name, .position = create.name.position};
    if (sql::find_name(name, names)) {
      fail_at(name.position, ErrorCode::kBadRequest,
              "the query has two columns named {}; rename one with AS", quoted_excerpt(name.text));
    }
    names.push_back(name.text);
    create.columns.push_back({name, column.type});
  }
  return create;
}

}  // namespace

void create_derived_table(const sql::CreateTable& create, Execution& execution) {
  Plan plan(*create.query, execution.plan_inputs());
  const table::TablePtr table =
      execution.database().create_table(definition_of(with_columns(create, plan.columns())));
  const auto run_plan = [&](const table::TableDefinition& definition, const table::RowSink& sink,
                            const table::CheckRunning& /*check*/) {
    TableFiller filler(definition, sink);
    plan.run(filler);
  };
  try {
    table->refresh(run_plan, execution.cancellation_check());
  } catch (const Error&) {
    if (execution.database().find_table(table->name()) == table) {
      execution.database().drop_table(table->name());
    }
    throw;
  }
}

void refresh(table::Table& table, Execution& execution) {
  const auto run_query = [&](const table::TableDefinition& definition, const table::RowSink& sink,
                             const table::CheckRunning& /*check*/) {
    run_stored_query(definition, execution.plan_inputs(), sink);
  };
  table.refresh(run_query, execution.cancellation_check());
}

ScheduledRefreshes::ScheduledRefreshes(const Services& services, QuerySettings settings)
    : services_(services), settings_(std::move(settings)) {
  services.database.set_query_runner(std::bind_front(&ScheduledRefreshes::run, this));
}

ScheduledRefreshes::~ScheduledRefreshes() {
  is_ending_ = true;
  services_.database.set_query_runner(nullptr);
}

void ScheduledRefreshes::run(const table::TableDefinition& definition, const table::RowSink& sink,
                             const table::CheckRunning& check) const {
  QuerySettings settings = settings_;
  settings.workers = settings.workers.at_most(settings.workers.count() / 2);
  settings.timeout = std::chrono::nanoseconds::max();
  settings.is_abandoned = [&] {
    check();
    return is_ending_.load();
  };
  QueryContext context(settings);
  Catalog catalog(services_, &context);
  const Timestamp now = current_time();
  const RunningStatements::Listing listing(services_.running, definition.query, now, context);
  run_stored_query(definition, {catalog, context, now}, sink);
}

}  // namespace hermod::query
