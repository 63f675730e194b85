#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "app/shell/error_report.h"
#include "app/shell/result_reader.h"
#include "app/shell/table_printer.h"

namespace hermod::app {
namespace {

constexpr std::string_view kReply =
    R"({"columns":[{"name":"n","type":"BIGINT"},{"name":"city","type":"TEXT"},)"
    R"({"name":"ok","type":"BOOLEAN"}],"rows":[
[9007199254740993,"東京",true],
[null,"a\n\u001b[2J]",false]
],"stats":{"elapsed_ms":0.400,"rows_scanned":128,"rows_changed":0}}
)";

std::string printed(std::optional<std::size_t> terminal_width) {
  char* data = nullptr;
  std::size_t size = 0;
  std::FILE* out = open_memstream(&data, &size);
  TablePrinter printer(out, terminal_width);
  ResultReader reader(printer);
  reader.read(kReply);
  printer.finish();
  EXPECT_EQ(reader.summary().rows, 2);
  std::fclose(out);
  std::string text(data, size);
  std::free(data);
  return "\n" + text;
}

TEST(Table, AlignsByDisplayWidthAndDisarmsControlCharacters) {
  EXPECT_EQ(printed(std::nullopt), R"(
               n │ city     │ ok
─────────────────┼──────────┼──────
9007199254740993 │ 東京     │ true
            NULL │ a        │ false
                 │ \x1b[2J] │ )"
                                   "\n");
}

TEST(Table, BecomesRecordsOnANarrowTerminal) {
  EXPECT_EQ(printed(30), R"(
─────┬─ row 1
n    │ 9007199254740993
city │ 東京
ok   │ true
─────┬─ row 2
n    │ NULL
city │ a
     │ \x1b[2J]
ok   │ false
)");
}

TEST(ErrorReport, PutsACaretUnderTheFault) {
  const std::string_view script = "SELECT 1;\nSELECT\n\t'東京', statsu\nFROM t";
  const std::string_view statement = script.substr(10);
  const Error error(ErrorCode::kUnknownColumn, "no such column", statement.find("statsu"));
  EXPECT_EQ(report_error(error, script, statement),
            "error: no such column\n"
            "line 3:  '東京', statsu\n"
            "                 ^\n");
}

TEST(ErrorReport, ShowsOnlyTheNeighbourhoodOfALongLine) {
  const std::string script = std::string(500, 'a') + "!" + std::string(500, 'b');
  const std::string report = report_error(Error(ErrorCode::kSyntax, "no", 500), script, script);
  EXPECT_EQ(report, "error: no\nline 1: ..." + std::string(50, 'a') + "!" + std::string(24, 'b') +
                        "...\n" + std::string(61, ' ') + "^\n");
}

}  // namespace
}  // namespace hermod::app
