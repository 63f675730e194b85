#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sql/statement.h"
#include "table/definition.h"

/// From the SQL that declares a table to its definition.
namespace hermod::query {

table::TableDefinition definition_of(const sql::CreateTable& statement);
ColumnDef column_of(const sql::ColumnDeclaration& declaration);
/// For ALTER TABLE SET.
table::TableOptions changed_options(table::TableDefinition definition,
                                    std::span<const sql::Option> changes);

std::vector<std::string> column_names_of(const Schema& schema);
/// Throws kUnknownColumn, suggesting the nearest name.
ColumnId column_named(const sql::Name& name, const Schema& schema);
/// Also refuses a column that is named twice.
std::vector<ColumnId> columns_named(std::span<const sql::Name> names, const Schema& schema);

}  // namespace hermod::query
