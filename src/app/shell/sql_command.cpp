#include "app/shell/sql_command.h"

#include <unistd.h>

#include <array>
#include <cstdio>

#include "app/shell/error_report.h"
#include "app/shell/session.h"
#include "app/shell/shell.h"
#include "sql/script.h"

namespace hermod::app {
namespace {

std::string read_standard_input() {
  std::string text;
  std::array<char, 16 << 10> piece;
  while (std::feof(stdin) == 0) {
    text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), stdin));
    if (std::ferror(stdin) != 0) {
      fail(ErrorCode::kIo, "standard input cannot be read");
    }
  }
  return text;
}

int run_script(Session& session, std::string_view text) {
  sql::Script script = sql::split_script(text);
  if (!script.unfinished.empty()) {
    script.statements.push_back(script.unfinished);
  }
  for (const std::string_view statement : script.statements) {
    try {
      session.print(statement);
    } catch (const Error& error) {
      std::fflush(stdout);
      fmt::print(stderr, "{}", report_error(error, text, statement));
      return 1;
    }
  }
  if (std::fflush(stdout) != 0) {
    fail(ErrorCode::kIo, "standard output cannot be written");
  }
  return 0;
}

}  // namespace

int run_sql(const http::Endpoint& server, const SqlOptions& options) {
  Session session(server, options.statement_options);
  session.set_format(options.format);
  if (options.script) {
    return run_script(session, *options.script);
  }
  if (isatty(STDIN_FILENO) == 0) {
    return run_script(session, read_standard_input());
  }
  run_shell(session);
  return 0;
}

}  // namespace hermod::app
