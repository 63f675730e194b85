#include "query/statement/computed_table.h"

#include "base/error.h"
#include "index/row_mask.h"

namespace hermod::query {

ComputedTableBuilder::ComputedTableBuilder(std::vector<ResultColumn> columns)
    : table_{.columns = std::move(columns)} {
  for (const ResultColumn& column : table_.columns) {
    builders_.emplace_back(column.type);
  }
}

void ComputedTableBuilder::add_row(std::initializer_list<Value> row) {
  HERMOD_CHECK(row.size() == builders_.size());
  auto builder = builders_.begin();
  for (const Value& value : row) {
    HERMOD_CHECK(value.is_null() || value.type() == builder->type());
    (builder++)->add(value);
  }
  if (builders_[0].size() == index::kBlockRows) {
    end_batch();
  }
}

ComputedTable ComputedTableBuilder::finish() && {
  if (builders_[0].size() > 0) {
    end_batch();
  }
  return std::move(table_);
}

void ComputedTableBuilder::end_batch() {
  Batch& batch = table_.batches.emplace_back(Batch{.row_count = builders_[0].size()});
  for (VectorBuilder& builder : builders_) {
    batch.columns.push_back(builder.finish());
  }
}

void send(const ComputedTable& table, ResultSink& sink) {
  sink.begin(table.columns);
  for (const Batch& batch : table.batches) {
    sink.add(batch);
  }
}

}  // namespace hermod::query
