#include "wal/doclist_codec.h"

#include <lz4.h>

#include "base/encoding.h"

namespace hermod::wal {
namespace {

constexpr std::size_t kChunkBytes = 1 << 20;
constexpr std::size_t kLeastCompressedBytes = 64;
/// The bytes live for seconds, so time matters more than size.
constexpr int kAcceleration = 50;

void require(bool holds) {
  if (!holds) {
    fail(ErrorCode::kDamagedData, "a binlog record's rows cannot be decompressed");
  }
}

void put_chunk(Bytes& out, std::string_view chunk) {
  const std::size_t start = out.size();
  const int bound = LZ4_compressBound(static_cast<int>(chunk.size()));
  char* target = out.extend(sizeof(int) + bound);
  const int size = LZ4_compress_fast(chunk.data(), target + sizeof(int),
                                     static_cast<int>(chunk.size()), bound, kAcceleration);
  store(target, size);
  out.resize(start + sizeof(int) + size);
}

void put_text(Bytes& out, std::string_view text) {
  put_varint(out, text.size());
  if (text.size() < kLeastCompressedBytes) {
    out.append(text);
    return;
  }
  for (std::size_t offset = 0; offset < text.size(); offset += kChunkBytes) {
    put_chunk(out, text.substr(offset, kChunkBytes));
  }
}

void read_text(ByteReader& reader, Bytes& text) {
  const std::size_t size = reader.varint();
  if (size < kLeastCompressedBytes) {
    text.append(reader.bytes(size));
    return;
  }
  for (std::size_t offset = 0; offset < size; offset += kChunkBytes) {
    const std::string_view chunk = reader.bytes(reader.fixed<std::uint32_t>());
    const auto expected = static_cast<int>(std::min(kChunkBytes, size - offset));
    require(LZ4_decompress_safe(chunk.data(), text.extend(expected), static_cast<int>(chunk.size()),
                                expected) == expected);
  }
}

/// Cutting off the bytes that no number needs is several times faster than LZ4, and saves more.
template <typename NumberAt>
void put_numbers(Bytes& out, std::size_t count, const NumberAt& number_at) {
  put_varint(out, count);
  if (count == 0) {
    return;
  }
  const std::uint64_t first = number_at(0);
  std::uint64_t differing_bits = 0;
  for (std::size_t index = 1; index < count; ++index) {
    differing_bits |= number_at(index) ^ first;
  }
  const std::size_t width = (std::bit_width(differing_bits) + 7) / 8;
  put_varint(out, first);
  put_varint(out, width);
  // Each store is a whole word, whose excess the next one or the padding takes.
  char* target = out.extend(count * width);
  for (std::size_t index = 0; index < count && width > 0; ++index, target += width) {
    store<std::uint64_t>(target, number_at(index) ^ first);
  }
}

template <typename T>
void read_numbers(ByteReader& reader, std::uint32_t row_count, Buffer<T>& numbers) {
  const std::uint64_t count = reader.varint();
  require(count <= row_count);
  if (count == 0) {
    return;
  }
  const std::uint64_t first = reader.varint();
  const std::size_t width = std::min<std::uint64_t>(reader.varint(), sizeof first);
  const char* source = reader.bytes(count * width).data();
  numbers.resize(count);
  for (T& number : numbers) {
    std::uint64_t difference = 0;
    std::memcpy(&difference, source, width);
    number = static_cast<T>(difference ^ first);
    source += width;
  }
}

void put_rising(Bytes& out, std::span<const std::uint32_t> numbers) {
  put_numbers(out, numbers.size(), [numbers](std::size_t index) {
    return numbers[index] - (index == 0 ? 0 : numbers[index - 1]);
  });
}

void read_rising(ByteReader& reader, std::uint32_t row_count, Buffer<std::uint32_t>& numbers) {
  read_numbers(reader, row_count, numbers);
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  require(std::is_sorted(numbers.begin(), numbers.end()));
}

DocColumn read_column(ByteReader& reader, std::uint32_t row_count) {
  DocColumn column;
  column.id = static_cast<ColumnId>(reader.varint());
  column.type = static_cast<Type>(reader.varint());
  read_rising(reader, row_count, column.rows);
  read_numbers(reader, row_count, column.slots);
  read_text(reader, column.bytes);
  read_rising(reader, row_count, column.ends);
  require(is_string(column.type) ? column.slots.empty() : column.ends.empty());
  require(column.ends.empty() || column.ends.back() <= column.bytes.size());
  require(column.rows.empty() ||
          (column.rows.size() == column.size() && column.rows.back() < row_count));
  return column;
}

}  // namespace

Bytes compress(const Doclist& doclist) {
  Bytes out;
  if (doclist.row_count == 0) {
    return out;
  }
  out.reserve(doclist.allocated_bytes() / 2);
  put_varint(out, doclist.row_count);
  put_varint(out, doclist.columns.size());
  for (const DocColumn& column : doclist.columns) {
    put_varint(out, column.id);
    put_varint(out, static_cast<std::uint8_t>(column.type));
    put_rising(out, column.rows);
    put_numbers(out, column.slots.size(), [slots = column.slots.data()](std::size_t index) {
      return static_cast<std::uint64_t>(slots[index]);
    });
    put_text(out, view_of(column.bytes));
    put_rising(out, column.ends);
  }
  return out;
}

Doclist decompress(std::string_view bytes) {
  Doclist doclist;
  if (bytes.empty()) {
    return doclist;
  }
  ByteReader reader(bytes);
  doclist.row_count = static_cast<std::uint32_t>(reader.varint());
  for (std::uint64_t left = reader.varint(); left > 0; --left) {
    doclist.columns.push_back(read_column(reader, doclist.row_count));
  }
  return doclist;
}

}  // namespace hermod::wal
