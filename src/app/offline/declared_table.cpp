#include "app/offline/declared_table.h"

#include "app/load/input_file.h"
#include "base/conversion.h"
#include "base/error.h"
#include "query/statement/table_definition.h"
#include "sql/parser.h"
#include "table/offline/fit.h"

namespace hermod::app {
namespace {

std::string read_statement(const std::string& path) {
  std::string text;
  const auto append = [&](std::string_view bytes) {
    text += bytes;
    if (text.size() > sql::kMaxStatementBytes) {
      fail(ErrorCode::kTooLarge, "it is too long for a statement");
    }
  };
  InputFile(path).read(append, [](std::size_t /*bytes*/) {});
  return text;
}

std::string as_json_string(std::string_view text) {
  std::string json;
  append_json_string(text, json);
  return json;
}

}  // namespace

table::TableDefinition read_declared_table(const std::string& path) {
  try {
    const sql::Statement statement = sql::parse_statement(read_statement(path));
    const auto* create = std::get_if<sql::CreateTable>(&statement);
    if (create == nullptr) {
      fail(ErrorCode::kBadRequest, "it must hold one CREATE TABLE");
    }
    table::check_takes_builds({.name = create->name.text, .query = create->query_text});
    const table::TableDefinition definition = query::definition_of(*create);
    table::validate(definition);
    return definition;
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", path, error.what());
  }
}

std::string describe_as_json(const table::TableDefinition& definition) {
  std::string tiering = "null";
  if (definition.tiering) {
    const ColumnDef& score = definition.schema->column(definition.tiering->score.column);
    tiering = fmt::format(R"({{"score": {}, "type": "{}", "descending": {}, "tiers": {}}})",
                          as_json_string(score.name), name_of(score.type),
                          definition.tiering->score.descending, definition.tiering->tiers);
  }
  return fmt::format(R"({{"version": 1, "table": {}, "tiering": {}}})",
                     as_json_string(definition.name), tiering);
}

}  // namespace hermod::app
