// The decoders' shortcuts against plain readings of the same seeded input.

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <random>

#include "base/conversion.h"
#include "ingest/format/decoder.h"
#include "ingest/row/batch_builder.h"
#include "ingest/splitter.h"
#include "ingest/test_database.h"

namespace hermod::ingest::test {
namespace {

using Dice = std::mt19937_64;
using Row = std::vector<Value>;

constexpr std::array kTypes = {Type::kBigint,  Type::kVarchar,   Type::kDouble,
                               Type::kBoolean, Type::kTimestamp, Type::kText};

std::string name_at(std::size_t column) {
  return fmt::format("column{}", std::string(column * 3, 'x'));
}

SchemaPtr declared_schema() {
  auto schema = std::make_shared<Schema>();
  for (const Type type : kTypes) {
    schema->add({.name = name_at(schema->columns().size()), .type = type, .declared = true});
  }
  return schema;
}

/// Rows and their spellings. Oddities come at a rate of the seed's choosing, so that some inputs
/// are long runs of one shape and others never repeat one.
class Author {
 public:
  explicit Author(std::uint64_t seed) : dice_(seed), odds_(std::array{3, 30, 3000}[seed % 3]) {}

  Row row() {
    Row values;
    for (const Type type : kTypes) {
      values.push_back(!values.empty() && is_odd() ? Value::null(type) : value(type));
    }
    return values;
  }

  std::string json(const Row& row) {
    Lines members;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Value& value = row[column];
      std::string member = fmt::format("\"{}\":{}", name_at(column), is_odd() ? " " : "");
      if (value.is_null()) {
        member += "null";
      } else if (is_string(value.type()) || value.type() == Type::kTimestamp || is_odd()) {
        append_json_string(to_text(value), member);
      } else {
        member += to_text(value);
      }
      if (!value.is_null() || dice_() % 2 == 0) {
        members.push_back(member);
      }
    }
    if (is_odd()) {
      std::shuffle(members.begin(), members.end(), dice_);
    }
    return "{" + absl::StrJoin(members, is_odd() ? " , " : ",") + "}" + line_end();
  }

  std::string csv(const Row& row) {
    Lines cells;
    for (const Value& value : row) {
      const std::string text = value.is_null() ? "" : to_text(value);
      const bool is_quoted = text.find_first_of(",\"\n") != std::string::npos || is_odd();
      cells.push_back(is_quoted ? '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"' : text);
    }
    return absl::StrJoin(cells, ",") + line_end();
  }

  /// Now and then changes or drops a byte, but never so that rows run together.
  std::string damaged(std::string line) {
    constexpr std::string_view kBytes = "\"\\,:{}[] \t.-+e0\x01\xff";
    if (dice_() % 20 == 0) {
      const std::size_t at = 1 + dice_() % (line.size() - 4);
      line.replace(at, 1, dice_() % 2, kBytes[dice_() % kBytes.size()]);
    }
    return line;
  }

 private:
  bool is_odd() { return dice_() % odds_ == 0; }
  std::string line_end() { return is_odd() ? "\r\n" : "\n"; }

  Value value(Type type) {
    const auto integer = static_cast<std::int64_t>(dice_()) >> (dice_() % 64);
    switch (type) {
      case Type::kBigint:
        return Value::bigint(integer);
      case Type::kDouble:
        return Value::real(static_cast<double>(integer) / std::array{1, 100, 7}[dice_() % 3]);
      case Type::kBoolean:
        return Value::of_slot(type, integer & 1);
      case Type::kTimestamp:
        return Value::of_slot(type, integer - (is_odd() ? 0 : integer % kOneMillisecond));
      default:
        return Value::string(text(), type);
    }
  }

  std::string text() {
    constexpr std::array kOddities = {"\"", "\\", ",", "\n", "\t", "é", "数", "}", "\n{", "\":"};
    std::string text = "a";
    for (std::uint64_t length = dice_() % 150 >> dice_() % 6; length > 0; --length) {
      text += dice_() % 10 == 0 && is_odd() ? kOddities[dice_() % kOddities.size()] : "b";
    }
    return text;
  }

  Dice dice_;
  std::uint64_t odds_;
};

std::string text_of(const Row& row) {
  Lines cells;
  std::transform(row.begin(), row.end(), std::back_inserter(cells), to_literal);
  return absl::StrJoin(cells, " ");
}

/// Adds the accepted rows in order, then the rejected ones.
struct Reading {
  void add(std::string_view text, const WriteOptions& options) {
    const Bytes body(text);
    const auto decoder = Decoder::create(options);
    DecodedBatch batch =
        BatchBuilder().build(declared_schema(), 0, body.size(),
                             [&](RowBuilder& out) { decoder->decode({view_of(body)}, out); });
    std::vector<Row> decoded(batch.write.rows.row_count, Row(kTypes.size()));
    for (const DocColumn& column : batch.write.rows.columns) {
      for (std::size_t index = 0; index < column.size() && column.id < kTypes.size(); ++index) {
        decoded[column.row_of(index)][column.id] =
            is_string(column.type) ? Value::string(std::string(column.string_at(index)))
                                   : Value::of_slot(column.type, column.slots[index]);
      }
    }
    std::transform(decoded.begin(), decoded.end(), std::back_inserter(rows), text_of);
    for (const Rejection& rejection : batch.rejections.entries()) {
      rejects.push_back(
          fmt::format("{}: {}", options.first_line - 1 + rejection.line, rejection.raw));
    }
  }

  Lines rows;
  Lines rejects;
};

Reading read_whole(std::string_view text, const WriteOptions& options) {
  Reading reading;
  reading.add(text, options);
  return reading;
}

Reading read_in_pieces(std::string_view text, const WriteOptions& options, Dice& dice) {
  Reading reading;
  Splitter splitter(options, 1 + dice() % 5000,
                    [&](const Piece& piece) { reading.add(view_of(piece.body), piece.options); });
  while (!text.empty()) {
    const std::string_view part = text.substr(0, dice() % 3000);
    splitter.feed(part);
    text.remove_prefix(part.size());
  }
  splitter.finish();
  return reading;
}

std::string csv_header() {
  Lines names;
  while (names.size() < kTypes.size()) {
    names.push_back(name_at(names.size()));
  }
  return absl::StrJoin(names, ",") + '\n';
}

constexpr int kSeeds = 9;
constexpr int kRows = 700;

TEST(RandomInput, EverySpellingOfRowsReadsBackWholeOrInPieces) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Author author(seed);
    Dice dice(seed);
    Lines wanted;
    Lines objects;
    std::string csv = csv_header();
    while (wanted.size() < kRows) {
      const Row row = author.row();
      wanted.push_back(text_of(row));
      objects.push_back(author.json(row));
      csv += author.csv(row);
    }
    for (const auto& [format, text] : {std::pair(Format::kJson, absl::StrJoin(objects, "")),
                                       {Format::kJson, "[" + absl::StrJoin(objects, ",") + "]"},
                                       {Format::kCsv, csv}}) {
      ASSERT_EQ(read_whole(text, {format}).rows, wanted);
      ASSERT_EQ(read_in_pieces(text, {format}, dice).rows, wanted);
    }
  }
}

TEST(RandomInput, ADamagedJsonLineReadsAmongOthersAsItDoesAlone) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Author author(seed);
    Dice dice(seed);
    Reading alone;
    std::string text;
    for (std::uint64_t number = 1; number <= kRows; ++number) {
      const std::string line = author.damaged(author.json(author.row()));
      alone.add(line, {.first_line = number});
      text += line;
    }
    ASSERT_FALSE(alone.rejects.empty());
    for (const Reading& reading : {read_whole(text, {}), read_in_pieces(text, {}, dice)}) {
      ASSERT_EQ(reading.rejects, alone.rejects);
      ASSERT_EQ(reading.rows, alone.rows);
    }
  }
}

TEST(RandomInput, ADamagedCsvLineReadsAmongOthersAsItDoesAlone) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Author author(seed);
    WriteOptions options{.format = Format::kCsv, .separator = ',', .decimal = '.', .header = 1};
    Reading alone;
    std::string text = csv_header();
    for (int row = 0; row < kRows; ++row) {
      // An odd quote would rightly take the next lines into its cell.
      const std::string line = author.damaged(author.csv(author.row()));
      if (line.find('"') == std::string::npos && line.find('\n') == line.size() - 1) {
        alone.add(csv_header() + line, options);
        text += line;
        ++options.first_line;
      }
    }
    options.first_line = 1;
    const Reading whole = read_whole(text, options);
    ASSERT_EQ(whole.rejects, alone.rejects);
    ASSERT_EQ(whole.rows, alone.rows);
  }
}

}  // namespace
}  // namespace hermod::ingest::test
