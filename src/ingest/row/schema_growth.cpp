#include "ingest/row/schema_growth.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/letter_case.h"
#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

constexpr auto kTimeNames =
    std::to_array<std::string_view>({"@timestamp", "timestamp", "ts", "time", "created_at"});

bool holds_inexact_double(const DocColumn& column) {
  constexpr std::int64_t kAlwaysExact = std::int64_t{1} << 53;
  return std::any_of(column.slots.begin(), column.slots.end(), [](std::int64_t value) {
    return (value > kAlwaysExact || value < -kAlwaysExact) && !exact_double(value);
  });
}

Field* find_field(Fields& fields, std::string_view name) {
  Field* found = nullptr;
  for (Field& field : fields.all()) {
    const bool is_match =
        found == nullptr ? folded(field.name) == folded(name) : field.name == name;
    if (is_match && !field.profile.is_empty()) {
      found = &field;
    }
  }
  return found;
}

class Grower {
 public:
  explicit Grower(RowBuilder& rows) : rows_(rows) {}

  SchemaGrowth grow(std::string_view time_field) && {
    const bool is_new_table = rows_.schema().columns().empty() && rows_.row_count() > 0;
    const Field* time = is_new_table ? &choose_time_field(time_field) : nullptr;
    for (const Field& field : rows_.fields().all()) {
      if (&field == time) {
        const ColumnId id = add_column(field, Type::kTimestamp);
        schema().time_column = id;
      } else if (field.column != nullptr) {
        update_column(field);
      } else if (!field.profile.is_empty()) {
        infer_column(field);
      }
    }
    growth_.schema = std::move(changed_);
    return std::move(growth_);
  }

 private:
  Schema& schema() {
    if (changed_ == nullptr) {
      changed_ = std::make_shared<Schema>(rows_.schema());
    }
    return *changed_;
  }

  Field& choose_time_field(std::string_view named) {
    Fields& fields = rows_.fields();
    if (!named.empty()) {
      if (Field* field = find_field(fields, named)) {
        return *field;
      }
      growth_.warnings.push_back(fmt::format(
          "no row has the time field \"{}\", so they got their time of arrival", named));
      return fields.named(named);
    }
    const Field* unusable = nullptr;
    for (const std::string_view name : kTimeNames) {
      Field* field = find_field(fields, name);
      if (field != nullptr && field->profile.holds_times()) {
        return *field;
      }
      unusable = unusable != nullptr ? unusable : field;
    }
    if (unusable != nullptr && !unusable->profile.holds_ambiguous_dates()) {
      growth_.warnings.push_back(fmt::format(
          "\"{}\" does not look like times, so the table's time is that of arrival, in \"{}\"; the "
          "options time and time_format choose otherwise",
          unusable->name, kAddedTimeColumn));
    }
    return fields.named(kAddedTimeColumn);
  }

  ColumnId add_column(const Field& field, Type type) {
    growth_.moves_values = true;
    return schema().add({.name = field.name, .type = type});
  }

  void infer_column(const Field& field) {
    const Type type = field.profile.type_for(field.name);
    if (field.name == kExtraColumn) {
      add_column(field, Type::kText);
    } else if (field.is_reserved) {
      add_column(field, is_string(type) ? type : Type::kVarchar);
    } else if (schema().columns().size() < kMaxColumns) {
      add_column(field, type);
      explain_text(field);
    } else if (!std::exchange(has_overflowed_, true)) {
      growth_.warnings.push_back(
          fmt::format("the table has reached {} columns; further fields are kept as JSON in \"{}\"",
                      kMaxColumns, kExtraColumn));
    }
  }

  /// Warns of a column that holds text where numbers or times were probably meant.
  void explain_text(const Field& field) {
    if (field.profile.holds_ambiguous_dates()) {
      growth_.warnings.push_back(fmt::format(
          "\"{}\" is stored as text: its dates do not say which is the day and which the month; "
          "give a time_format, such as %d/%m/%Y, when the column is first written",
          field.name));
    } else if (!field.profile.misfit().empty()) {
      growth_.warnings.push_back(fmt::format(
          "\"{}\" is stored as text because of values such as {}; declare its type first, or name "
          "such cells in the null option",
          field.name, field.profile.misfit()));
    }
  }

  void update_column(const Field& field) {
    const ColumnDef& column = *field.column;
    if (column.declared || column.type != Type::kBigint || column.exceeds_double) {
      return;
    }
    if (holds_inexact_double(field.values) || holds_inexact_double(field.increments)) {
      schema().mark_exceeds_double(field.values.id);
    } else if (field.wants_widening) {
      schema().widen(field.values.id);
    }
    growth_.moves_values |= field.wants_widening;
  }

  RowBuilder& rows_;
  std::shared_ptr<Schema> changed_;
  SchemaGrowth growth_;
  bool has_overflowed_ = false;
};

}  // namespace

SchemaGrowth grow_schema(RowBuilder& rows, std::string_view time_field) {
  return Grower(rows).grow(time_field);
}

}  // namespace hermod::ingest
