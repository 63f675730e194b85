#include "table/arrange/stash.h"

#include "wal/doclist_codec.h"

namespace hermod::table {

Stash::Receipt Stash::put(DoclistPtr rows) {
  Receipt receipt{.row_count = rows->row_count,
                  .bytes = rows->allocated_bytes(),
                  .memory = Reservation(budget_)};
  if (receipt.memory.try_resize(receipt.bytes)) {
    receipt.in_memory = std::move(rows);
    return receipt;
  }
  const Bytes compressed = wal::compress(*rows);
  const std::lock_guard lock(mutex_);
  if (writer_ == nullptr) {
    writer_ = scratch_.create();
  }
  writer_->append(view_of(compressed));
  receipt.file_offset = written_bytes_;
  receipt.file_bytes = compressed.size();
  written_bytes_ += compressed.size();
  return receipt;
}

DoclistPtr Stash::take(Receipt receipt) {
  if (receipt.in_memory != nullptr) {
    return std::move(receipt.in_memory);
  }
  Bytes compressed(receipt.file_bytes);
  finished_file().read(receipt.file_offset, compressed);
  return std::make_shared<Doclist>(wal::decompress(view_of(compressed)));
}

const storage::ReadableFile& Stash::finished_file() {
  const std::lock_guard lock(mutex_);
  if (file_ == nullptr) {
    file_ = writer_->finish();
  }
  return *file_;
}

}  // namespace hermod::table
