#include "sort/key_kernels.h"

// Highway includes this file once for each instruction set, and picks one at run time. The loops
// are plain, for the compiler to vectorise.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sort/key_kernels.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hermod::sort::HWY_NAMESPACE {

void convert_doubles(std::span<const double> values, OrderedKey* HWY_RESTRICT keys) {
  // key_of_double() on the bits, where no floating-point rule holds the compiler back.
  constexpr auto kInfinity = std::bit_cast<std::int64_t>(std::numeric_limits<double>::infinity());
  constexpr auto kNan = std::bit_cast<std::int64_t>(std::numeric_limits<double>::quiet_NaN());
  for (const std::int64_t bits :
       std::span(reinterpret_cast<const std::int64_t*>(values.data()), values.size())) {
    const std::int64_t magnitude = bits & kMaxKey;
    const OrderedKey key = bits < 0 && magnitude != 0 ? ~magnitude : magnitude;
    *keys++ = magnitude > kInfinity ? kNan : key;
  }
}

KeyRange widen_range(KeyRange range, std::span<const OrderedKey> keys) {
  OrderedKey min = range.min;
  OrderedKey max = range.max;
  for (const OrderedKey key : keys) {
    min = key < min ? key : min;
    max = key > max ? key : max;
  }
  return {min, max};
}

void add_keys(std::span<const OrderedKey> keys, KeyCoding coding,
              std::uint64_t* HWY_RESTRICT codes) {
  for (std::size_t index = 0; index < keys.size(); ++index) {
    codes[index] = codes[index] << coding.shift | coding.bits_of(keys[index]);
  }
}

void add_rows(std::span<const std::uint32_t> rows, int row_bits,
              std::uint64_t* HWY_RESTRICT codes) {
  for (std::size_t index = 0; index < rows.size(); ++index) {
    codes[index] = codes[index] << row_bits | rows[index];
  }
}

void take_rows(std::span<const std::uint64_t> words, int row_bits,
               std::uint32_t* HWY_RESTRICT rows) {
  const std::uint64_t mask = (std::uint64_t{1} << row_bits) - 1;
  for (const std::uint64_t word : words) {
    *rows++ = static_cast<std::uint32_t>(word & mask);
  }
}

KeyRange find_code_range(std::span<const std::uint64_t> words, int row_bits) {
  OrderedKey min = kMaxKey;
  OrderedKey max = kMinKey;
  for (const std::uint64_t word : words) {
    const auto code = static_cast<OrderedKey>(word >> row_bits);
    min = code < min ? code : min;
    max = code > max ? code : max;
  }
  return {min, max};
}

}  // namespace hermod::sort::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hermod::sort {

HWY_EXPORT(convert_doubles);
HWY_EXPORT(widen_range);
HWY_EXPORT(add_keys);
HWY_EXPORT(add_rows);
HWY_EXPORT(take_rows);
HWY_EXPORT(find_code_range);

void keys_of_doubles(std::span<const double> values, OrderedKey* keys) {
  HWY_DYNAMIC_DISPATCH(convert_doubles)(values, keys);
}

KeyRange range_with(KeyRange range, std::span<const OrderedKey> keys) {
  return HWY_DYNAMIC_DISPATCH(widen_range)(range, keys);
}

void append_keys(std::span<const OrderedKey> keys, KeyCoding coding, std::uint64_t* codes) {
  HWY_DYNAMIC_DISPATCH(add_keys)(keys, coding, codes);
}

void append_rows(std::span<const std::uint32_t> rows, int row_bits, std::uint64_t* codes) {
  HWY_DYNAMIC_DISPATCH(add_rows)(rows, row_bits, codes);
}

void rows_of_words(std::span<const std::uint64_t> words, int row_bits, std::uint32_t* rows) {
  HWY_DYNAMIC_DISPATCH(take_rows)(words, row_bits, rows);
}

KeyRange range_of_codes(std::span<const std::uint64_t> words, int row_bits) {
  return HWY_DYNAMIC_DISPATCH(find_code_range)(words, row_bits);
}

}  // namespace hermod::sort
#endif
