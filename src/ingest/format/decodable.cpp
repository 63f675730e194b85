#include "ingest/format/decodable.h"

#include "ingest/format/transcoder.h"
#include "ingest/otlp/logs.h"

namespace hermod::ingest {

bool is_decodable(const WriteOptions& options) {
  return options.encoding.empty() && options.format != Format::kOtlp;
}

void append_decodable(std::string_view input, const WriteOptions& options, Bytes& out) {
  if (is_decodable(options)) {
    out.append(input);
  } else if (options.format == Format::kOtlp) {
    otlp::append_rows(input, otlp::encoding_of(input), out);
  } else {
    append_as_utf8(input, options.encoding, out);
  }
}

}  // namespace hermod::ingest
