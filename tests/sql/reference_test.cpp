// docs/functions.md is made from the registries. REWRITE=1 writes it anew.

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <iterator>

#include "query/function/function.h"
#include "query/plan/special_function.h"
#include "sql/test_server.h"

namespace hermod::test {
namespace {

constexpr const char* kPage = "docs/functions.md";

constexpr std::string_view kIntroduction = R"(# Functions

<!-- Generated: REWRITE=1 build/tests/test_sql --gtest_filter='Reference.*' -->

A function gives NULL if an argument is NULL, unless its entry says otherwise. Times are UTC unless a
`zone` is given, such as `'Europe/Berlin'` or `'+05:30'`. [sql.md](sql.md) describes the language.
)";

constexpr std::string_view kAboutAggregates = R"(
They skip NULLs, and take `DISTINCT`, `FILTER (WHERE ...)` and `OVER (...)`. A fraction may be a list,
such as `[0.5, 0.99]`. `percentile_cont(0.9) WITHIN GROUP (ORDER BY x)` is `quantile_cont(x, 0.9)`.
)";

constexpr std::string_view kAboutWindows = R"(
They need `OVER (...)`. Those that give an `x` take `IGNORE NULLS` after their arguments.
)";

std::string cell(std::string_view text) {
  return absl::StrReplaceAll(std::string(text), {{"|", "\\|"}});
}

std::string heading_of(const query::Function& function) {
  const std::string_view name = function.name();
  const bool is_operator = name[0] < 'a' || name[0] > 'z';
  std::string heading =
      is_operator ? fmt::format("`{}`", name) : fmt::format("`{}({})`", name, function.parameters);
  if (name.size() < function.names.size()) {
    const std::string synonyms(function.names.substr(name.size() + 1));
    heading += fmt::format(", `{}`", absl::StrReplaceAll(synonyms, {{" ", "`, `"}}));
  }
  return cell(heading);
}

std::string section_of(const query::FunctionGroup& group) {
  std::string text =
      fmt::format("\n## {}\n\n| Function | Gives | Example | Result |\n| --- | --- | --- | --- |\n",
                  group.title);
  for (const query::Function& function : group.functions) {
    text += fmt::format("| {} | {} | `{}` | `{}` |\n", heading_of(function),
                        cell(function.description), cell(function.example), cell(function.result));
  }
  return text;
}

std::string section_of(std::string_view title, std::string_view about,
                       const std::vector<query::SpecialFunction>& functions) {
  std::string text =
      fmt::format("\n## {}\n{}\n| Function | Gives |\n| --- | --- |\n", title, about);
  for (const auto& [name, parameters, description] : functions) {
    text += fmt::format("| `{}({})` | {} |\n", name, parameters, cell(description));
  }
  return text;
}

std::string reference_page() {
  std::string page(kIntroduction);
  page += section_of("Aggregates", kAboutAggregates, query::listed_aggregates());
  page += section_of("Window functions", kAboutWindows, query::listed_window_functions());
  for (const query::FunctionGroup& group : query::function_groups()) {
    page += section_of(group);
  }
  return page + section_of("Rows and groups", "", query::listed_row_functions());
}

TEST(Reference, ThePageIsCurrent) {
  if (std::getenv("REWRITE") != nullptr) {
    std::ofstream(kPage) << reference_page();
  }
  std::ifstream file(kPage);
  EXPECT_EQ(std::string(std::istreambuf_iterator<char>(file), {}), reference_page());
}

TEST(Reference, EachExampleGivesItsResult) {
  TestServer server;
  for (const query::FunctionGroup& group : query::function_groups()) {
    for (const query::Function& function : group.functions) {
      SCOPED_TRACE(function.example);
      EXPECT_NO_THROW(EXPECT_THAT(server.run(fmt::format("SELECT {}", function.example)).rows,
                                  testing::ElementsAre(function.result)));
    }
  }
}

}  // namespace
}  // namespace hermod::test
