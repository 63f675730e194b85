#include "index/write/segment_files.h"

#include <algorithm>
#include <string>
#include <vector>

namespace hermod::index {
namespace {

struct Task {
  enum class Part { kWords, kStrings, kNumbers };

  Part part;
  std::size_t position;
};

/// The longest first, so that the workers finish together.
std::vector<Task> plan_tasks(std::span<const ColumnId> columns, const Schema& schema) {
  std::vector<Task> tasks;
  for (std::size_t position = 0; position < columns.size(); ++position) {
    const Type type = schema.type_of(columns[position]);
    if (type == Type::kText) {
      tasks.push_back({Task::Part::kWords, position});
    }
    tasks.push_back({is_string(type) ? Task::Part::kStrings : Task::Part::kNumbers, position});
  }
  std::stable_sort(tasks.begin(), tasks.end(),
                   [](const Task& left, const Task& right) { return left.part < right.part; });
  return tasks;
}

}  // namespace

void write_segment(std::uint32_t row_count, std::span<const ColumnId> columns,
                   const ColumnMakers& makers, const SegmentTarget& target) {
  SegmentFiles files{SectionWriter(target.segment_file), SectionWriter(target.text_file),
                     target.text_file_id};
  std::vector<proto::Column> written(columns.size());
  std::vector<proto::Terms> words(columns.size());
  const std::vector<Task> tasks = plan_tasks(columns, target.schema);
  // Waking another thread takes longer than writing a few rows.
  const Workers workers = row_count < kBlockRows ? Workers() : target.workers;
  workers.for_each(tasks.size(), [&](std::size_t number, std::size_t /*worker*/) {
    target.checkpoint();
    const auto [part, position] = tasks[number];
    if (part == Task::Part::kWords) {
      words[position] = makers.write_words(columns[position], files);
    } else {
      written[position] = makers.write_values(columns[position], files);
    }
  });

  proto::SegmentFooter footer;
  footer.set_version(kSegmentFormatVersion);
  footer.set_row_count(row_count);
  for (const SortColumn& step : target.order) {
    auto& stored = *footer.add_order();
    stored.set_column(step.column);
    stored.set_descending(step.descending);
  }
  for (std::size_t position = 0; position < columns.size(); ++position) {
    if (!written[position].has_numbers()) {
      continue;
    }
    const Type type = target.schema.type_of(columns[position]);
    proto::Column& column = *footer.add_columns() = std::move(written[position]);
    column.set_id(columns[position]);
    column.set_type(static_cast<std::uint32_t>(type));
    if (type == Type::kText) {
      *column.mutable_words() = std::move(words[position]);
    }
  }
  Bytes tail(footer.SerializeAsString());
  put_fixed(tail, static_cast<std::uint32_t>(tail.size()));
  files.segment.append(view_of(tail));
  files.segment.finish();
  files.text.finish();
}

}  // namespace hermod::index
