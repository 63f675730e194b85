#include <array>

#include "decoding.h"
#include "fuzzer.h"

namespace hermod::fuzz {

void fuzz(std::string_view input) {
  static const std::array decoders = {
      ingest::make_logfmt_decoder({}), ingest::make_text_decoder({.pattern = "syslog"}),
      ingest::make_text_decoder({.pattern = "combined", .multiline = "true"})};
  for (const auto& decoder : decoders) {
    decode_into_a_table(*decoder, input);
  }
}

}  // namespace hermod::fuzz
