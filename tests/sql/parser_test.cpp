#include "sql/parser.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/error.h"
#include "sql/lexer.h"
#include "sql/printer.h"
#include "sql/script.h"

namespace hermod::sql {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Pairs = std::initializer_list<std::pair<std::string_view, std::string_view>>;

Error error_of(std::string_view text, const std::vector<Value>& parameters = {}) {
  try {
    parse_statement(text, parameters);
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "accepted: " << text.substr(0, 200);
  return {ErrorCode::kIo, ""};
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  for (std::size_t i = 0; i < times; ++i) {
    result += text;
  }
  return result;
}

TEST(Parser, ReadsExpressionsAndPrintsThemBack) {
  for (const auto& [written, printed] : Pairs{
           {"1 + 2 * 3 - 4", "((1 + (2 * 3)) - 4)"},
           {"a OR b AND NOT c = 1 or d", "(a OR (b AND (NOT (c = 1))) OR d)"},
           {"-a ^ 2 // 3 % 4", "(((-(a) ^ 2) // 3) % 4)"},
           {"- -1", "-(-1)"},
           {"-9223372036854775808", "-9223372036854775808"},
           {"1_000 + .5 + 2. + 1e3", "(((1000 + 0.5) + 2.0) + 1000.0)"},
           {"a || 1 + 2 || 'it''s'", "(a || (1 + 2) || 'it''s')"},
           {"a = b IS NOT NULL", "((a = b) IS NOT NULL)"},
           {"a IS TRUE", "(a IS NOT DISTINCT FROM true)"},
           {"a is distinct from b + 1", "(a IS DISTINCT FROM (b + 1))"},
           {"a NOT BETWEEN 1 AND 2 AND b", "((a NOT BETWEEN 1 AND 2) AND b)"},
           {"a not like 'x!%' escape '!'", "(a NOT LIKE 'x!%' ESCAPE '!')"},
           {"a NOT IN (1, NULL)", "(a NOT IN (1, NULL))"},
           {"a in (select b from t)", "(a IN (SELECT b FROM t))"},
           {"http.status::varchar(3)", "CAST(http.status AS VARCHAR)"},
           {R"(t."a ""b".@timestamp.order)", R"(t."a ""b".@timestamp."order")"},
           {"items.0.name", R"(items."0".name)"},
           {"try_cast(a AS double precision)", "TRY_CAST(a AS DOUBLE)"},
           {"a::DECIMAL(10, 2)", "round(CAST(a AS DOUBLE), 2)"},
           {"DATE '2026-03-01'", "CAST('2026-03-01' AS DATE)"},
           {"ts - interval 5 minutes", "(ts - INTERVAL (5) MINUTE)"},
           {"INTERVAL '1 day'", "INTERVAL '1 day'"},
           {"interval - 1", "(interval - 1)"},
           {"case a when 1 then end end", "CASE a WHEN 1 THEN end ELSE NULL END"},
           {"COUNT(*) filter (where a)", "count_star() FILTER (WHERE a)"},
           {"count(distinct a)", "count(DISTINCT a)"},
           {"extract(HOUR from ts)", "date_part('hour', ts)"},
           {"position('a' in b)", "strpos(b, 'a')"},
           {"substring(s from 2 for 3)", "substring(s, 2, 3)"},
           {"trim(leading 'x' from s)", "ltrim(s, 'x')"},
           {"doc->>'$.a'", "json_extract_string(doc, '$.a')"},
           {"1 /* a /* nested */ one */ + -- the rest\n2", "(1 + 2)"},
           {"1 + -- the rest\r2", "(1 + 2)"},
           {"\uFEFFx\u00A0OR\u00A0y", "(x OR y)"},
           {"\"x\u00A0y\" || '\u00A0'", "(\"x\u00A0y\" || '\u00A0')"},
       }) {
    EXPECT_EQ(to_sql(parse_expression(written)), printed);
    EXPECT_EQ(to_sql(parse_expression(printed)), printed);
  }
}

TEST(Parser, ReadsQueriesAndPrintsThemBack) {
  for (const auto& [written, printed] : Pairs{
           {"select a b, t.*, * exclude (c), from t x, u limit 1, 2;",
            "SELECT a AS b, t.*, * EXCLUDE (c) FROM t AS x, u LIMIT 2 OFFSET 1"},
           {"select distinct a from t left outer join u using (k) inner join v on 1 offset 3",
            "SELECT DISTINCT a FROM t LEFT JOIN u USING (k) JOIN v ON 1 OFFSET 3"},
           {"with w(a) as (select 1) select a from w group by all having a order by all desc",
            "WITH w (a) AS (SELECT 1) SELECT a FROM w GROUP BY ALL HAVING a ORDER BY ALL DESC"},
           {"(select 1 limit 1) union all select 2 order by 1 asc nulls first, 2 nulls last",
            "SELECT * FROM (SELECT 1 LIMIT 1) UNION ALL SELECT 2 ORDER BY 1 NULLS FIRST, 2"},
           {"select 1 union all select 2 union select 3 union all select 4",
            "SELECT DISTINCT * FROM (SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3) "
            "UNION ALL SELECT 4"},
           {"from t natural full outer join u cross join range(3) r(n) fetch first 2 rows only",
            "SELECT * FROM t NATURAL FULL JOIN u CROSS JOIN range(3) AS r (n) LIMIT 2"},
           {"select 1 except select 2 intersect select 3",
            "SELECT 1 EXCEPT SELECT * FROM (SELECT 2 INTERSECT SELECT 3)"},
           {"select 1 group by a, rollup (b, c)",
            "SELECT 1 GROUP BY GROUPING SETS ((a), (a, b), (a, b, c))"},
           {"select distinct on (a) * replace (a & 1 as a) window w as (partition by a) qualify b",
            "SELECT DISTINCT ON (a) * REPLACE ((a & 1) AS a) WINDOW w AS (PARTITION BY a) QUALIFY "
            "b"},
           {"select lag(a ignore nulls) over (w order by b rows 2 preceding)",
            "SELECT lag(a IGNORE NULLS) OVER (w ORDER BY b ROWS BETWEEN 2 PRECEDING AND CURRENT "
            "ROW)"},
           {"select * from (values (1), (2)) v(n)",
            "SELECT * FROM (SELECT 1 AS col0 UNION ALL SELECT 2 AS col0) AS v (n)"},
       }) {
    EXPECT_EQ(to_sql(parse_query(written)), printed);
    EXPECT_EQ(to_sql(parse_query(printed)), printed);
  }
}

TEST(Parser, CommonColumnNamesNeedNoQuotes) {
  for (const char* name :
       {"day",    "hour",     "user",     "timestamp",  "time",   "partition", "level", "offset",
        "source", "key",      "method",   "table_name", "end",    "date",      "text",  "index",
        "values", "position", "interval", "left",       "filter", "table"}) {
    const std::string query = fmt::format(
        "SELECT {0}, max({0}) FROM t WHERE ({0} > 1) GROUP BY {0} ORDER BY {0} DESC OFFSET 1",
        name);
    EXPECT_EQ(to_sql(parse_query(query)), query);
    const Statement create =
        parse_statement(fmt::format("CREATE TABLE t ({0} INT) PARTITION BY ({0})", name));
    EXPECT_EQ(std::get<CreateTable>(create).partition_by->column.text, name);
  }
}

TEST(Parser, ReadsEveryClauseOfCreateTable) {
  const auto table = std::get<CreateTable>(parse_statement(
      "CREATE TABLE IF NOT EXISTS t (a INTEGER NOT NULL, http.path VARCHAR(9), PRIMARY KEY (a, b)) "
      "PARTITION BY MONTH(ts) ORDER BY a, b DESC TIER BY s DESC INTO 8 CLUSTER BY c "
      "WITH (Shards = 2, retention = '30d') AS SELECT 1 -- why"));
  EXPECT_TRUE(table.if_not_exists);
  EXPECT_TRUE(table.columns[0].not_null);
  EXPECT_EQ(table.columns[1].name.text, "http.path");
  EXPECT_EQ(table.primary_key.size(), 2);
  EXPECT_EQ(table.partition_by->unit, PartitionUnit::kMonth);
  EXPECT_TRUE(table.order_by[1].descending);
  EXPECT_EQ(table.tier_by->tiers, 8);
  EXPECT_EQ(table.tier_by->cluster_by->text, "c");
  EXPECT_EQ(table.options[0].name.text, "shards");
  EXPECT_EQ(table.options[1].value, "30d");
  EXPECT_EQ(table.query_text, "SELECT 1");
}

TEST(Parser, ParametersBecomeLiterals) {
  const std::vector<Value> values = {Value::bigint(7), Value::string("x' OR '1'='1")};
  EXPECT_EQ(to_sql(std::get<Query>(parse_statement("SELECT ?, '?', ?", values))),
            "SELECT 7, '?', 'x'' OR ''1''=''1'");
  EXPECT_EQ(to_sql(std::get<Query>(parse_statement("SELECT $2 IS NULL LIMIT $1, $1", values))),
            "SELECT ('x'' OR ''1''=''1' IS NULL) LIMIT 7 OFFSET 7");
  EXPECT_THAT(error_of("SELECT ?", values).what(), HasSubstr("parameter 2 of 2 is not used"));
  EXPECT_THAT(error_of("SELECT $3", values).what(), HasSubstr("has no value"));
  EXPECT_THAT(error_of("SELECT $2, ?", values).what(), HasSubstr("not both"));
  EXPECT_THAT(error_of("CREATE VIEW v AS SELECT ?, ?", values).what(), HasSubstr("stored query"));
}

TEST(Parser, ErrorsSayWhereAndWhat) {
  // The ^ marks the position and is no part of the statement.
  for (const auto& [marked, message] : Pairs{
           {"^SELEC 1", R"(did you mean "SELECT"?)"},
           {"SELECT a FORM ^t", R"(did you mean "FROM" for 'FORM'?)"},
           {"SELECT * FROM t ORDER BY a ^DSEC", R"(did you mean "DESC"?)"},
           {"SELECT * FROM t WHERE^", "expected an expression, found the end of the statement"},
           {"SELECT f(1 ^2)", "expected ',' or ')', found '2'"},
           {"SELECT ^order FROM t", "double quotes"},
           {"SELECT ^'abc", "string never ends"},
           {"SELECT 1 ^/* x", "comment never ends"},
           {"SELECT 1; ^SELECT 2", "one statement at a time"},
           {"SELECT ^9223372036854775808", "does not fit a BIGINT"},
           {"SELECT 5^xx", "after the number"},
           {"SELECT '^\xff'", "UTF-8"},
           {"SELECT * FROM logs^-2026", "hyphen"},
           {"SELECT * FROM a, b ^JOIN c ON true", "union"},
           {"SELECT * FROM a ^ANTI JOIN c ON true", "NOT EXISTS"},
           {"SELECT sum(a) OVER (^ROWS 1 FOLLOWING)", "ends before it starts"},
           {"SELECT ts::^TIME", "strftime"},
           {"CREATE TABLE t (a ^BIGNIT)", R"(did you mean "BIGINT"?)"},
           {"INSERT INTO t VALUES (1), ^(1, 2)", "this row has 2 values"},
       }) {
    const std::size_t position = marked.find('^');
    const Error error = error_of(std::string(marked).erase(position, 1));
    EXPECT_THAT(error.what(), HasSubstr(std::string(message))) << marked;
    EXPECT_EQ(error.position(), position) << marked;
  }
}

TEST(Parser, RefusesWhatPassesALimit) {
  const auto nested = [](std::string_view open, std::string_view close, std::size_t depth) {
    return "SELECT " + repeated(open, depth) + "1" + repeated(close, depth);
  };
  for (const auto& [open, close] : Pairs{{"(", ")"},
                                         {"NOT ", ""},
                                         {"f(", ")"},
                                         {"(SELECT ", ")"},
                                         {"1 IN (", ")"},
                                         {"* FROM (SELECT ", ")"},
                                         {"CASE WHEN 1 THEN ", " END"},
                                         {"INTERVAL (", ") DAY"}}) {
    EXPECT_NO_THROW(parse_statement(nested(open, close, kMaxNesting))) << open;
    EXPECT_THAT(error_of(nested(open, close, kMaxNesting + 1)).what(), HasSubstr("200 deep"));
  }
  for (const std::string& text :
       {nested("", "+1", 100'000), nested("", "::INT", 100'000), nested("", " IS NULL", 100'000),
        nested("(SELECT ", repeated("+1", 300) + ")", 2),
        "SELECT 1 FROM t" + repeated(" JOIN t ON true", 1000),
        "WITH " + repeated("w AS (SELECT 1), ", 1000) + "w AS (SELECT 1) SELECT 1"}) {
    EXPECT_EQ(error_of(text).code(), ErrorCode::kLimitExceeded);
  }
  EXPECT_THAT(error_of("SELECT 1" + std::string(kMaxStatementBytes, ' ')).what(),
              HasSubstr("4 MiB"));
}

TEST(Parser, LongChainsStayFlat) {
  constexpr std::size_t kLinks = 5000;
  EXPECT_EQ(parse_expression("a" + repeated(" OR a = 1", kLinks)).height, 3);
  EXPECT_EQ(parse_expression("a IN (0" + repeated(", 1", kLinks) + ")").height, 2);
  const Query chain = parse_query("SELECT 1" + repeated(" UNION SELECT 1", kLinks));
  EXPECT_EQ(chain.selects[0].from[0].subquery->selects.size(), kLinks + 1);
}

TEST(Parser, AllIsNoLimitAfterAnOffsetToo) {
  EXPECT_EQ(to_sql(parse_query("SELECT 1 LIMIT 2, ALL")), "SELECT 1 OFFSET 2");
}

TEST(Parser, ADamagedQueryIsRefusedOrPrintsBackStably) {
  const std::string_view sound =
      "WITH w AS (SELECT a.b, -1.5 x FROM t) SELECT DISTINCT count(*) FILTER (WHERE a NOT IN (1, "
      "'x')), CASE WHEN b IS NULL THEN trim(c) ELSE d::INT END, t.* FROM w LEFT JOIN u ON a "
      "BETWEEN "
      "1 AND INTERVAL 2 DAY GROUP BY 1 UNION ALL (SELECT 1) ORDER BY a DESC LIMIT 1, 2";
  std::vector<std::string_view> tokens;
  for (Token token = token_at(sound, 0); token.kind != TokenKind::kEnd;
       token = token_at(sound, token.end())) {
    tokens.push_back(token.text);
  }
  std::mt19937 random(1);
  std::size_t accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::string_view> damaged = tokens;
    const std::size_t place = random() % tokens.size();
    damaged[place] = random() % 4 == 0 ? "" : tokens[random() % tokens.size()];
    std::string text;
    for (const std::string_view token : damaged) {
      text += fmt::format("{} ", token);
    }
    std::string printed;
    try {
      printed = to_sql(parse_query(text));
    } catch (const Error& error) {
      EXPECT_LE(error.position().value(), text.size());
      continue;
    }
    EXPECT_EQ(to_sql(parse_query(printed)), printed) << text;
    ++accepted;
  }
  EXPECT_GT(accepted, 50);
}

TEST(Script, SplitsOnlyAtSemicolonsThatEndAStatement) {
  const Script script = split_script("SELECT ';' -- ;\n;; /* ; */ SELECT \";\"; SELECT 'a;");
  EXPECT_THAT(script.statements, ElementsAre("SELECT ';' -- ;\n", "SELECT \";\""));
  EXPECT_EQ(script.unfinished, "SELECT 'a;");
  EXPECT_EQ(split_script("SELECT 1; -- done").unfinished, "");
}

}  // namespace
}  // namespace hermod::sql
