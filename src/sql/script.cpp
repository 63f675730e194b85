#include "sql/script.h"

#include <optional>

#include "sql/lexer.h"

namespace hermod::sql {

Script split_script(std::string_view text) {
  Script script;
  std::optional<std::size_t> start;
  for (Token token = token_at(text, 0); token.kind != TokenKind::kEnd;
       token = token_at(text, token.end())) {
    if (!token.is(";")) {
      start = start.value_or(token.position);
    } else if (start) {
      script.statements.push_back(text.substr(*start, token.position - *start));
      start.reset();
    }
  }
  script.unfinished = text.substr(start.value_or(text.size()));
  return script;
}

}  // namespace hermod::sql
