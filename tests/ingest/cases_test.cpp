// Runs the cases in cases/*.test, each by every way in: as requests, in the pieces that
// `hermod load` would cut, and as Kafka messages.
//
//   case TITLE              starts a case, with no table
//   declare COLUMNS         see TestDatabase::declare
//   write NAME=VALUE&...    then the body
//   rejects LINE TEXT       what that write says; every reject and warning must be listed
//   warns TEXT
//   fails TEXT              the write as a whole
//   holds                   then the table's header and its rows, in any order
//
// The lines of a body or a table begin with "> ". In them <TAB>, <CR>, <LF>, <BOM> and <0xNN>
// stand for bytes, and <END> drops the last line end.

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "ingest/kafka/message_batch.h"
#include "ingest/splitter.h"
#include "ingest/target.h"
#include "ingest/test_database.h"

namespace hermod::ingest::test {
namespace {

using testing::HasSubstr;

struct WriteStep {
  Settings settings;
  std::string body;
  std::vector<RowError> rejects;
  Lines warnings;
  std::string failure;
};

struct Case {
  std::string title;
  std::string declared;
  std::vector<WriteStep> writes;
  Lines table;
};

std::string with_bytes(const std::string& written) {
  std::string text = absl::StrReplaceAll(written, {{"<TAB>", "\t"},
                                                   {"<CR>", "\r"},
                                                   {"<LF>", "\n"},
                                                   {"<BOM>", "\xef\xbb\xbf"},
                                                   {"<END>\n", ""}});
  for (std::size_t at = text.find("<0x"); at != std::string::npos; at = text.find("<0x", at)) {
    text.replace(at, 6, 1, static_cast<char>(std::stoi(text.substr(at + 3, 2), nullptr, 16)));
  }
  return text;
}

/// Drops the spaces that align a table's columns.
std::string table_line(const std::string& written) {
  Lines cells = absl::StrSplit(written, " | ");
  for (std::string& cell : cells) {
    absl::StripAsciiWhitespace(&cell);
  }
  return with_bytes(absl::StrJoin(cells, " | "));
}

Settings settings_of(const std::string& text) {
  Settings settings;
  for (const std::string& pair : Lines(absl::StrSplit(text, '&', absl::SkipEmpty()))) {
    settings.emplace_back(pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1));
  }
  return settings;
}

std::vector<Case> read_cases(const std::filesystem::path& path) {
  std::vector<Case> cases;
  std::ifstream file(path);
  bool is_in_table = false;
  for (std::string line; std::getline(file, line);) {
    const std::string word = line.substr(0, line.find(' '));
    const std::string rest = line.substr(std::min(word.size() + 1, line.size()));
    if (word == "case") {
      cases.push_back({.title = rest});
    } else if (word == "declare") {
      cases.back().declared = rest;
    } else if (word == "write") {
      cases.back().writes.push_back({.settings = settings_of(rest)});
    } else if (word == "rejects") {
      cases.back().writes.back().rejects.push_back(
          {std::stoul(rest), rest.substr(rest.find(' ') + 1)});
    } else if (word == "warns") {
      cases.back().writes.back().warnings.push_back(rest);
    } else if (word == "fails") {
      cases.back().writes.back().failure = rest;
    } else if (word == ">" && is_in_table) {
      cases.back().table.push_back(table_line(rest));
    } else if (word == ">") {
      cases.back().writes.back().body += with_bytes(rest + '\n');
    } else if (word != "holds" && word != "#" && !word.empty()) {
      ADD_FAILURE() << "cannot read: " << line;
    }
    is_in_table = word == "holds" || (is_in_table && word == ">");
  }
  return cases;
}

void expect_rejects(const std::vector<RowError>& errors, const WriteStep& step) {
  Lines said;
  std::vector<testing::Matcher<std::string>> wanted;
  for (const RowError& error : errors) {
    said.push_back(fmt::format("{}: {}", error.line, error.message));
  }
  for (const RowError& error : step.rejects) {
    wanted.push_back(testing::AllOf(testing::StartsWith(fmt::format("{}: ", error.line)),
                                    HasSubstr(error.message)));
  }
  EXPECT_THAT(said, testing::ElementsAreArray(wanted));
}

class CasesTest : public testing::TestWithParam<const char*> {
 protected:
  using Writer = void (CasesTest::*)(const WriteStep&);

  void run(const Case& test) {
    SCOPED_TRACE(test.title);
    start_table(test, "requests");
    write_all(test, &CasesTest::write_request);
    const table::TablePtr whole = database_.get().find_table(table_);
    if (whole == nullptr) {
      return;
    }
    start_table(test, "messages");
    write_all(test, &CasesTest::write_message);

    // A column's type comes from the batch that brings it, and these batches are tiny.
    table_ = test.title + " in pieces";
    database_.get().create_table({.name = table_, .schema = whole->schema()});
    write_all(test, &CasesTest::write_pieces);
  }

  void expect_table(const Case& test, const std::string& table) {
    if (test.table.empty()) {
      EXPECT_THAT(database_.rows(table), testing::IsEmpty()) << table;
      return;
    }
    Lines rows(test.table.begin() + 1, test.table.end());
    std::sort(rows.begin(), rows.end());
    EXPECT_EQ(database_.header(table), test.table.front()) << table;
    EXPECT_EQ(database_.rows(table), rows) << table;
  }

  TestDatabase database_;

 private:
  void start_table(const Case& test, const std::string& way) {
    table_ = test.title + " in " + way;
    if (!test.declared.empty()) {
      database_.declare(table_, test.declared);
    }
  }

  void write_all(const Case& test, Writer writer) {
    for (const WriteStep& step : test.writes) {
      if (step.failure.empty() || writer == &CasesTest::write_request) {
        EXPECT_THAT(failure_of([&] { (this->*writer)(step); }),
                    HasSubstr(step.failure.empty() ? "no failure" : step.failure));
      }
    }
    expect_table(test, table_);
  }

  void write_request(const WriteStep& step) {
    const WriteReply reply = database_.write(table_, step.body, step.settings);
    expect_rejects(reply.errors, step);
    std::vector<testing::Matcher<std::string>> warnings;
    for (const std::string& warning : step.warnings) {
      warnings.push_back(HasSubstr(warning));
    }
    EXPECT_THAT(reply.warnings, testing::ElementsAreArray(warnings));
  }

  void write_message(const WriteStep& step) {
    MessageBatch messages({.write = WriteOptions::parse(step.settings)});
    messages.add({.value = step.body});
    Target target(database_.get(), table_);
    DecodedBatch batch = messages.decode(target.schema(), database_.get().clock().timestamp());
    attach_rejects(batch, [](std::uint32_t /*message*/, std::uint64_t /*line*/) { return ""; });
    target.table().write(std::move(batch.write));
  }

  void write_pieces(const WriteStep& step) {
    SCOPED_TRACE("in pieces");
    std::vector<RowError> errors;
    Splitter splitter(WriteOptions::parse(step.settings), 4, [&](const Piece& piece) {
      const WriteReply reply =
          database_.write(table_, view_of(piece.body), piece.options.to_settings());
      errors.insert(errors.end(), reply.errors.begin(), reply.errors.end());
    });
    splitter.feed(step.body);
    splitter.finish();
    expect_rejects(errors, step);
  }

  std::string table_;
};

TEST_P(CasesTest, GiveTheirTablesAlsoAfterACrash) {
  const std::vector<Case> cases = read_cases(fmt::format("tests/ingest/cases/{}.test", GetParam()));
  ASSERT_FALSE(cases.empty());
  for (const Case& test : cases) {
    run(test);
  }
  database_.crash();
  for (const Case& test : cases) {
    expect_table(test, test.title + " in requests");
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, CasesTest,
                         testing::Values("json", "types", "times", "changes", "csv", "text",
                                         "logfmt"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace hermod::ingest::test
