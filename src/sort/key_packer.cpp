#include "sort/key_packer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>
#include <optional>

#include "sort/chunks.h"
#include "sort/key_kernels.h"

namespace hermod::sort {
namespace {

using Rows = std::span<const std::uint32_t>;

/// Keys are loaded this many at a time, so that the loops over them know no types.
constexpr std::size_t kStepRows = 1024;
constexpr std::size_t kStringKeyBytes = 7;

template <typename Visitor>
void for_each_step(Rows rows, const Visitor& visit) {
  for (std::size_t first = 0; first < rows.size(); first += kStepRows) {
    visit(first, rows.subspan(first, std::min(kStepRows, rows.size() - first)));
  }
}

/// The first bytes and then the length, which tells "a" from "a\0".
OrderedKey key_of_string(std::string_view text) {
  std::uint64_t bytes = 0;
  if (text.size() > kStringKeyBytes) {
    std::memcpy(&bytes, text.data(), sizeof bytes);
  } else {
    text.copy(reinterpret_cast<char*>(&bytes), text.size());
  }
  const std::uint64_t leading = __builtin_bswap64(bytes) & ~std::uint64_t{0xff};
  return static_cast<OrderedKey>(leading | std::min(text.size(), kStringKeyBytes + 1)) ^ kMinKey;
}

bool holds_flat_strings(const Vector& values) {
  return is_string(values.type()) && values.dictionary() == nullptr;
}

template <typename T, typename Convert>
void convert_rows(const Vector& source, Rows rows, OrderedKey* keys, const Convert& convert) {
  const T* values = source.values<T>();
  for (const std::uint32_t row : rows) {
    *keys++ = convert(values[row]);
  }
}

bool are_consecutive(Rows rows) {
  return rows.back() - rows.front() + 1 == rows.size();
}

}  // namespace

void KeyPacker::Field::measure_strings(Rows rows) {
  std::optional<std::string_view> shared;
  std::size_t longest = 0;
  for (const std::uint32_t row : rows) {
    if (values->is_null(row)) {
      continue;
    }
    const std::string_view text = values->values<std::string_view>()[row];
    longest = std::max(longest, text.size());
    if (!shared) {
      shared = text;
    } else if (!text.starts_with(*shared)) {
      const auto differing =
          std::mismatch(text.begin(), text.end(), shared->begin(), shared->end());
      shared = text.substr(0, differing.first - text.begin());
    }
  }
  shared_bytes = shared ? shared->size() : 0;
  cuts_strings = longest - shared_bytes > kStringKeyBytes;
}

void KeyPacker::Field::measure(Rows rows, const Workers& workers) {
  if (holds_flat_strings(*values)) {
    measure_strings(rows);
  }
  const std::uint8_t* nulls = values->nulls();
  std::mutex mutex;
  Chunks(rows.size(), workers).for_each([&](std::size_t, std::size_t first, std::size_t count) {
    KeyRange seen;
    bool saw_null = false;
    std::array<OrderedKey, kStepRows> room;
    for_each_step(rows.subspan(first, count), [&](std::size_t, Rows step) {
      const OrderedKey* keys = load(step, room.data());
      if (nulls == nullptr) {
        seen = range_with(seen, {keys, step.size()});
        return;
      }
      for (std::size_t index = 0; index < step.size(); ++index) {
        if (nulls[step[index]] != 0) {
          saw_null = true;
        } else {
          seen.include(keys[index]);
        }
      }
    });
    const std::lock_guard lock(mutex);
    range = {std::min(range.min, seen.min), std::max(range.max, seen.max)};
    has_nulls |= saw_null;
  });
  has_nulls &= !range.empty();
  value_bits = range.empty() ? 0 : static_cast<int>(std::bit_width(range.span()));
}

const OrderedKey* KeyPacker::Field::load(Rows rows, OrderedKey* room) const {
  if (values->dictionary() != nullptr) {
    convert_rows<Label>(*values, rows, room, [](Label label) { return label; });
  } else if (is_string(values->type())) {
    convert_rows<std::string_view>(*values, rows, room, [this](std::string_view text) {
      return key_of_string(text.substr(std::min(shared_bytes, text.size())));
    });
  } else if (values->type() == Type::kDouble && are_consecutive(rows)) {
    keys_of_doubles({values->values<double>() + rows.front(), rows.size()}, room);
  } else if (values->type() == Type::kDouble) {
    convert_rows<double>(*values, rows, room, [](double value) { return key_of_double(value); });
  } else if (are_consecutive(rows)) {
    return values->values<std::int64_t>() + rows.front();
  } else {
    convert_rows<std::int64_t>(*values, rows, room, [](std::int64_t value) { return value; });
  }
  return room;
}

void KeyPacker::Field::append(Rows rows, std::uint64_t* codes) const {
  const std::uint8_t* nulls = has_nulls ? values->nulls() : nullptr;
  if (nulls != nullptr) {
    const std::uint64_t value_mark = ordering.nulls_first() ? 1 : 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      codes[index] = codes[index] << 1 | (nulls[rows[index]] ^ value_mark);
    }
  }
  if (value_bits == 0) {
    return;
  }
  std::array<OrderedKey, kStepRows> room;
  const OrderedKey* keys = load(rows, room.data());
  const KeyCoding coding{
      .flip = ordering.descending() ? -1 : 0,
      .origin = static_cast<std::uint64_t>(ordering.descending() ? ~range.max : range.min),
      .dropped_bits = dropped_bits,
      // A field of 64 bits is alone, so there is nothing to shift.
      .shift = value_bits % 64};
  if (nulls == nullptr) {
    append_keys({keys, rows.size()}, coding, codes);
    return;
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const bool is_null = nulls[rows[index]] != 0;
    codes[index] = codes[index] << coding.shift | (is_null ? 0 : coding.bits_of(keys[index]));
  }
}

KeyPacker::KeyPacker(const Batch& batch, SortKeys keys, Rows rows, int max_bits,
                     const Workers& workers) {
  for (; whole_keys_ < keys.size() && bits_ < max_bits; ++whole_keys_) {
    const SortKey& key = keys[whole_keys_];
    Field field{.values = &batch.columns[key.column], .ordering = key.ordering};
    field.measure(rows, workers);
    bits_ += field.has_nulls ? 1 : 0;
    field.dropped_bits = std::max(0, bits_ + field.value_bits - max_bits);
    field.value_bits -= field.dropped_bits;
    bits_ += field.value_bits;
    fields_.push_back(field);
    if (field.dropped_bits > 0 || field.cuts_strings) {
      break;
    }
  }
}

void KeyPacker::pack(Rows rows, std::uint64_t* codes) const {
  for_each_step(rows, [&](std::size_t first, Rows step) {
    std::fill_n(codes + first, step.size(), 0);
    for (const Field& field : fields_) {
      field.append(step, codes + first);
    }
  });
}

}  // namespace hermod::sort
