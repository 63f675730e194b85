#include "fuzzer.h"
#include "sample_rows.h"
#include "wal/doclist_codec.h"
#include "wal/frame.h"

namespace hermod::fuzz {
namespace {

Bytes frame_of(std::string_view payload) {
  Bytes bytes = wal::frame_start({.header = "header", .payload = payload}, hash_bytes(payload));
  bytes.append(payload);
  return bytes;
}

/// Reads it as indexing would.
void visit(const Doclist& rows) {
  for (const DocColumn& column : rows.columns) {
    for (std::size_t index = 0; index < column.size(); ++index) {
      HERMOD_CHECK(column.row_of(index) < rows.row_count);
      hash_bytes(is_string(column.type) ? column.string_at(index)
                                        : bytes_of<std::int64_t>({&column.slots[index], 1}));
    }
  }
}

}  // namespace

void fuzz(std::string_view edits) {
  static const Bytes payload = wal::compress(sample_rows(12));
  static const Bytes frame = frame_of(view_of(payload));

  // Damage never gets past the checksums.
  const Bytes damaged = edited(view_of(frame), edits);
  succeeds([&] {
    wal::was_synced(view_of(damaged), 0);
    HERMOD_CHECK(wal::parse_frame(view_of(damaged), 0).has_value() ==
                 (view_of(damaged) == view_of(frame)));
  });
  // And if it did, it would harm nothing.
  const Bytes rows = edited(view_of(payload), edits);
  // A few bytes can rightly stand for very many equal values.
  if (ByteReader(view_of(rows)).varint() < 100'000) {
    visit(wal::decompress(view_of(rows)));
  }
}

}  // namespace hermod::fuzz
