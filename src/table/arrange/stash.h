#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include "base/memory_budget.h"
#include "storage/scratch.h"
#include "table/journal/piece.h"

namespace hermod::table {

/// Keeps doclists for a later step of a job: in memory while a budget has room, and past that
/// compressed in a scratch file. All are put before any is taken. Any thread may call.
class Stash {
 public:
  struct Receipt {
    std::uint32_t row_count = 0;
    /// What the rows take in memory.
    std::size_t bytes = 0;

    DoclistPtr in_memory;
    Reservation memory;
    std::uint64_t file_offset = 0;
    std::size_t file_bytes = 0;
  };

  /// Both must outlive the stash, and the budget its receipts too.
  Stash(storage::ScratchDirectory& scratch, MemoryBudget& budget)
      : scratch_(scratch), budget_(budget) {}

  Receipt put(DoclistPtr rows);
  DoclistPtr take(Receipt receipt);

 private:
  const storage::ReadableFile& finished_file();

  storage::ScratchDirectory& scratch_;
  MemoryBudget& budget_;

  std::mutex mutex_;
  std::unique_ptr<storage::ScratchFile> writer_;
  std::uint64_t written_bytes_ = 0;
  std::shared_ptr<const storage::ReadableFile> file_;
};

}  // namespace hermod::table
