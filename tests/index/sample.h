#pragma once

#include <functional>
#include <map>
#include <random>
#include <vector>

#include "base/value.h"
#include "index/segment_writer.h"

namespace hermod::index::test {

using Row = std::vector<Value>;
using Rows = std::vector<Row>;
using Dice = std::mt19937_64;

/// A segment, and the plain rows that it must hold, in its order.
struct Sample {
  SegmentPtr segment;
  Rows rows;
};

/// Writes segments in memory, and remembers their text files as a table would.
class Workshop {
 public:
  explicit Workshop(const std::vector<Type>& types);

  Sample build(const Rows& rows);
  Sample merge(const std::vector<Sample>& samples, const std::vector<RowSet>& deleted);

  Schema schema;
  std::vector<SortColumn> order;

 private:
  SegmentPtr write(const std::function<void(const SegmentTarget&)>& writer);

  ThreadPool pool_{2};
  std::map<TextFileId, storage::PagedFilePtr> text_files_;
};

/// Reads the segment in every way that a ColumnReader offers.
void expect_same_rows(const Sample& sample, const Schema& schema, Dice& dice);

/// Numbers in each shape that the codecs tell apart, with no NULL, a few, or hardly anything else.
std::function<Value(std::size_t row)> draw_numbers(Type type, Dice& dice);

}  // namespace hermod::index::test
