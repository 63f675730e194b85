#include "table/keys/encoded_keys.h"

#include <vector>

#include "base/encoding.h"
#include "base/ordered_key.h"

namespace hermod::table {
namespace {

void put_part(Bytes& out, const DocColumn& column, std::size_t index) {
  if (is_string(column.type)) {
    const std::string_view text = column.string_at(index);
    put_varint(out, text.size());
    out.append(text);
    return;
  }
  const OrderedKey key = key_of_slot(column.type, column.slots[index]);
  put_fixed(out, __builtin_bswap64(static_cast<std::uint64_t>(key ^ kMinKey)));
}

}  // namespace

EncodedKeys::EncodedKeys(const Doclist& rows, const Schema& schema) {
  std::vector<const DocColumn*> parts;
  for (const ColumnId id : schema.primary_key) {
    parts.push_back(rows.find(id));
  }
  starts_.push_back(0);
  for (std::uint32_t row = 0; row < rows.row_count; ++row) {
    for (const DocColumn* part : parts) {
      const std::optional<std::size_t> index = part ? part->find_row(row) : std::nullopt;
      if (!index) {
        bytes_.resize(starts_.back());
        break;
      }
      put_part(bytes_, *part, *index);
    }
    starts_.push_back(bytes_.size());
  }
}

}  // namespace hermod::table
