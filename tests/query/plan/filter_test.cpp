// Pruning and the translation of conditions into predicates, held against the evaluator.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <limits>
#include <random>

#include "base/time.h"
#include "query/plan/tables.h"

namespace hermod::query::test {
namespace {

using Choices = std::vector<std::string>;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  std::string one_of(const Choices& choices) { return pick(choices); }

 private:
  std::mt19937 engine_;
};

Row draw_row(Dice& dice, std::size_t id, const Value& part) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::string message;
  for (std::size_t words = dice.below(5); words > 0; --words) {
    message += dice.one_of({"disk ", "full ", "Retry ", "timeout,", "Échec ", "10.0.1 "});
  }
  Row row{number(id),
          part,
          Value::timestamp(static_cast<Timestamp>(id) * 97 * kOneSecond),
          Value::bigint(dice.pick<std::int64_t>({-2, 0, 1, 2, 3, 7})),
          Value::bigint(dice.pick<std::int64_t>({kMinKey, -5, 0, 9007199254740993, kMaxKey})),
          Value::real(dice.pick<double>({-kInfinity, -1.5, -0.0, 0.0, 2, 2.5, std::nan("")})),
          Value::boolean(dice.below(2) == 0),
          Value::string(dice.one_of({"", "a", "ab", "abc", "B", "b c", "é", "a%"})),
          Value::string(fmt::format("u{}x{}", id * 7919 % 10007, id % 3)),
          Value::string(message, Type::kText)};
  for (std::size_t column = 2; column < row.size(); ++column) {
    if (dice.below(7) == 0) {
      row[column] = Value();
    }
  }
  return row;
}

/// Segments with block edges, deleted rows, absent columns and a partition of NULLs.
TableBuilder draw_table(Dice& dice) {
  TableBuilder table("t", {{"id", Type::kBigint},
                           {"part", Type::kVarchar},
                           {"ts", Type::kTimestamp},
                           {"few", Type::kBigint},
                           {"edge", Type::kBigint},
                           {"ratio", Type::kDouble},
                           {"flag", Type::kBoolean},
                           {"kind", Type::kVarchar},
                           {"name", Type::kVarchar},
                           {"message", Type::kText}});
  table.partition_by_value(1);
  std::size_t first_id = 0;
  const auto add = [&](std::size_t rows, const Value& part, std::size_t columns) {
    table::SegmentEntry& entry = table.add_segment(rows, [&](std::size_t row) {
      Row values = draw_row(dice, first_id + row, part);
      values.resize(columns);
      return values;
    });
    first_id += rows;
    entry.partition = part;
    index::RowSet deleted;
    for (std::size_t count = dice.below(2) * rows / 10; count > 0; --count) {
      deleted.insert(dice.below(rows));
    }
    entry.deleted = std::make_shared<index::RowSet>(deleted);
  };
  add(1025, Value::string("a"), 10);
  add(1, Value::string("ab"), 10);
  add(40, Value::string("B"), 4);
  add(200, Value(), 10);
  return table;
}

struct Operand {
  std::string expression;
  Choices constants;
};

Operand draw_operand(Dice& dice) {
  const Choices ids{"-1", "0", "511", "1023", "1024", "1025", "1100", "1265", "77.5", "NULL"};
  const Choices times{"'1970-01-01'", "'1970-01-01 05:00:00'", "'1970-01-02'", "'1971-01-01'"};
  const Choices strings{"''", "'a'", "'ab'", "'b'", "'B'", "'é'", "'zz'", "NULL"};
  return dice.pick<Operand>({
      {"id", ids},
      {"id * 2 - 1", ids},
      {"id % 1000", ids},
      {"few", {"-2", "0", "3", "5", "'7'", "2.5"}},
      {"edge", {"-9223372036854775808", "9223372036854775807", "9007199254740992.0", "0", "1e30"}},
      {"ratio", {"0", "-0.0", "2", "2.25", "'nan'", "'-infinity'", "few"}},
      {"flag", {"true", "false"}},
      {"ts", times},
      {"date_trunc('hour', ts)", times},
      {"CAST(ts AS DATE)", times},
      {"part", strings},
      {"kind", strings},
      {"lower(kind)", strings},
      {"coalesce(kind, 'a')", strings},
      {"upper(part)", strings},
      {"name", {"'u0x0'", "'u7919x1'", "'u5'", "''"}},
      {"message", {"'disk '", "''", "'e'"}},
  });
}

std::string draw_test(Dice& dice) {
  const Operand operand = draw_operand(dice);
  const auto constant = [&] { return dice.one_of(operand.constants); };
  const std::string column = dice.one_of({"part", "kind", "name", "message"});
  const std::string negation = dice.one_of({"", "NOT "});
  return dice.one_of({
      fmt::format("{} {} {}", operand.expression, dice.one_of({"=", "<>", "<", "<=", ">", ">="}),
                  constant()),
      fmt::format("{} {} {}", constant(), dice.one_of({"=", "<", ">="}), operand.expression),
      fmt::format("{} {}IN ({}, {})", operand.expression, negation, constant(), constant()),
      fmt::format("{} {}BETWEEN {} AND {}", operand.expression, negation, constant(), constant()),
      fmt::format("{} IS {}NULL", operand.expression, negation),
      fmt::format("{} IS {}DISTINCT FROM {}", operand.expression, negation, constant()),
      fmt::format("{} {}{} '{}'", column, negation, dice.one_of({"LIKE", "ILIKE"}),
                  dice.one_of({"%", "", "a", "a%", "%b%", "%c", "_", "u1%", "%x2", "u_2%", "disk%",
                               "%sk fu%", "%retry%", "%full%disk%", "é%", "%0.0%", "full"})),
      fmt::format("match({}'{}')", dice.one_of({column + ", ", ""}),
                  dice.one_of({"disk", "disk -full", "\"disk full\"", "échec OR ab", "tim*", "b"})),
      dice.one_of({"flag", "true", "false", "NULL", "few + id % 5 > 3"}),
  });
}

std::string draw_condition(Dice& dice, int depth = 0) {
  if (depth == 3 || dice.below(5) < 2) {
    return draw_test(dice);
  }
  const std::string left = draw_condition(dice, depth + 1);
  const std::string right = draw_condition(dice, depth + 1);
  return fmt::format("{}({} {} {})", dice.one_of({"", "", "NOT "}), left,
                     dice.one_of({"AND", "OR"}), right);
}

class Filters : public testing::TestWithParam<unsigned> {};

TEST_P(Filters, GiveThePlainScansRows) {
  Dice dice(GetParam());
  Tables tables;
  tables.add(draw_table(dice));
  int selective = 0;
  for (int round = 0; round < 200; ++round) {
    const std::string query = "SELECT id FROM t WHERE " + draw_condition(dice);
    SCOPED_TRACE(query);
    const Lines wanted = tables.run_plain(query).sorted();
    ASSERT_EQ(tables.run(query).sorted(), wanted);
    selective += !wanted.empty() && wanted.size() < 1000 ? 1 : 0;
  }
  EXPECT_GT(selective, 50);
}

TEST_P(Filters, GiveThePlainRowsWhenPushedDown) {
  Dice dice(GetParam());
  Tables tables;
  tables.add(draw_table(dice));
  tables.add_view("narrow", "SELECT id, few, kind FROM t WHERE id % 9 = 0");
  const Choices sources{
      "t, narrow",
      "(SELECT * FROM t ORDER BY id DESC)",
      "(SELECT * FROM t ORDER BY id DESC LIMIT 300)",
      "(SELECT DISTINCT * FROM t WHERE id > 900)",
      ("(SELECT id, few, kind FROM narrow) LEFT JOIN (SELECT * EXCLUDE (few, kind) FROM t "
       "WHERE flag) USING (id)"),
      "narrow JOIN (SELECT * EXCLUDE (few, kind) FROM t) USING (id)",
  };
  for (int round = 0; round < 40; ++round) {
    const std::string query =
        fmt::format("SELECT id, kind FROM {} WHERE {} ORDER BY kind DESC, id {}",
                    dice.one_of(sources), draw_condition(dice), dice.one_of({"", "LIMIT 3, 20"}));
    SCOPED_TRACE(query);
    ASSERT_EQ(tables.run(query).rows, tables.run_plain(query).rows);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Filters, testing::Values(1, 2));

}  // namespace
}  // namespace hermod::query::test
