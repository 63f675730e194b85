// Any damage to any file must leave the answers right, or give an error that names the file.

#include <absl/strings/str_join.h>

#include "table/table_fixture.h"

namespace hermod::table {
namespace {

class Damage : public TableFixture {
 protected:
  /// Leaves something in every kind of file, as a killed server would.
  void SetUp() override {
    start();
    database_->create_table(keyed_table());
    put({row(1, 1, "a", "first note"), row(2, 2, "b", "second note"), row(3, 3)});
    table()->flush();
    start();
    database_->create_table(log_table("log"));
    put({row(1, 1, "a", "kept"), row(2, 2, "b", "deleted")}, "log");
    table("log")->delete_rows(
        fakes::rows_where([](const Row& row) { return row[kId].slot() == 2; }));
    database_->create_object(ObjectKind::kView, "v", "SELECT 1");
    table()->write(increments({{1, 10}}));
    erase(2);
    // Damage to the very last record cannot be told from a torn write, so it changes nothing.
    put({});
    table()->commit();
    right_answers_ = answers();
    database_.reset();
  }

  std::string answers() {
    std::string text = fmt::format("{} views", database_->objects(ObjectKind::kView).size());
    for (const std::string& name : database_->table_names()) {
      text += fmt::format("\n{}: {}", name, absl::StrJoin(rows(name), ", "));
    }
    return text;
  }

  /// Starts on a copy of the data in which `path` has other bytes, or is missing.
  void expect_right_or_named(const std::string& path, const std::optional<std::string>& bytes) {
    storage::remove_tree(disk_, "/copy");
    for (const std::string& original : disk_.files_under("/data")) {
      storage::make_directories(disk_, "/copy" + original.substr(0, original.rfind('/')));
      if (original != path || bytes) {
        disk_.create("/copy" + original)
            ->append(original == path ? *bytes : disk_.content(original));
      }
    }
    options_.directory = "/copy/data";
    const std::vector<std::string> findings = check_directory(options_.directory, disk_);
    const std::string failure = failure_of([&] {
      start();
      EXPECT_EQ(answers(), right_answers_);
    });
    database_.reset();
    if (failure != "no failure") {
      // Of a log that is gone, only the directory is known.
      const bool is_known = bytes || !path.ends_with(".log");
      const std::string name = is_known ? path.substr(path.rfind('/') + 1) : "catalog";
      EXPECT_THAT(failure, testing::AllOf(testing::StartsWith("damaged_data"), HasSubstr(name)));
      EXPECT_THAT(findings, testing::Contains(HasSubstr(name)));
      ++errors_;
    }
  }

  std::string right_answers_;
  int errors_ = 0;
};

TEST_F(Damage, AFlippedBit) {
  for (const std::string& path : disk_.files_under("/data")) {
    const std::string intact = disk_.content(path);
    for (std::size_t offset = 0; offset < intact.size(); offset += 1 + intact.size() / 40) {
      SCOPED_TRACE(fmt::format("{} at {}", path, offset));
      std::string damaged = intact;
      damaged[offset] ^= static_cast<char>(1 << offset % 8);
      expect_right_or_named(path, damaged);
    }
  }
  EXPECT_GT(errors_, 100);
}

TEST_F(Damage, AFileCutShortOrMissing) {
  for (const std::string& path : disk_.files_under("/data")) {
    SCOPED_TRACE(path);
    // The end of the binlog is recorded nowhere else.
    if (!path.ends_with(".binlog")) {
      const std::string intact = disk_.content(path);
      expect_right_or_named(path, intact.substr(0, intact.size() / 2));
      expect_right_or_named(path, "");
      expect_right_or_named(path, std::nullopt);
    }
  }
  EXPECT_GT(errors_, 15);
}

}  // namespace
}  // namespace hermod::table
