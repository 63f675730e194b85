// Runs each file of cases/ once for every phase, and each of its queries with both plans.
//
// A file is a list of steps, separated by empty lines. Lines that start with # are comments.
//
//   statement                     One or more, separated by semicolons, which must succeed.
//   ingest TABLE [OPTION=VALUE]   A body to write. After ----, words that its errors and warnings
//                                 must hold, a line each; with no ----, it must have neither.
//   query [unordered] [header]    After ----, the rows; `header` puts name:TYPE above them.
//   error CODE                    A statement. After ----, words that the message must hold.

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "sql/script.h"
#include "sql/test_server.h"

namespace hermod::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kFolder = "tests/sql/cases";

struct Step {
  int line = 0;
  std::vector<std::string> heading;
  std::string body;
  std::vector<std::string> expected;

  bool has(std::string_view word) const {
    return std::count(heading.begin(), heading.end(), word) > 0;
  }
};

std::vector<Step> read_steps(const std::string& path) {
  enum class Part { kBetween, kBody, kExpected };
  std::ifstream file(path);
  std::vector<Step> steps;
  Part part = Part::kBetween;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (line.empty() || (part == Part::kBetween && line.starts_with('#'))) {
      part = Part::kBetween;
    } else if (part == Part::kBetween) {
      steps.push_back({.line = number, .heading = absl::StrSplit(line, ' ')});
      part = Part::kBody;
    } else if (part == Part::kExpected) {
      steps.back().expected.push_back(line);
    } else if (line == "----") {
      part = Part::kExpected;
    } else {
      steps.back().body += line + "\n";
    }
  }
  return steps;
}

std::string header_of(const Answer& answer) {
  std::vector<std::string> columns;
  for (const query::ResultColumn& column : answer.columns) {
    columns.push_back(fmt::format("{}:{}", column.name, name_of(column.type)));
  }
  return absl::StrJoin(columns, " ");
}

void expect_mentions(const std::string& text, const Step& step) {
  for (const std::string& words : step.expected) {
    EXPECT_THAT(text, HasSubstr(words));
  }
}

void run_statements(const Step& step, TestServer& server) {
  const std::string text = step.body + ";";
  for (const std::string_view statement : sql::split_script(text).statements) {
    server.run(statement);
  }
}

void run_ingest(const Step& step, TestServer& server) {
  ingest::Settings settings;
  for (std::size_t i = 2; i < step.heading.size(); ++i) {
    settings.push_back(absl::StrSplit(step.heading[i], '='));
  }
  const ingest::WriteReply reply = server.write(step.heading.at(1), step.body, settings);
  std::string complaints = absl::StrJoin(reply.warnings, "\n");
  for (const ingest::RowError& error : reply.errors) {
    complaints += fmt::format("\nline {}: {}", error.line, error.message);
  }
  EXPECT_EQ(complaints.empty(), step.expected.empty()) << complaints;
  expect_mentions(complaints, step);
}

void run_query(const Step& step, TestServer& server) {
  for (const bool plain : {false, true}) {
    Answer answer = server.run(step.body, {.plain_plan = plain});
    if (step.has("unordered")) {
      std::sort(answer.rows.begin(), answer.rows.end());
    }
    if (step.has("header")) {
      answer.rows.insert(answer.rows.begin(), header_of(answer));
    }
    EXPECT_EQ(answer.rows, step.expected) << (plain ? "with the plain plan" : "with the fast plan");
  }
}

void run_error(const Step& step, TestServer& server) {
  for (const bool plain : {false, true}) {
    const Error error = server.error_of(step.body, {.plain_plan = plain});
    EXPECT_EQ(name_of(error.code()), step.heading.at(1)) << error.what();
    EXPECT_LE(error.position().value_or(0), step.body.size());
    expect_mentions(error.what(), step);
  }
}

void run_file(const std::string& path, const std::vector<Step>& steps, Phase phase) {
  TestServer server;
  bool in_phase = true;
  for (const Step& step : steps) {
    const testing::ScopedTrace trace(path.c_str(), step.line, name_of(phase));
    const std::string& kind = step.heading[0];
    const bool reads = kind == "query" || kind == "error";
    if (reads && !in_phase) {
      server.enter(phase);
    }
    in_phase = reads;
    if (kind == "statement") {
      ASSERT_NO_THROW(run_statements(step, server));
    } else if (kind == "ingest") {
      ASSERT_NO_THROW(run_ingest(step, server));
    } else if (kind == "query") {
      EXPECT_NO_THROW(run_query(step, server));
    } else {
      ASSERT_EQ(kind, "error");
      run_error(step, server);
    }
  }
}

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(kFolder)) {
    names.push_back(file.path().stem());
  }
  std::sort(names.begin(), names.end());
  return names;
}

class Cases : public testing::TestWithParam<std::string> {};

TEST_P(Cases, HoldInEveryPhase) {
  const std::string path = fmt::format("{}/{}.test", kFolder, GetParam());
  const std::vector<Step> steps = read_steps(path);
  ASSERT_FALSE(steps.empty());
  for (const Phase phase : kPhases) {
    if (!HasFailure()) {
      run_file(path, steps, phase);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sql, Cases, testing::ValuesIn(case_names()),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace hermod::test
