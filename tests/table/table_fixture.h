#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>

#include "base/error.h"
#include "fakes/manual_clock.h"
#include "fakes/simulated_file_system.h"
#include "fakes/table_rows.h"
#include "table/database.h"

namespace hermod::table {

using fakes::Row;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Disk = fakes::SimulatedFileSystem;

/// The columns of every test table.
enum TestColumn : ColumnId { kId, kCount, kTag, kNote };

inline Row row(std::int64_t id, std::optional<std::int64_t> count = {}, const char* tag = nullptr,
               const char* note = nullptr) {
  return {Value::bigint(id), count ? Value::bigint(*count) : Value(),
          tag != nullptr ? Value::string(tag) : Value(),
          note != nullptr ? Value::string(note, Type::kText) : Value()};
}

inline TableDefinition log_table(const std::string& name = "t") {
  auto schema = std::make_shared<Schema>();
  schema->add({.name = "id", .type = Type::kBigint, .declared = true});
  schema->add({.name = "count", .type = Type::kBigint});
  schema->add({.name = "tag", .type = Type::kVarchar, .declared = true});
  schema->add({.name = "note", .type = Type::kText, .declared = true});
  return {.name = name, .schema = schema};
}

inline TableDefinition keyed_table(const std::string& name = "t") {
  auto schema = std::make_shared<Schema>(*log_table().schema);
  schema->primary_key = {kId};
  return {.name = name, .schema = schema};
}

/// What a call throws, as "code: message".
inline std::string failure_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return fmt::format("{}: {}", name_of(error.code()), error.what());
  }
  return "no failure";
}

/// A database on a simulated disk, whose jobs run only when a test lets time pass.
class TableFixture : public testing::Test {
 protected:
  void SetUp() override { start(); }

  void start() {
    database_.reset();
    database_.emplace(options_);
  }
  void crash() {
    database_.reset();
    disk_.cut_power();
    start();
  }
  void pass(std::chrono::nanoseconds time) {
    clock_.advance(time);
    while (database_->run_due_job()) {
    }
  }

  TablePtr table(const std::string& name = "t") { return database_->table(name); }
  std::vector<std::string> rows(const std::string& name = "t") {
    return fakes::sorted_rows(*table(name));
  }
  std::vector<std::string> committed_rows() {
    table()->commit();
    return rows();
  }
  std::size_t segment_count() { return table()->snapshot()->segments.size(); }

  Write write_of(const std::vector<Row>& added, const std::string& name = "t") {
    return {.decoded_against = table(name)->schema(), .rows = fakes::doclist_of(added)};
  }
  WriteResult put(const std::vector<Row>& added, const std::string& name = "t") {
    return table(name)->write(write_of(added, name));
  }
  /// Adds to the count of each id.
  Write increments(const std::vector<std::pair<std::int64_t, std::int64_t>>& steps) {
    std::vector<Row> keys;
    std::vector<Row> amounts;
    for (const auto& [id, amount] : steps) {
      keys.push_back(row(id));
      amounts.push_back({Value(), Value::bigint(amount)});
    }
    Write write = write_of(keys);
    write.operations.assign(keys.size(), RowOperation::kPatch);
    write.increments = fakes::doclist_of(amounts);
    return write;
  }
  void erase(std::int64_t id) {
    Write write = write_of({row(id)});
    write.operations = {RowOperation::kDelete};
    table()->write(std::move(write));
  }

  /// Fails each such operation on a path that holds `part`, until the next intercept.
  void break_disk(Disk::Operation broken, const std::string& part) {
    disk_.intercept([=](Disk::Operation operation, const std::string& path) {
      const bool fails = operation == broken && path.find(part) != std::string::npos;
      return fails ? Disk::Verdict::kFail : Disk::Verdict::kProceed;
    });
  }
  std::size_t bytes_under(const std::string& directory) {
    std::size_t bytes = 0;
    for (const std::string& path : disk_.files_under(directory)) {
      bytes += disk_.content(path).size();
    }
    return bytes;
  }

  Disk disk_;
  fakes::ManualClock clock_;
  MemoryPlan memory_{256 << 20};
  ThreadPool threads_{2};
  DatabaseOptions options_{.directory = "/data",
                           .memory = memory_,
                           .threads = threads_,
                           .files = disk_,
                           .clock = clock_,
                           .jobs = JobMode::kManual};
  std::optional<Database> database_;
};

}  // namespace hermod::table
