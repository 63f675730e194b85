#include "ingest/bulk/bulk_write.h"

#include <array>
#include <optional>
#include <vector>

#include "ingest/format/json_parser.h"
#include "ingest/row/batch_builder.h"
#include "ingest/target.h"

namespace hermod::ingest {
namespace {

using table::RowOperation;

/// Where a table with no key keeps an action's `_id`.
constexpr std::string_view kIdColumn = "_id";
/// About what an action and its item in the reply take.
constexpr std::size_t kBytesPerAction = 200;

/// The id stands for a key of one column, unless the document then gives that column too.
void add_id(std::string_view id, RowBuilder& rows) {
  const Schema& schema = rows.schema();
  const bool is_key = schema.primary_key.size() == 1;
  rows.add(is_key ? schema.column(schema.primary_key[0]).name : kIdColumn, Scalar::string(id));
}

JsonProblem read_update(std::string_view source, RowBuilder& rows) {
  std::array<JsonMember, 1> members = {{{"doc"}}};
  if (JsonProblem problem = find_json_members(source, members)) {
    return problem;
  }
  if (!members[0].json.starts_with('{')) {
    return R"(an update needs {"doc": {...}}; scripts are not supported)";
  }
  rows.set_operation(RowOperation::kPatch);
  return read_json_row(members[0].json, rows);
}

JsonProblem read_action(const BulkAction& action, RowBuilder& rows) {
  if (action.id) {
    add_id(*action.id, rows);
  }
  if (action.verb == BulkVerb::kIndex || action.verb == BulkVerb::kCreate) {
    if (action.verb == BulkVerb::kCreate && rows.has_key()) {
      rows.set_operation(RowOperation::kInsert);
    }
    return read_json_row(action.source.text, rows);
  }
  if (!rows.has_key()) {
    return fmt::format("{} needs a table that was created with a PRIMARY KEY",
                       name_of(action.verb));
  }
  if (action.verb == BulkVerb::kUpdate) {
    return read_update(action.source.text, rows);
  }
  rows.set_operation(RowOperation::kDelete);
  return std::nullopt;
}

/// The actions of one table. To the row builder each is a message, numbered as in the request.
class TableWrite {
 public:
  explicit TableWrite(const BulkRequest& request) : request_(request) {}

  void add(std::uint32_t action) {
    actions_.push_back(action);
    bytes_ += request_.actions[action].source.text.size() + 1;
  }

  table::TablePtr write(table::Store& database, const std::string& name, BulkOutcome& outcome) {
    Target target(database, name);
    const Reservation room =
        database.reserve_for_ingest(bytes_ + kBytesPerAction * actions_.size());
    while (true) {
      DecodedBatch batch =
          BatchBuilder().build(target.schema(), database.clock().timestamp(), bytes_,
                               [&](RowBuilder& rows) { feed(rows, database.clock().timestamp()); });
      attach_rejects(batch, [](std::uint32_t /*message*/, std::uint64_t line) {
        return fmt::format("_bulk line {}", line);
      });
      const table::WriteResult result = target.table().write(std::move(batch.write));
      if (result.outcome != table::WriteResult::Outcome::kSchemaMoved) {
        report_failures(batch, result.refused, outcome);
        return target.existing();
      }
    }
  }

  void fail_all(const Error& error, BulkOutcome& outcome) const {
    for (const std::uint32_t action : actions_) {
      outcome.add_failure(action, error);
    }
  }

 private:
  void feed(RowBuilder& rows, Timestamp now) {
    rejected_.clear();
    for (const std::uint32_t number : actions_) {
      const BulkAction& action = request_.actions[number];
      rows.begin_message(number, now);
      rows.begin_row(action.source);
      if (JsonProblem problem = read_action(action, rows)) {
        rows.reject_row(std::move(*problem));
      } else {
        rows.end_row();
      }
      if (rows.rejected_count() > rejected_.size()) {
        rejected_.push_back(number);
      }
    }
  }

  void report_failures(DecodedBatch& batch, std::span<const table::RefusedRow> refused,
                       BulkOutcome& outcome) const {
    for (const Rejection& rejection : batch.rejections.entries()) {
      outcome.add_failure(rejection.message, Error(ErrorCode::kInvalidValue, rejection.reason));
    }
    // In a flood of rejections, not each has an entry.
    const Error unexplained(ErrorCode::kInvalidValue, "the document is in _rejects");
    for (const std::uint32_t action : rejected_) {
      outcome.add_failure(action, unexplained);
    }
    for (const table::RefusedRow& row : refused) {
      const bool is_taken = row.cause == table::RefusedRow::Cause::kKeyExists;
      outcome.add_failure(
          batch.origins[row.row].message,
          Error(is_taken ? ErrorCode::kAlreadyExists : ErrorCode::kInvalidValue, row.reason));
    }
  }

  const BulkRequest& request_;
  std::vector<std::uint32_t> actions_;
  std::size_t bytes_ = 0;
  std::vector<std::uint32_t> rejected_;
};

}  // namespace

BulkOutcome write_bulk(table::Store& database, const BulkRequest& request,
                       const BulkOptions& options) {
  std::vector<TableWrite> writes(request.tables.size(), TableWrite(request));
  for (std::uint32_t action = 0; action < request.actions.size(); ++action) {
    writes[request.actions[action].table].add(action);
  }

  BulkOutcome outcome;
  std::vector<table::TablePtr> written;
  std::optional<Error> overload;
  std::optional<Error> last_failure;
  for (std::size_t table = 0; table < writes.size(); ++table) {
    try {
      options.check_table(request.tables[table]);
      // To find that there is no room takes seconds, so it is not found again for each table.
      if (overload) {
        throw Error(*overload);
      }
      written.push_back(writes[table].write(database, request.tables[table], outcome));
    } catch (const Error& error) {
      writes[table].fail_all(error, outcome);
      last_failure = error;
      if (error.code() == ErrorCode::kOverloaded) {
        overload = error;
      }
    }
  }
  if (written.empty()) {
    throw Error(overload.value_or(*last_failure));
  }
  if (options.wait_until_visible) {
    for (const table::TablePtr& table : written) {
      table->commit();
    }
  }
  return outcome;
}

}  // namespace hermod::ingest
