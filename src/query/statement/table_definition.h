#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sql/statement.h"
#include "table/definition.h"

/// Between a table's definition and the SQL that declares it.
namespace hermod::query {

table::TableDefinition definition_of(const sql::CreateTable& statement);
ColumnDef column_of(const sql::ColumnDeclaration& declaration);
/// For ALTER TABLE SET.
table::TableOptions changed_options(table::TableDefinition definition,
                                    std::span<const sql::Option> changes);

/// Statements that make the same thing again. Inferred columns are written as declared ones.
std::string create_table_sql(const table::TableDefinition& definition);
std::string create_index_sql(const table::TableDefinition& definition,
                             const index::CoveringIndex& index);
std::string create_view_sql(std::string_view name, std::string_view query);

std::vector<std::string> column_names_of(const Schema& schema);
/// Throws kUnknownColumn, suggesting the nearest name.
ColumnId column_named(const sql::Name& name, const Schema& schema);
/// Also refuses a column that is named twice.
std::vector<ColumnId> columns_named(std::span<const sql::Name> names, const Schema& schema);

}  // namespace hermod::query
