#include "sort/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/encoding.h"
#include "base/error.h"

namespace hermod::sort {
namespace {

// A batch in a spill file. Only the process that wrote it can read it, so it has no version.
//   u32 rows, u32 columns, then for each column:
//   u8 type, u8 whether a byte a row follows for the NULLs, and
//   either 8 bytes a row, or for strings a u32 length a row and then their bytes.

void put_column(Bytes& out, const Vector& column) {
  put_fixed(out, column.type());
  put_fixed<std::uint8_t>(out, column.nulls() != nullptr ? 1 : 0);
  if (column.nulls() != nullptr) {
    out.append(bytes_of(std::span(column.nulls(), column.size())));
  }
  if (!is_string(column.type())) {
    out.append({column.values<char>(), column.size() * sizeof(std::int64_t)});
    return;
  }
  const Vector flat = column.flattened();
  const std::span strings(flat.values<std::string_view>(), flat.size());
  for (const std::string_view text : strings) {
    put_fixed(out, static_cast<std::uint32_t>(text.size()));
  }
  for (const std::string_view text : strings) {
    out.append(text);
  }
}

/// Strings point into the reader's bytes.
Vector read_column(ByteReader& reader, std::size_t rows) {
  Vector column(reader.fixed<Type>(), rows);
  if (reader.fixed<std::uint8_t>() != 0) {
    std::copy_n(reader.bytes(rows).data(), rows, column.mutable_nulls());
  }
  if (!is_string(column.type())) {
    const std::string_view slots = reader.bytes(rows * sizeof(std::int64_t));
    slots.copy(column.mutable_values<char>(), slots.size());
    return column;
  }
  ByteReader lengths(reader.bytes(rows * sizeof(std::uint32_t)));
  for (std::string_view& text : std::span(column.mutable_values<std::string_view>(), rows)) {
    text = reader.bytes(lengths.fixed<std::uint32_t>());
  }
  return column;
}

}  // namespace

struct SpillFile::State {
  [[noreturn]] void fail_to(std::string_view action, int error) const {
    const bool is_full = error == ENOSPC || error == EDQUOT;
    fail(is_full ? ErrorCode::kDiskFull : ErrorCode::kIo, "cannot {} a spill file in {}: {}.{}",
         action, directory, std::generic_category().message(error),
         is_full ? " Free some disk space, or allow more memory." : "");
  }

  /// Repeats a positional read or write until the whole block is done.
  template <typename Transfer>
  void transfer_all(std::string_view action, SpillBlock block, const Transfer& transfer) const {
    for (std::size_t done = 0; done < block.size;) {
      const ssize_t count = transfer(done, static_cast<off_t>(block.offset + done));
      if (count > 0) {
        done += count;
      } else if (count == 0 || errno != EINTR) {
        fail_to(action, count == 0 ? EIO : errno);
      }
    }
  }

  std::string directory;
  int descriptor = -1;
  std::atomic<std::uint64_t> size = 0;
};

SpillFile::SpillFile(const std::string& directory) : state_(std::make_unique<State>()) {
  state_->directory = directory;
  std::string path = directory + "/spill-XXXXXX";
  state_->descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (state_->descriptor < 0) {
    state_->fail_to("create", errno);
  }
  ::unlink(path.c_str());
}

SpillFile::~SpillFile() {
  ::close(state_->descriptor);
}

SpillBlock SpillFile::write(std::string_view bytes) {
  const SpillBlock block{state_->size.fetch_add(bytes.size()), bytes.size()};
  state_->transfer_all("write", block, [&](std::size_t done, off_t offset) {
    return ::pwrite(state_->descriptor, bytes.data() + done, bytes.size() - done, offset);
  });
  return block;
}

Bytes SpillFile::read(SpillBlock block) const {
  Bytes bytes(block.size);
  state_->transfer_all("read", block, [&](std::size_t done, off_t offset) {
    return ::pread(state_->descriptor, bytes.data() + done, bytes.size() - done, offset);
  });
  return bytes;
}

SpillBlock SpillFile::write_batch(const Batch& batch) {
  Bytes bytes;
  bytes.reserve(64 + batch.columns.size() * (batch.row_count + 1) * sizeof(std::int64_t));
  put_fixed(bytes, static_cast<std::uint32_t>(batch.row_count));
  put_fixed(bytes, static_cast<std::uint32_t>(batch.columns.size()));
  for (const Vector& column : batch.columns) {
    put_column(bytes, column);
  }
  return write(view_of(bytes));
}

Batch SpillFile::read_batch(SpillBlock block) const {
  const auto bytes = std::make_shared<const Bytes>(read(block));
  ByteReader reader(view_of(*bytes));
  Batch batch{.row_count = reader.fixed<std::uint32_t>()};
  batch.columns.resize(reader.fixed<std::uint32_t>());
  for (Vector& column : batch.columns) {
    column = read_column(reader, batch.row_count);
    if (is_string(column.type())) {
      column.keep_alive(bytes);
    }
  }
  return batch;
}

std::uint64_t SpillFile::size() const {
  return state_->size;
}

}  // namespace hermod::sort
