#include "ingest/format/decoder.h"

namespace hermod::ingest {

std::unique_ptr<Decoder> Decoder::create(const WriteOptions& options) {
  switch (options.format) {
    case Format::kCsv:
      return make_csv_decoder(options);
    case Format::kText:
      return make_text_decoder(options);
    case Format::kLogfmt:
      return make_logfmt_decoder(options);
    case Format::kDebezium:
      return make_debezium_decoder();
    case Format::kProtobuf:
      return make_protobuf_decoder(options);
    case Format::kJson:
    // Has become JSON by now: see append_decodable.
    case Format::kOtlp:
      break;
  }
  return make_json_decoder();
}

}  // namespace hermod::ingest
