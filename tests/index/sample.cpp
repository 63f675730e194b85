#include "index/sample.h"

#include <gtest/gtest.h>

#include <cmath>

#include "index/column_reader.h"

namespace hermod::index::test {
namespace {

Doclist doclist_of(std::span<const Row> rows, const Schema& schema) {
  Doclist doclist{.row_count = static_cast<std::uint32_t>(rows.size())};
  for (ColumnId id = 0; id < schema.columns().size(); ++id) {
    DocColumn& column = doclist.columns.emplace_back(DocColumn{id, schema.type_of(id)});
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      const Value& value = rows[row][id];
      if (!value.is_null() && is_string(value.type())) {
        column.add_string(row, value.as_string());
      } else if (!value.is_null()) {
        column.add_slot(row, value.slot());
      }
    }
  }
  return doclist;
}

void expect_same_column(const Sample& sample, ColumnId id, ColumnReader reader, Dice& dice) {
  Selection selection;
  for (BlockNumber block = 0; block < sample.segment->block_count(); ++block) {
    const std::uint64_t one_in = std::array{1, 1, 2, 50}[dice() % 4];
    RowMask mask;
    std::uint32_t value_count = 0;
    for (std::uint32_t row = 0; row < sample.segment->rows_in(block); ++row) {
      value_count += sample.rows[block * kBlockRows + row][id].is_null() ? 0 : 1;
      if (dice() % one_in == 0) {
        mask.set(row);
      }
    }
    ASSERT_EQ(reader.bounds(block).value_count, value_count);
    selection.assign(mask);
    const Vector read = reader.read(block, selection);
    ASSERT_EQ(read.size(), mask.count());
    for (std::size_t index = 0; index < read.size(); ++index) {
      const RowNumber row = block * kBlockRows + selection[index];
      const Value& wanted = sample.rows[row][id];
      ASSERT_TRUE(read.value_at(index) == wanted) << "column " << id << ", row " << row;
      if (!wanted.is_null() && !is_string(wanted.type())) {
        ASSERT_TRUE(reader.bounds(block).keys.contains(key_of_slot(wanted.type(), wanted.slot())));
      }
    }
  }
  std::vector<RowNumber> rows(30);
  std::generate(rows.begin(), rows.end(), [&] { return dice() % sample.rows.size(); });
  const Vector fetched = reader.fetch(rows);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    ASSERT_TRUE(fetched.value_at(index) == sample.rows[rows[index]][id]) << "column " << id;
  }
}

}  // namespace

Workshop::Workshop(const std::vector<Type>& types) {
  for (const Type type : types) {
    schema.add({.name = std::to_string(schema.columns().size()), .type = type});
  }
}

SegmentPtr Workshop::write(const std::function<void(const SegmentTarget&)>& writer) {
  storage::MemorySink segment_file;
  storage::MemorySink text_file;
  const TextFileId id = text_files_.size() + 1;
  writer({schema, order, segment_file, text_file, id, Workers(pool_)});
  text_files_[id] = std::make_shared<storage::PagedFile>("text", std::move(text_file.bytes));
  return std::make_shared<Segment>(
      std::make_shared<storage::PagedFile>("segment", std::move(segment_file.bytes)),
      [&](TextFileId wanted) { return text_files_.at(wanted); });
}

Sample Workshop::build(const Rows& rows) {
  const Doclist first = doclist_of(std::span(rows).first(rows.size() / 3), schema);
  const Doclist second = doclist_of(std::span(rows).subspan(rows.size() / 3), schema);
  Sample sample{.rows = Rows(rows.size())};
  sample.segment = write([&](const SegmentTarget& target) {
    const RowMap places = build_segment(std::array{&first, &second}, target);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      sample.rows[places[row]] = rows[row];
    }
  });
  return sample;
}

Sample Workshop::merge(const std::vector<Sample>& samples, const std::vector<RowSet>& deleted) {
  std::vector<MergeInput> inputs;
  Sample merged;
  for (std::size_t input = 0; input < samples.size(); ++input) {
    inputs.push_back({*samples[input].segment, deleted[input]});
    merged.rows.resize(merged.rows.size() + samples[input].rows.size() - deleted[input].size());
  }
  merged.segment = write([&](const SegmentTarget& target) {
    const std::vector<RowMap> maps = merge_segments(inputs, target);
    for (std::size_t input = 0; input < samples.size(); ++input) {
      for (RowNumber row = 0; row < maps[input].size(); ++row) {
        ASSERT_EQ(maps[input][row] == kDroppedRow, deleted[input].contains(row));
        if (maps[input][row] != kDroppedRow) {
          merged.rows[maps[input][row]] = samples[input].rows[row];
        }
      }
    }
  });
  return merged;
}

void expect_same_rows(const Sample& sample, const Schema& schema, Dice& dice) {
  ASSERT_EQ(sample.segment->row_count(), sample.rows.size());
  for (ColumnId id = 0; id < schema.columns().size(); ++id) {
    const Type type = schema.type_of(id);
    expect_same_column(sample, id, {*sample.segment, id, type}, dice);
    if (const auto dictionary = open_dictionary(sample.segment, id)) {
      expect_same_column(sample, id, {*sample.segment, id, type, dictionary}, dice);
    }
  }
}

std::function<Value(std::size_t)> draw_numbers(Type type, Dice& dice) {
  const std::uint64_t nulls_per_thousand = std::array{0, 0, 100, 998}[dice() % 4];
  const std::uint64_t mask = ~std::uint64_t{0} >> (dice() % 64);
  const std::uint64_t base = dice() % 2 == 0 ? dice() >> (dice() % 64) : -(dice() % 1000);
  const std::uint64_t unit = std::array{1, 1, 1000}[dice() % 3];
  const std::uint64_t slope = std::array{0, 0, 1, -70'000}[dice() % 4];
  const double divisor = std::array{1.0, 100.0, 8.0, 3.0}[dice() % 4];
  const bool has_oddities = dice() % 4 == 0;
  return [=, &dice](std::size_t row) {
    if (dice() % 1000 < nulls_per_thousand) {
      return Value::null(type);
    }
    const auto integer = static_cast<std::int64_t>(base + unit * (slope * row + (dice() & mask)));
    if (type != Type::kDouble) {
      return Value::of_slot(type, integer);
    }
    if (has_oddities && dice() % 500 == 0) {
      return Value::real(std::array<double, 4>{-0.0, INFINITY, -INFINITY, NAN}[dice() % 4]);
    }
    return Value::real(static_cast<double>(integer) / divisor);
  };
}

}  // namespace hermod::index::test
