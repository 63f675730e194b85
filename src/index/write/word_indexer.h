#pragma once

#include <string_view>

#include "index/format/row_values.h"
#include "index/format/sections.h"

namespace hermod::index {

/// Tokenises a TEXT column and writes its terms and postings. The texts must be followed by
/// kBufferPadding readable bytes.
proto::Terms write_word_index(const RowValues<std::string_view>& texts, SectionWriter& file);

}  // namespace hermod::index
