#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>
#include <string>
#include <vector>

#include "base/error.h"
#include "http/result_format.h"

namespace hermod::http {
namespace {

using Values = std::vector<Value>;

/// Each column is given by its name and its values.
std::string render(std::string_view name,
                   const std::vector<std::pair<std::string, Values>>& columns) {
  std::vector<query::ResultColumn> headings;
  Batch batch;
  for (const auto& [heading, values] : columns) {
    headings.push_back({heading, values.front().type()});
    VectorBuilder builder(values.front().type());
    for (const Value& value : values) {
      builder.add(value);
    }
    batch.row_count = values.size();
    batch.columns.push_back(builder.finish());
  }
  const std::unique_ptr<ResultFormat> format = ResultFormat::named(name);
  std::string text;
  format->begin(headings, text);
  for (std::size_t row = 0; row < batch.row_count; ++row) {
    format->add_row(batch, row, text);
  }
  format->end({.elapsed_ms = 0.4, .rows_scanned = 128}, text);
  return text;
}

std::string render_every_type(std::string_view format) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return render(
      format, {{"ts", {Value::timestamp(1'772'366'400'250'000'000), Value::null(Type::kTimestamp)}},
               {"n", {Value::bigint(9'007'199'254'740'993), Value::bigint(-1)}},
               {"x", {Value::real(0.1), Value::real(-kInfinity)}},
               {"ok", {Value::boolean(true), Value::boolean(false)}},
               {"a \"b\"", {Value::string("one,\n\"two\""), Value::string("")}}});
}

TEST(ResultFormat, JsonHasARowOnEachLine) {
  EXPECT_EQ(render_every_type("json"),
            R"({"columns":[{"name":"ts","type":"TIMESTAMP"},{"name":"n","type":"BIGINT"},)"
            R"({"name":"x","type":"DOUBLE"},{"name":"ok","type":"BOOLEAN"},)"
            R"({"name":"a \"b\"","type":"VARCHAR"}],"rows":[
["2026-03-01T12:00:00.25Z",9007199254740993,0.1,true,"one,\n\"two\""],
[null,-1,"-inf",false,""]
],"stats":{"elapsed_ms":0.400,"rows_scanned":128,"bytes_read":0,"segments_total":0,)"
            R"("segments_read":0,"rows_changed":0}}
)");
}

TEST(ResultFormat, AStatementWithNoResult) {
  EXPECT_THAT(render("json", {}), testing::StartsWith("{\"columns\":[],\"rows\":[\n],\"stats\""));
  EXPECT_EQ(render("ndjson", {}), "");
  EXPECT_EQ(render("csv", {}), "");
}

TEST(ResultFormat, NdjsonKeepsColumnsOfTheSameName) {
  EXPECT_EQ(render("ndjson", {{"n", {Value::bigint(1)}},
                              {"n", {Value::null(Type::kText)}},
                              {"n", {Value::string("\xff")}}}),
            "{\"n\":1,\"n_1\":null,\"n_2\":\"\uFFFD\"}\n");
}

TEST(ResultFormat, CsvTellsNullFromEmpty) {
  EXPECT_EQ(render_every_type("csv"), R"(ts,n,x,ok,"a ""b"""
2026-03-01T12:00:00.25Z,9007199254740993,0.1,true,"one,
""two"""
,-1,-inf,false,""
)");
}

TEST(ResultFormat, SpreadsheetRunsNoFormula) {
  Values texts;
  for (const char* text : {"=1+1", "+1", "-1", "@A1", "\t=1", " =1", "=a,b", "a;=1", "a-b", " "}) {
    texts.push_back(Value::string(text));
  }
  EXPECT_EQ(render("spreadsheet", {{"=name", texts}}),
            "'=name\n'=1+1\n'+1\n'-1\n'@A1\n\"'\t'=1\"\n' =1\n\"'=a,b\"\n\"a;'=1\"\na-b\n \n");
  EXPECT_EQ(render("spreadsheet", {{"n", {Value::bigint(-1)}}}), "n\n-1\n");
  EXPECT_EQ(render("csv", {{"t", {Value::string("=1+1")}}}), "t\n=1+1\n");
}

TEST(ResultFormat, AnUnknownNameIsRefused) {
  EXPECT_THAT([] { ResultFormat::named("xml"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("ndjson")));
}

}  // namespace
}  // namespace hermod::http
