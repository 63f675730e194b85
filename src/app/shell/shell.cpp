#include "app/shell/shell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "app/shell/error_report.h"
#include "app/shell/line_editor.h"
#include "app/wording.h"
#include "base/printable.h"
#include "query/function/function.h"
#include "query/plan/special_function.h"
#include "sql/script.h"

namespace hermod::app {
namespace {

constexpr std::string_view kHelp = R"(A statement may take several lines, and ends with a semicolon.
Tab completes, Up and Ctrl-R recall, Ctrl-C cancels and Ctrl-D leaves.

  \d               list the tables
  \d TABLE         list a table's columns
  \format FORMAT   print as table, csv, json, ndjson or spreadsheet
  \q               leave
)";

std::atomic<const Session*> interruptible = nullptr;
std::atomic<bool> interrupted = false;

void on_interrupt(int /*signal*/) {
  interrupted = true;
  if (const Session* session = interruptible) {
    session->interrupt();
  }
}

std::string history_file() {
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : fmt::format("{}/.hermod_history", home);
}

/// As CREATE SOURCE may, in librdkafka's settings.
bool may_hold_secret(const std::string& text) {
  const std::string lower = absl::AsciiStrToLower(text);
  return absl::StrContains(lower, ".password") || absl::StrContains(lower, ".secret") ||
         absl::StrContains(lower, ".key.pem");
}

std::string describe(const ResultSummary& summary) {
  std::string text = "Done";
  if (summary.rows) {
    text = count_of(*summary.rows, "row");
  } else if (summary.stats.rows_changed > 0) {
    text = count_of(summary.stats.rows_changed, "row") + " changed";
  }
  text += " in " + describe_seconds(summary.stats.elapsed_ms / 1000);
  if (summary.stats.rows_scanned > 0) {
    text += fmt::format(" ({} scanned)", count_of(summary.stats.rows_scanned, "row"));
  }
  return text;
}

class Shell {
 public:
  explicit Shell(Session& session)
      : session_(session),
        editor_(history_file(), [this](std::string_view prefix) { return complete(prefix); }) {
    interruptible = &session;
    // Without SA_RESTART, so that Ctrl-C also ends the wait for a key.
    struct sigaction action {};
    action.sa_handler = on_interrupt;
    sigaction(SIGINT, &action, nullptr);
  }

  ~Shell() { interruptible = nullptr; }

  void run() {
    while (!leaving_) {
      interrupted = false;
      const LineEditor::Outcome outcome =
          editor_.read(typed_.empty() ? "hermod> " : "     -> ", typed_);
      if (outcome == LineEditor::Outcome::kLine) {
        run_if_complete();
      } else {
        fmt::print("\n");
        typed_.clear();
        // libedit reports Ctrl-C during a search of the history as the end of the input.
        leaving_ = outcome == LineEditor::Outcome::kEnd && !interrupted;
      }
    }
  }

 private:
  void run_if_complete() {
    const std::string text(absl::StripAsciiWhitespace(typed_));
    const std::string word = absl::AsciiStrToLower(absl::StripSuffix(text, ";"));
    const bool is_command =
        text.starts_with('\\') || word == "help" || word == "exit" || word == "quit";
    const sql::Script script = sql::split_script(text);
    if (!is_command && !script.unfinished.empty()) {
      return;
    }
    typed_.clear();
    if (!text.empty() && !may_hold_secret(text)) {
      editor_.remember(text);
    }
    if (is_command) {
      run_command(std::string(absl::StripSuffix(text, ";")));
      return;
    }
    for (const std::string_view statement : script.statements) {
      if (!run_statement(text, statement)) {
        break;
      }
    }
  }

  void run_command(const std::string& text) {
    const std::string command = absl::AsciiStrToLower(text.substr(0, text.find(' ')));
    const std::string argument(absl::StripAsciiWhitespace(text.substr(command.size())));
    if (command == "\\q" || command == "exit" || command == "quit") {
      leaving_ = true;
    } else if (command == "\\d") {
      const std::string statement = argument.empty() ? "SHOW TABLES" : "DESCRIBE " + argument;
      run_statement(statement, statement);
    } else if (command == "\\format") {
      set_format(argument);
    } else {
      fmt::print("{}", kHelp);
    }
  }

  void set_format(const std::string& format) {
    try {
      session_.set_format(format);
    } catch (const Error& error) {
      fmt::print(stderr, "error: {}, or table\n", printable(error.what()));
    }
  }

  /// Returns whether it succeeded.
  bool run_statement(std::string_view text, std::string_view statement) {
    names_.clear();
    interrupted = false;
    std::string report;
    try {
      const http::Clock::time_point started = http::Clock::now();
      const std::optional<ResultSummary> summary = session_.print(statement);
      const std::chrono::duration<double> elapsed = http::Clock::now() - started;
      fmt::print("{}\n\n", summary ? describe(*summary) : describe_seconds(elapsed.count()));
      return true;
    } catch (const Error& error) {
      report = report_error(error, text, statement);
    } catch (const std::exception& error) {
      report = fmt::format("error: {}\n", printable(error.what()));
    }
    std::fflush(stdout);
    fmt::print(stderr, "{}\n", interrupted ? " Cancelled\n" : report);
    return false;
  }

  /// Keywords follow the case in which they are being typed.
  std::vector<std::string> complete(std::string_view prefix_view) {
    const std::string prefix(prefix_view);
    std::set<std::string> words;
    for (const std::string_view keyword : sql::keywords()) {
      const std::string upper(keyword);
      words.insert(absl::ascii_islower(prefix.back()) ? absl::AsciiStrToLower(upper) : upper);
    }
    for (const auto& functions : {query::function_names(), query::listed_names()}) {
      for (const std::string& function : functions) {
        words.insert(function + "(");
      }
    }
    words.insert(names().begin(), names().end());
    std::erase_if(
        words, [&](const std::string& word) { return !absl::StartsWithIgnoreCase(word, prefix); });
    return {words.begin(), words.end()};
  }

  /// Of tables and columns, fetched when first needed after each statement.
  const std::vector<std::string>& names() {
    if (names_.empty()) {
      try {
        for (const Row& row : session_.fetch(kNamesQuery)) {
          names_.push_back(row.front().value_or(""));
        }
      } catch (const std::exception&) {
        // Keywords are still completed, and the next statement will tell what is wrong.
        names_.clear();
      }
    }
    return names_;
  }

  static constexpr std::string_view kNamesQuery =
      "SELECT DISTINCT table_name FROM _columns UNION ALL SELECT DISTINCT name FROM _columns";

  Session& session_;
  LineEditor editor_;
  std::string typed_;
  std::vector<std::string> names_;
  bool leaving_ = false;
};

}  // namespace

void run_shell(Session& session) {
  const std::size_t tables = session.fetch("SHOW TABLES").size();
  fmt::print("Connected to Hermod, which has {}. Type help for help.\n", count_of(tables, "table"));
  Shell(session).run();
}

}  // namespace hermod::app
