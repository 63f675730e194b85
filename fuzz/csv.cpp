#include "decoding.h"
#include "fuzzer.h"

namespace hermod::fuzz {

void fuzz(std::string_view input) {
  decode_into_a_table(*ingest::make_csv_decoder({}), input);
}

}  // namespace hermod::fuzz
