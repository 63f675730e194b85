#include "sql/parser.h"

#include <array>

#include "sql/grammar.h"

namespace hermod::sql {
namespace {

Name read_table_name(Cursor& in) {
  return in.take_dotted_name("a table name");
}

std::optional<Expr> accept_where(Cursor& in) {
  return in.accept("WHERE") ? std::optional(read_expression(in)) : std::nullopt;
}

Statement read_insert(Cursor& in) {
  in.expect("INTO");
  Insert insert{.table = read_table_name(in)};
  if (in.at("(") && !in.next_token().is("SELECT") && !in.next_token().is("WITH")) {
    insert.columns = read_name_list(in);
  }
  if (in.at("VALUES")) {
    insert.rows = read_values(in);
  } else {
    insert.query = std::make_shared<const Query>(read_query(in));
  }
  return insert;
}

Statement read_update(Cursor& in) {
  Update update{.table = read_table_name(in)};
  in.expect("SET");
  do {
    Name column = in.take_dotted_name("a column name");
    in.expect("=");
    update.assignments.push_back({std::move(column), read_expression(in)});
  } while (in.accept(","));
  update.where = accept_where(in);
  return update;
}

Statement read_delete(Cursor& in) {
  in.expect("FROM");
  return Delete{read_table_name(in), accept_where(in)};
}

Statement read_explain(Cursor& in) {
  return Explain{in.accept("ANALYZE"), read_query(in)};
}

Statement read_show(Cursor& in) {
  if (in.accept("TABLES")) {
    return ShowTables{};
  }
  in.expect("CREATE");
  if (!in.accept("VIEW")) {
    in.expect("TABLE");
  }
  return ShowCreate{read_table_name(in)};
}

Statement read_describe(Cursor& in) {
  if (at_query(in)) {
    return Describe{.query = std::make_shared<const Query>(read_query(in))};
  }
  in.accept("TABLE");
  return Describe{read_table_name(in)};
}

template <TableAction Action>
Statement read_maintenance(Cursor& in) {
  in.expect("TABLE");
  return MaintainTable{Action, read_table_name(in)};
}

template <typename Command>
Statement read_source_command(Cursor& in) {
  in.expect("SOURCE");
  return Command{in.take_dotted_name("a source name")};
}

Statement read_kill(Cursor& in) {
  in.expect("QUERY");
  return KillQuery{read_integer(in, "the id that _queries shows")};
}

Statement read_backup(Cursor& in) {
  in.expect("TO");
  return Backup{in.take_string("the backup's name in single quotes")};
}

Statement read_attach(Cursor& in) {
  std::string build = in.take_string("the build's name in single quotes");
  in.expect("TO");
  in.expect("TABLE");
  return Attach{std::move(build), read_table_name(in)};
}

struct Verb {
  std::string_view keyword;
  Statement (*read_rest)(Cursor&);
};

constexpr auto kVerbs = std::to_array<Verb>({
    {"INSERT", read_insert},
    {"UPDATE", read_update},
    {"DELETE", read_delete},
    {"CREATE", read_create},
    {"ALTER", read_alter},
    {"DROP", read_drop},
    {"EXPLAIN", read_explain},
    {"SHOW", read_show},
    {"DESCRIBE", read_describe},
    {"DESC", read_describe},
    {"COMMIT", read_maintenance<TableAction::kCommit>},
    {"FLUSH", read_maintenance<TableAction::kFlush>},
    {"OPTIMIZE", read_maintenance<TableAction::kOptimize>},
    {"OFFLOAD", read_maintenance<TableAction::kOffload>},
    {"REBUILD", read_maintenance<TableAction::kRebuild>},
    {"REFRESH", read_maintenance<TableAction::kRefresh>},
    {"ROLLBACK", read_maintenance<TableAction::kRollback>},
    {"PAUSE", read_source_command<PauseSource>},
    {"RESUME", read_source_command<ResumeSource>},
    {"KILL", read_kill},
    {"BACKUP", read_backup},
    {"ATTACH", read_attach},
});

Statement read_statement(Cursor& in) {
  if (in.at("SELECT") || in.at("WITH") || in.at("FROM") || in.at("VALUES") || in.at("(")) {
    return read_query(in);
  }
  for (const Verb& verb : kVerbs) {
    if (in.accept(verb.keyword)) {
      return verb.read_rest(in);
    }
  }
  in.fail_expected("a statement such as SELECT, INSERT, CREATE or SHOW TABLES");
}

template <typename Rule>
auto parse_whole(std::string_view text, std::span<const Value> parameters, Rule rule) {
  Cursor in(text, parameters);
  auto tree = rule(in);
  in.expect_end();
  return tree;
}

}  // namespace

Statement parse_statement(std::string_view text, std::span<const Value> parameters) {
  return parse_whole(text, parameters, read_statement);
}

Query parse_query(std::string_view text) {
  return parse_whole(text, {}, read_query);
}

Expr parse_expression(std::string_view text) {
  return parse_whole(text, {}, read_expression);
}

std::size_t estimated_tree_bytes(std::string_view text) {
  constexpr std::size_t kLongStatementBytes = std::size_t{16} << 10;
  if (text.size() < kLongStatementBytes || text.size() > kMaxStatementBytes) {
    return 0;
  }
  std::size_t bytes = text.size();
  for (Token token = token_at(text, 0); token.kind != TokenKind::kEnd;
       token = token_at(text, token.end())) {
    const bool is_punctuation = token.is(",") || token.is("(") || token.is(")");
    bytes += is_punctuation ? 0 : sizeof(Expr);
  }
  return bytes;
}

}  // namespace hermod::sql
