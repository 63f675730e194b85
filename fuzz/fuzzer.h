#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "base/encoding.h"
#include "base/error.h"

// Each fuzzer includes this once, and defines fuzz().

namespace hermod::fuzz {

/// May refuse its input with an Error. Any other exception or a failed check is a finding.
void fuzz(std::string_view input);

/// Stored bytes that are still mostly right, as only they reach far into a reader. Every three
/// bytes of `edits` are a distance from the end and the byte to put there.
inline Bytes edited(std::string_view original, std::string_view edits) {
  Bytes bytes(original);
  for (; edits.size() >= 3; edits.remove_prefix(3)) {
    bytes[bytes.size() - 1 - load<std::uint16_t>(edits.data()) % bytes.size()] = edits[2];
  }
  return bytes;
}

/// False if the work refused its input.
template <typename Work>
bool succeeds(const Work& work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace hermod::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  hermod::fuzz::succeeds([&] { hermod::fuzz::fuzz({data, size}); });
  return 0;
}
