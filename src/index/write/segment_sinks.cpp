#include "index/write/segment_sinks.h"

#include <algorithm>
#include <string>
#include <vector>

#include "index/write/sorted_copy.h"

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

proto::SegmentFooter footer_of(std::uint32_t row_count, std::span<const SortColumn> order,
                               std::span<const ColumnId> columns,
                               std::vector<proto::Column> written, const Schema& schema) {
  proto::SegmentFooter footer;
  footer.set_row_count(row_count);
  for (const SortColumn& step : order) {
    auto& stored = *footer.add_order();
    stored.set_column(step.column);
    stored.set_descending(step.descending);
  }
  for (std::size_t position = 0; position < columns.size(); ++position) {
    if (written[position].has_numbers()) {
      proto::Column& column = *footer.add_columns() = std::move(written[position]);
      column.set_id(columns[position]);
      column.set_type(static_cast<std::uint32_t>(schema.type_of(columns[position])));
    }
  }
  return footer;
}

void write_segment(const InputRows& rows, std::span<const ColumnId> columns,
                   const ColumnMakers& makers, const SegmentTarget& target) {
  const auto row_count = static_cast<std::uint32_t>(rows.places.size());
  SegmentSinks files{SectionWriter(target.segment_file), SectionWriter(target.text_file),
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

  for (std::size_t position = 0; position < columns.size(); ++position) {
    if (target.schema.type_of(columns[position]) == Type::kText) {
      *written[position].mutable_words() = std::move(words[position]);
    }
  }
  proto::SegmentFooter footer =
      footer_of(row_count, target.order, columns, std::move(written), target.schema);
  footer.set_version(kSegmentFormatVersion);
  for (const CoveringIndex& index : target.indexes) {
    *footer.add_copies() = write_sorted_copy(index, rows, target, files);
  }
  finish_segment(footer, files);
}

void finish_segment(const proto::SegmentFooter& footer, SegmentSinks& files) {
  Bytes tail(footer.SerializeAsString());
  put_fixed(tail, static_cast<std::uint32_t>(tail.size()));
  files.segment.append(view_of(tail));
  files.segment.finish();
  files.text.finish();
}

}  // namespace hermod::index
