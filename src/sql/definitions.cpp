// CREATE, ALTER and DROP.

#include <absl/strings/ascii.h>

#include <set>

#include "base/conversion.h"
#include "base/error.h"
#include "sql/grammar.h"

namespace hermod::sql {
namespace {

bool accept_if_not_exists(Cursor& in) {
  if (!in.token().is("IF") || !in.next_token().is("NOT")) {
    return false;
  }
  in.take();
  in.take();
  in.expect("EXISTS");
  return true;
}

std::string read_option_value(Cursor& in) {
  const Token token = in.token();
  if (token.is("TRUE") || token.is("FALSE")) {
    return in.take().is("TRUE") ? "true" : "false";
  }
  if (token.kind == TokenKind::kInteger || token.kind == TokenKind::kDecimal) {
    return std::string(in.take().text);
  }
  if (token.kind != TokenKind::kParameter) {
    return in.take_string("a number or a value in single quotes");
  }
  const Value value = in.take_parameter();
  if (value.is_null() || !is_string(value.type())) {
    fail_at(token.position, ErrorCode::kBadRequest, "an option's parameter must be a string");
  }
  return value.as_string();
}

std::vector<Option> read_options(Cursor& in) {
  std::vector<Option> options;
  std::set<std::string> seen;
  in.expect("(");
  do {
    Option option{.name = in.take_dotted_name("the name of an option")};
    absl::AsciiStrToLower(&option.name.text);
    if (!seen.insert(option.name.text).second) {
      fail_at(option.name.position, ErrorCode::kSyntax, "the option {} is given twice",
              quoted_excerpt(option.name.text));
    }
    in.expect("=");
    option.value_position = in.position();
    option.value = read_option_value(in);
    options.push_back(std::move(option));
  } while (in.accept(",") && !in.at(")"));
  in.expect(")");
  return options;
}

void take_primary_key(Cursor& in, const std::vector<Name>& key_so_far) {
  if (!key_so_far.empty()) {
    fail_at(in.position(), ErrorCode::kSyntax,
            "a table has one primary key; write PRIMARY KEY (a, b) for one of several columns");
  }
  in.take();
  in.expect("KEY");
}

ColumnDeclaration read_column_declaration(Cursor& in, std::vector<Name>& primary_key) {
  ColumnDeclaration column{.name = in.take_dotted_name("a column name")};
  column.type = read_type(in).type;
  while (true) {
    if (in.at("PRIMARY")) {
      take_primary_key(in, primary_key);
      primary_key.push_back(column.name);
    } else if (in.accept("NOT")) {
      in.expect("NULL");
      column.not_null = true;
    } else if (!in.accept("NULL")) {
      return column;
    }
  }
}

void read_columns(Cursor& in, CreateTable& table) {
  do {
    if (in.token().is("PRIMARY") && in.next_token().is("KEY")) {
      take_primary_key(in, table.primary_key);
      table.primary_key = read_name_list(in);
    } else {
      table.columns.push_back(read_column_declaration(in, table.primary_key));
    }
  } while (in.accept(",") && !in.at(")"));
  in.expect(")");
}

PartitionUnit read_partition_unit(Cursor& in) {
  for (const auto& [word, unit] :
       {std::pair{"HOUR", PartitionUnit::kHour}, std::pair{"DAY", PartitionUnit::kDay},
        std::pair{"MONTH", PartitionUnit::kMonth}, std::pair{"YEAR", PartitionUnit::kYear}}) {
    if (in.accept(word)) {
      return unit;
    }
  }
  return PartitionUnit::kValue;
}

PartitionClause read_partition_by(Cursor& in) {
  in.expect("BY");
  PartitionClause clause{.unit = read_partition_unit(in)};
  in.expect("(");
  clause.column = in.take_dotted_name("a column name");
  in.expect(")");
  return clause;
}

SortKey read_sort_key(Cursor& in) {
  SortKey key{.column = in.take_dotted_name("a column name")};
  key.descending = !in.accept("ASC") && in.accept("DESC");
  return key;
}

/// With or without parentheses.
std::vector<SortKey> read_sort_keys(Cursor& in) {
  const bool parenthesized = in.accept("(");
  std::vector<SortKey> keys;
  do {
    keys.push_back(read_sort_key(in));
  } while (in.accept(","));
  if (parenthesized) {
    in.expect(")");
  }
  return keys;
}

TierClause read_tier_by(Cursor& in) {
  in.expect("BY");
  TierClause clause{.score = read_sort_key(in)};
  in.expect("INTO");
  clause.tiers = read_integer(in, "the number of tiers");
  if (in.accept("CLUSTER")) {
    in.expect("BY");
    clause.cluster_by = in.take_dotted_name("a column name");
  }
  return clause;
}

/// In any order, each at most once.
void read_table_clauses(Cursor& in, CreateTable& table) {
  while (true) {
    if (!table.partition_by && in.accept("PARTITION")) {
      table.partition_by = read_partition_by(in);
    } else if (table.order_by.empty() && in.accept("ORDER")) {
      in.expect("BY");
      table.order_by = read_sort_keys(in);
    } else if (!table.tier_by && in.accept("TIER")) {
      table.tier_by = read_tier_by(in);
    } else if (table.options.empty() && in.accept("WITH")) {
      table.options = read_options(in);
    } else {
      return;
    }
  }
}

/// `AS query`, whose text is stored and so must stand by itself.
template <typename Definition>
void read_stored_query(Cursor& in, Definition& definition) {
  in.expect("AS");
  const std::size_t start = in.position();
  const std::size_t parameters_before = in.parameters_taken();
  definition.query = std::make_shared<const Query>(read_query(in));
  definition.query_text = in.text_since(start);
  if (in.parameters_taken() != parameters_before) {
    fail_at(start, ErrorCode::kBadRequest,
            "a stored query cannot have parameters; write their values into it");
  }
}

CreateTable read_create_table(Cursor& in) {
  CreateTable table{.if_not_exists = accept_if_not_exists(in)};
  table.name = in.take_dotted_name("a table name");
  if (in.accept("(")) {
    read_columns(in, table);
  }
  read_table_clauses(in, table);
  if (table.columns.empty() || in.token().is("AS")) {
    read_stored_query(in, table);
  }
  return table;
}

CreateView read_create_view(Cursor& in) {
  CreateView view{.if_not_exists = accept_if_not_exists(in)};
  view.name = in.take_dotted_name("a view name");
  read_stored_query(in, view);
  return view;
}

CreateSource read_create_source(Cursor& in) {
  CreateSource source{.if_not_exists = accept_if_not_exists(in)};
  source.name = in.take_dotted_name("a source name");
  in.expect("INTO");
  source.table = in.take_dotted_name("a table name");
  in.expect("FROM");
  in.expect("KAFKA");
  source.options = read_options(in);
  return source;
}

CreateIndex read_create_index(Cursor& in) {
  CreateIndex index{.if_not_exists = accept_if_not_exists(in)};
  index.name = in.take_dotted_name("an index name");
  in.expect("ON");
  index.table = in.take_dotted_name("a table name");
  index.keys = read_sort_keys(in);
  if (in.accept("INCLUDE")) {
    index.included = read_name_list(in);
  }
  return index;
}

ObjectKind read_object_kind(Cursor& in) {
  for (const auto& [word, kind] :
       {std::pair{"TABLE", ObjectKind::kTable}, std::pair{"VIEW", ObjectKind::kView},
        std::pair{"SOURCE", ObjectKind::kSource}, std::pair{"INDEX", ObjectKind::kIndex}}) {
    if (in.accept(word)) {
      return kind;
    }
  }
  in.fail_unexpected();
}

}  // namespace

Statement read_create(Cursor& in) {
  if (in.token().is("OR")) {
    in.take();
    in.expect("REPLACE");
    in.expect("VIEW");
    CreateView view = read_create_view(in);
    view.or_replace = true;
    return view;
  }
  switch (read_object_kind(in)) {
    case ObjectKind::kTable:
      return read_create_table(in);
    case ObjectKind::kView:
      return read_create_view(in);
    case ObjectKind::kSource:
      return read_create_source(in);
    case ObjectKind::kIndex:
      break;
  }
  return read_create_index(in);
}

Statement read_alter(Cursor& in) {
  in.expect("TABLE");
  Name table = in.take_dotted_name("a table name");
  if (in.accept("SET")) {
    return SetTableOptions{std::move(table), read_options(in)};
  }
  in.expect("ADD");
  in.accept("COLUMN");
  AddColumn add{.table = std::move(table), .if_not_exists = accept_if_not_exists(in)};
  std::vector<Name> primary_key;
  add.column = read_column_declaration(in, primary_key);
  if (!primary_key.empty()) {
    fail_at(add.column.name.position, ErrorCode::kBadRequest,
            "a primary key can only be declared by CREATE TABLE");
  }
  return add;
}

Statement read_drop(Cursor& in) {
  Drop drop{.kind = read_object_kind(in)};
  if (in.token().is("IF") && in.next_token().is("EXISTS")) {
    in.take();
    in.take();
    drop.if_exists = true;
  }
  drop.name = in.take_dotted_name("a name");
  return drop;
}

}  // namespace hermod::sql
