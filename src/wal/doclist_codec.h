#pragma once

#include <string_view>

#include "base/buffer.h"
#include "base/doclist.h"

namespace hermod::wal {

// A compressed doclist, in varints: the number of rows and of columns, then for each column its
// id, its type and its four arrays. A doclist with no rows has no bytes. An array is its number of
// elements and then, if it has any:
//   slots        the first, a width in bytes, and each slot XOR the first, cut to that width
//   rows, ends   the same, of the steps from each to the next
//   bytes        chunks of 1 MiB, each a 4-byte size and an LZ4 block; under 64, the bytes alone

Bytes compress(const Doclist& doclist);
/// Throws kDamagedData.
Doclist decompress(std::string_view bytes);

}  // namespace hermod::wal
