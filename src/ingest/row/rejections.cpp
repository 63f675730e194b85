#include "ingest/row/rejections.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

/// An entry costs far more than a short row, so a body of nothing but those needs a bound.
constexpr std::size_t kMaxSingleEntries = 100'000;
constexpr std::size_t kJoinedEntryBytes = 1 << 20;

}  // namespace

void Rejections::add(const RowOrigin& origin, std::string reason) {
  ++count_;
  if (entries_.size() > kMaxSingleEntries && entries_.back().raw.size() < kJoinedEntryBytes) {
    entries_.back().raw += '\n' + escape_invalid_utf8(origin.text);
    ++entries_.back().row_count;
    return;
  }
  if (entries_.size() >= kMaxSingleEntries) {
    reason += " (further rejected rows follow this one in raw)";
  }
  entries_.push_back(
      {origin.message, origin.line, escape_invalid_utf8(reason), escape_invalid_utf8(origin.text)});
}

std::string describe_long_row() {
  return fmt::format("the row is past the limit of {} MiB", kMaxRowBytes >> 20);
}

std::string escape_invalid_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty() && text.size() < kMaxRowBytes) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &code_point);
    if (length > 0) {
      text += bytes.substr(0, length);
    } else {
      text += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(bytes[0]));
    }
    bytes.remove_prefix(length > 0 ? length : 1);
  }
  return text;
}

}  // namespace hermod::ingest
