#include "ingest/write.h"

#include <algorithm>

#include "base/error.h"
#include "ingest/format/decodable.h"
#include "ingest/format/decoder.h"
#include "ingest/format/transcoder.h"
#include "ingest/limits.h"
#include "ingest/row/batch_builder.h"
#include "ingest/target.h"
#include "proto/ingest.pb.h"

namespace hermod::ingest {
namespace {

constexpr std::uint32_t kReplyVersion = 1;

void check_body_size(std::uint64_t bytes) {
  if (bytes > kMaxBodyBytes) {
    fail(ErrorCode::kTooLarge,
         "the body is past the limit of {} MiB after decompression; send it in parts, as `hermod "
         "load` does",
         kMaxBodyBytes >> 20);
  }
}

std::string encode(const WriteReply& reply) {
  proto::WriteReply stored;
  stored.set_version(kReplyVersion);
  stored.set_accepted(reply.accepted);
  stored.set_rejected(reply.rejected);
  for (const RowError& error : reply.errors) {
    proto::WriteReply::RowError& entry = *stored.add_errors();
    entry.set_line(error.line);
    entry.set_message(error.message);
  }
  for (const std::string& warning : reply.warnings) {
    stored.add_warnings(warning);
  }
  return stored.SerializeAsString();
}

WriteReply decode_reply(const std::string& bytes) {
  proto::WriteReply stored;
  if (!stored.ParseFromString(bytes) || stored.version() != kReplyVersion) {
    fail(ErrorCode::kDamagedData, "the reply stored under this idempotency key cannot be read");
  }
  WriteReply reply{.accepted = stored.accepted(), .rejected = stored.rejected()};
  for (const proto::WriteReply::RowError& error : stored.errors()) {
    reply.errors.push_back({error.line(), error.message()});
  }
  reply.warnings.assign(stored.warnings().begin(), stored.warnings().end());
  return reply;
}

/// One request on its way to its table.
class Request {
 public:
  explicit Request(WriteRequest request)
      : request_(std::move(request)),
        options_(request_.options),
        decoder_(Decoder::create(options_)),
        builder_(options_) {}

  DecodedBatch decode(const SchemaPtr& schema, Timestamp now) {
    const Input input{.text = without_byte_order_mark(view_of(request_.body))};
    return builder_.build(schema, now, input.text.size(),
                          [&](RowBuilder& rows) { decoder_->decode(input, rows); });
  }

  /// Nothing if the schema has moved since the batch was decoded.
  std::optional<WriteReply> write(DecodedBatch& batch, table::Table& table) const {
    const std::uint32_t rows = batch.write.rows.row_count;
    attach_rejects(batch, [this](std::uint32_t /*message*/, std::uint64_t line) {
      return fmt::format("{} line {}",
                         options_.origin.empty() ? "request" : escape_invalid_utf8(options_.origin),
                         line_in_origin(line));
    });
    if (!request_.idempotency_key.empty()) {
      batch.write.idempotency_key = request_.idempotency_key;
      batch.write.make_reply = [&](std::span<const table::RefusedRow> refused) {
        return encode(make_reply(batch, rows, refused));
      };
    }
    const table::WriteResult result = table.write(std::move(batch.write));
    if (result.outcome == table::WriteResult::Outcome::kSchemaMoved) {
      return std::nullopt;
    }
    return result.outcome == table::WriteResult::Outcome::kRepeated
               ? decode_reply(result.reply)
               : make_reply(batch, rows, result.refused);
  }

 private:
  std::uint64_t line_in_origin(std::uint64_t line) const { return options_.first_line - 1 + line; }

  WriteReply make_reply(DecodedBatch& batch, std::uint32_t rows,
                        std::span<const table::RefusedRow> refused) const {
    WriteReply reply{.accepted = rows - refused.size(),
                     .rejected = batch.rejections.count() + refused.size(),
                     .warnings = batch.warnings};
    const std::span<const Rejection> rejections = batch.rejections.entries();
    for (const Rejection& row : rejections.first(std::min(rejections.size(), kMaxReportedErrors))) {
      reply.errors.push_back({line_in_origin(row.line), row.reason});
    }
    for (const auto& row : refused.first(std::min(refused.size(), kMaxReportedErrors))) {
      reply.errors.push_back({line_in_origin(batch.origins[row.row].line), row.reason});
    }
    std::stable_sort(reply.errors.begin(), reply.errors.end(),
                     [](const RowError& a, const RowError& b) { return a.line < b.line; });
    reply.errors.resize(std::min(reply.errors.size(), kMaxReportedErrors));
    return reply;
  }

  WriteRequest request_;
  const WriteOptions& options_;
  std::unique_ptr<Decoder> decoder_;
  BatchBuilder builder_;
};

}  // namespace

WriteReply write(table::Store& database, WriteRequest request) {
  check_body_size(request.body.size());
  Target target(database, request.table);
  if (!is_decodable(request.options)) {
    Bytes converted;
    append_decodable(view_of(request.body), request.options, converted);
    request.body = std::move(converted);
  }
  const bool waits = request.options.wait_until_visible;
  std::optional<WriteReply> reply;
  {
    // For the doclist, which is about as large. The caller accounts for the body.
    const Reservation room = database.reserve_for_ingest(request.body.size());
    Request pending(std::move(request));
    while (!reply) {
      DecodedBatch batch = pending.decode(target.schema(), database.clock().timestamp());
      reply = pending.write(batch, target.table());
    }
  }
  if (waits) {
    target.table().commit();
  }
  return std::move(*reply);
}

}  // namespace hermod::ingest
