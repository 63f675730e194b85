#include <string>

#include "fuzzer.h"
#include "sql/parser.h"
#include "sql/printer.h"
#include "sql/script.h"

namespace hermod::fuzz {

void fuzz(std::string_view input) {
  sql::split_script(input);
  try {
    sql::parse_statement(input);
  } catch (const Error& error) {
    HERMOD_CHECK(error.position().value_or(0) <= input.size());
  }
  // A view is stored as its query's printed text, so that must read back the same.
  const std::string printed = sql::to_sql(sql::parse_query(input));
  try {
    HERMOD_CHECK(sql::to_sql(sql::parse_query(printed)) == printed);
  } catch (const Error& error) {
    HERMOD_CHECK(error.code() == ErrorCode::kLimitExceeded);
  }
}

}  // namespace hermod::fuzz
