#include <absl/strings/escaping.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/timestamp.pb.h>

#include <cmath>

#include "base/error.h"
#include "base/suggestion.h"
#include "base/time.h"
#include "ingest/format/decoder.h"
#include "ingest/format/json_parser.h"
#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

namespace pb = google::protobuf;
using ProtoField = pb::FieldDescriptor;

/// Where a field that is not repeated stands.
constexpr int kSingle = -1;

/// Turns the first complaint of the tokenizer, the parser or the linker into an Error.
class Complaints final : public pb::io::ErrorCollector, public pb::DescriptorPool::ErrorCollector {
 public:
  void AddError(int line, int /*column*/, const std::string& text) override {
    first_ = first_.empty() ? fmt::format("line {}: {}", line + 1, text) : first_;
  }
  void AddError(const std::string& /*file*/, const std::string& element,
                const pb::Message* /*descriptor*/, ErrorLocation /*location*/,
                const std::string& text) override {
    first_ = first_.empty() ? fmt::format("{}: {}", element, text) : first_;
  }
  void throw_if_any() const {
    if (!first_.empty()) {
      fail(ErrorCode::kBadRequest, "the option schema is not a valid .proto text: {}", first_);
    }
  }

 private:
  std::string first_;
};

/// The parser recurses, and has no limit of its own.
void check_nesting(const std::string& text) {
  pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  Complaints complaints;
  pb::io::Tokenizer tokens(&stream, &complaints);
  for (int depth = 0; tokens.Next();) {
    depth = std::max(0, depth + (tokens.current().text == "{") - (tokens.current().text == "}"));
    if (depth > kMaxNesting) {
      fail(ErrorCode::kBadRequest, "the option schema is nested past the limit of {} levels",
           kMaxNesting);
    }
  }
}

const pb::FileDescriptor& load_schema(const std::string& text, pb::DescriptorPool& pool) {
  check_nesting(text);
  Complaints complaints;
  pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  pb::io::Tokenizer tokens(&stream, &complaints);
  pb::compiler::Parser parser;
  parser.RecordErrorsTo(&complaints);
  pb::FileDescriptorProto file;
  file.set_name("schema.proto");
  parser.Parse(&tokens, &file);
  complaints.throw_if_any();
  for (const std::string& import : file.dependency()) {
    if (const auto* known = pb::DescriptorPool::generated_pool()->FindFileByName(import);
        known != nullptr && import.starts_with("google/protobuf/")) {
      pb::FileDescriptorProto copy;
      known->CopyTo(&copy);
      pool.BuildFileCollectingErrors(copy, &complaints);
    }
  }
  const pb::FileDescriptor* built = pool.BuildFileCollectingErrors(file, &complaints);
  complaints.throw_if_any();
  return *built;
}

const pb::Descriptor& find_type(const pb::FileDescriptor& file, const std::string& name) {
  if (name.empty() && file.message_type_count() == 1) {
    return *file.message_type(0);
  }
  for (const std::string& full_name : {name, file.package() + "." + name}) {
    if (const pb::Descriptor* type = file.pool()->FindMessageTypeByName(full_name)) {
      return *type;
    }
  }
  std::vector<std::string> known;
  for (int index = 0; index < file.message_type_count(); ++index) {
    known.push_back(file.message_type(index)->full_name());
  }
  fail(ErrorCode::kBadRequest, "the option message must name a type in the schema, not {}{}",
       quoted_excerpt(name), suggestion_for(name, known));
}

/// Confluent's serialiser writes a zero byte, with which no message can begin, a schema id of four
/// bytes, and a list of zigzag varints that locates the type in the schema.
std::string_view without_confluent_frame(std::string_view bytes) {
  constexpr int kIdEnd = 5;
  if (!bytes.starts_with('\0')) {
    return bytes;
  }
  pb::io::CodedInputStream in(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                              static_cast<int>(bytes.size()));
  std::uint32_t count = 0;
  bool is_whole = in.Skip(kIdEnd) && in.ReadVarint32(&count);
  for (std::uint32_t left = count / 2, index = 0; is_whole && left > 0; --left) {
    is_whole = in.ReadVarint32(&index);
  }
  return is_whole ? bytes.substr(in.CurrentPosition()) : bytes;
}

/// Spells a message as JSON. Unlike Protobuf's own mapping it keeps the field names of the .proto
/// text, writes 64-bit integers as numbers, and includes fields at their default value.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  void write_message(const pb::Message& message) {
    const pb::Descriptor& type = *message.GetDescriptor();
    const pb::Reflection& values = *message.GetReflection();
    if (type.well_known_type() == pb::Descriptor::WELLKNOWNTYPE_TIMESTAMP && write_time(message)) {
      return;
    }
    out_ += '{';
    for (int index = 0; index < type.field_count(); ++index) {
      const ProtoField& field = *type.field(index);
      const bool is_absent = field.is_repeated()
                                 ? values.FieldSize(message, &field) == 0
                                 : field.has_presence() && !values.HasField(message, &field);
      if (!is_absent) {
        separate();
        append_json_string(field.name(), out_);
        out_ += ':';
        write_field(message, field);
      }
    }
    out_ += '}';
  }

 private:
  void separate() { out_ += out_.ends_with('{') || out_.ends_with('[') ? "" : ","; }

  bool write_time(const pb::Message& message) {
    pb::Timestamp stamp;
    Timestamp time = 0;
    if (!stamp.ParseFromString(message.SerializeAsString()) ||
        __builtin_mul_overflow(stamp.seconds(), kOneSecond, &time) ||
        __builtin_add_overflow(time, stamp.nanos(), &time)) {
      return false;
    }
    append_json_string(format_time(time), out_);
    return true;
  }

  void write_field(const pb::Message& message, const ProtoField& field) {
    if (!field.is_repeated()) {
      write_value(message, field, kSingle);
      return;
    }
    const pb::Reflection& values = *message.GetReflection();
    out_ += field.is_map() ? '{' : '[';
    for (int index = 0; index < values.FieldSize(message, &field); ++index) {
      separate();
      if (field.is_map()) {
        write_map_entry(values.GetRepeatedMessage(message, &field, index));
      } else {
        write_value(message, field, index);
      }
    }
    out_ += field.is_map() ? '}' : ']';
  }

  void write_map_entry(const pb::Message& entry) {
    const ProtoField& key = *entry.GetDescriptor()->map_key();
    const char* quote = key.cpp_type() == ProtoField::CPPTYPE_STRING ? "" : "\"";
    out_ += quote;
    write_value(entry, key, kSingle);
    out_.append(quote).append(":");
    write_value(entry, *entry.GetDescriptor()->map_value(), kSingle);
  }

  /// A float is spelled with its own few digits, not with those of the nearest double.
  template <typename Real>
  void write_real(Real value) {
    const std::string text = fmt::format("{}", value);
    if (!std::isfinite(value)) {
      append_json_string(text, out_);
      return;
    }
    out_.append(text).append(text.find_first_of(".e") == std::string::npos ? ".0" : "");
  }

  void write_value(const pb::Message& message, const ProtoField& field, int index) {
    using R = pb::Reflection;
    const auto get = [&](auto single, auto repeated) -> decltype(auto) {
      const R* values = message.GetReflection();
      return index == kSingle ? (values->*single)(message, &field)
                              : (values->*repeated)(message, &field, index);
    };
    switch (field.cpp_type()) {
      case ProtoField::CPPTYPE_INT32:
        out_ += std::to_string(get(&R::GetInt32, &R::GetRepeatedInt32));
        break;
      case ProtoField::CPPTYPE_INT64:
        out_ += std::to_string(get(&R::GetInt64, &R::GetRepeatedInt64));
        break;
      case ProtoField::CPPTYPE_UINT32:
        out_ += std::to_string(get(&R::GetUInt32, &R::GetRepeatedUInt32));
        break;
      case ProtoField::CPPTYPE_UINT64:
        out_ += std::to_string(get(&R::GetUInt64, &R::GetRepeatedUInt64));
        break;
      case ProtoField::CPPTYPE_DOUBLE:
        write_real(get(&R::GetDouble, &R::GetRepeatedDouble));
        break;
      case ProtoField::CPPTYPE_FLOAT:
        write_real(get(&R::GetFloat, &R::GetRepeatedFloat));
        break;
      case ProtoField::CPPTYPE_BOOL:
        out_ += get(&R::GetBool, &R::GetRepeatedBool) ? "true" : "false";
        break;
      case ProtoField::CPPTYPE_ENUM: {
        const int number = get(&R::GetEnumValue, &R::GetRepeatedEnumValue);
        const pb::EnumValueDescriptor* known = field.enum_type()->FindValueByNumber(number);
        append_json_string(known != nullptr ? known->name() : std::to_string(number), out_);
        break;
      }
      case ProtoField::CPPTYPE_STRING: {
        const std::string text = get(&R::GetString, &R::GetRepeatedString);
        append_json_string(field.type() == ProtoField::TYPE_BYTES ? absl::Base64Escape(text) : text,
                           out_);
        break;
      }
      case ProtoField::CPPTYPE_MESSAGE:
        write_message(index == kSingle
                          ? message.GetReflection()->GetMessage(message, &field)
                          : message.GetReflection()->GetRepeatedMessage(message, &field, index));
        break;
    }
  }

  std::string& out_;
};

class ProtobufDecoder final : public Decoder {
 public:
  explicit ProtobufDecoder(const WriteOptions& options) {
    if (options.schema.empty()) {
      fail(ErrorCode::kBadRequest, "format=protobuf needs the option schema: the .proto text");
    }
    const pb::Descriptor& type = find_type(load_schema(options.schema, pool_), options.message);
    message_.reset(factory_.GetPrototype(&type)->New());
  }

  void decode(const Input& input, RowBuilder& rows) override {
    rows.begin_row({input.text, 1});
    const std::string_view bytes = without_confluent_frame(input.text);
    if (bytes.size() > kMaxRowBytes) {
      rows.reject_row(describe_long_row());
      return;
    }
    if (!message_->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      rows.reject_row(fmt::format("the bytes are not a Protobuf message of type {}",
                                  message_->GetDescriptor()->full_name()));
      return;
    }
    if (!message_->GetReflection()->GetUnknownFields(*message_).empty()) {
      rows.warn(fmt::format("some messages have fields that {} lacks, which are skipped",
                            message_->GetDescriptor()->full_name()));
    }
    json_.clear();
    JsonWriter(json_).write_message(*message_);
    json_.append(kBufferPadding, ' ');
    if (JsonProblem problem = read_json_row({json_.data(), json_.size() - kBufferPadding}, rows)) {
      rows.reject_row(std::move(*problem));
      return;
    }
    rows.end_row();
  }

 private:
  pb::DescriptorPool pool_;
  pb::DynamicMessageFactory factory_;
  std::unique_ptr<pb::Message> message_;
  std::string json_;
};

}  // namespace

std::unique_ptr<Decoder> make_protobuf_decoder(const WriteOptions& options) {
  return std::make_unique<ProtobufDecoder>(options);
}

}  // namespace hermod::ingest
