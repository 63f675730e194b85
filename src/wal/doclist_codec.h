#pragma once

#include <string_view>

#include "base/buffer.h"
#include "base/doclist.h"

namespace hermod::wal {

// A compressed doclist, in varints: the number of rows and of columns, then for each column its
// id, its type and its four arrays (rows, slots, bytes, ends). An array is its number of elements,
// then its memory in chunks of 1 MiB, each a 4-byte size and an LZ4 block. An array of under 64
// bytes is not compressed. A doclist with no rows has no bytes.

Bytes compress(const Doclist& doclist);
/// Throws kDamagedData.
Doclist decompress(std::string_view bytes);

}  // namespace hermod::wal
