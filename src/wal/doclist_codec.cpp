#include "wal/doclist_codec.h"

#include <lz4.h>

#include "base/encoding.h"

namespace hermod::wal {
namespace {

constexpr std::size_t kChunkBytes = 1 << 20;
constexpr std::size_t kLeastCompressedBytes = 64;
/// The bytes live for seconds, so time matters more than size.
constexpr int kAcceleration = 8;

void put_chunk(Bytes& out, std::string_view chunk) {
  const std::size_t start = out.size();
  const int bound = LZ4_compressBound(static_cast<int>(chunk.size()));
  char* target = out.extend(sizeof(int) + bound);
  const int size = LZ4_compress_fast(chunk.data(), target + sizeof(int),
                                     static_cast<int>(chunk.size()), bound, kAcceleration);
  store(target, size);
  out.resize(start + sizeof(int) + size);
}

template <typename T>
void put_array(Bytes& out, const Buffer<T>& array) {
  put_varint(out, array.size());
  const std::string_view memory = bytes_of<T>(array);
  if (memory.size() < kLeastCompressedBytes) {
    out.append(memory);
    return;
  }
  for (std::size_t offset = 0; offset < memory.size(); offset += kChunkBytes) {
    put_chunk(out, memory.substr(offset, kChunkBytes));
  }
}

template <typename T>
void read_array(ByteReader& reader, Buffer<T>& array) {
  array.resize(reader.varint());
  char* memory = reinterpret_cast<char*>(array.data());
  const std::size_t size = array.size() * sizeof(T);
  if (size < kLeastCompressedBytes) {
    reader.bytes(size).copy(memory, size);
    return;
  }
  for (std::size_t offset = 0; offset < size; offset += kChunkBytes) {
    const std::string_view chunk = reader.bytes(reader.fixed<std::uint32_t>());
    const auto expected = static_cast<int>(std::min(kChunkBytes, size - offset));
    if (LZ4_decompress_safe(chunk.data(), memory + offset, static_cast<int>(chunk.size()),
                            expected) != expected) {
      fail(ErrorCode::kDamagedData, "a binlog record's rows cannot be decompressed");
    }
  }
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
    put_array(out, column.rows);
    put_array(out, column.slots);
    put_array(out, column.bytes);
    put_array(out, column.ends);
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
  doclist.columns.resize(reader.varint());
  for (DocColumn& column : doclist.columns) {
    column.id = static_cast<ColumnId>(reader.varint());
    column.type = static_cast<Type>(reader.varint());
    read_array(reader, column.rows);
    read_array(reader, column.slots);
    read_array(reader, column.bytes);
    read_array(reader, column.ends);
  }
  return doclist;
}

}  // namespace hermod::wal
