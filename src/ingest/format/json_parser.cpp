#include "ingest/format/json_parser.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "base/decimal.h"
#include "ingest/format/transcoder.h"
#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

namespace json = simdjson::ondemand;
using simdjson::error_code;
using table::RowOperation;
using Kind = Scalar::Kind;

static_assert(simdjson::SIMDJSON_PADDING <= kBufferPadding);

/// A thread keeps a parser of this capacity. One that a longer row has grown is let go.
constexpr std::size_t kKeptParserBytes = 64 << 10;

struct Workspace {
  json::parser parser;
  /// The dotted name of the field being read.
  std::string path;
  std::string array;
};

Workspace& workspace_for(std::size_t text_bytes) {
  thread_local Workspace workspace;
  const std::size_t capacity = workspace.parser.capacity();
  if (text_bytes <= kKeptParserBytes && capacity != kKeptParserBytes) [[unlikely]] {
    workspace = Workspace();
    if (workspace.parser.allocate(kKeptParserBytes) != simdjson::SUCCESS) {
      throw std::bad_alloc();
    }
  }
  return workspace;
}

bool is_number(std::string_view token) {
  bool is_plain = !token.empty() && (token[0] != '0' || token.size() == 1);
  for (const char c : token) {
    is_plain &= c >= '0' && c <= '9';
  }
  return is_plain || Decimal::parse_json(token).has_value();
}

/// What is no string, object or array.
error_code read_atom(std::string_view token, Scalar& value) {
  if (is_number(token)) {
    value = {Kind::kNumber, token};
  } else if (token == "true" || token == "false") {
    value = {Kind::kBoolean, token};
  } else if (token == "null") {
    value = {};
  } else {
    return simdjson::NUMBER_ERROR;
  }
  return simdjson::SUCCESS;
}

/// The key as written, without its quotes: it ends before the colon before the value.
std::string_view raw_key(json::field& field, std::string_view value_token) {
  const char* end = value_token.data() - 2;
  while (*end != '"') {
    --end;
  }
  return {field.key().raw(), end};
}

std::string describe(error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR:
      return std::string(kNotUtf8);
    case simdjson::DEPTH_ERROR:
      return fmt::format("the JSON is nested past the limit of {} levels", kMaxNesting);
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
    case simdjson::UNCLOSED_STRING:
      return "invalid JSON: a string, object or array is not closed; is the row cut short?";
    case simdjson::NUMBER_ERROR:
      return "invalid JSON: a value is not a number, a string in double quotes, true, false or "
             "null";
    case simdjson::STRING_ERROR:
      return "invalid JSON: a string has a bad escape after a backslash";
    case simdjson::UNESCAPED_CHARS:
      return "invalid JSON: a string holds a raw tab, line break or other control character";
    case simdjson::TRAILING_CONTENT:
      return "invalid JSON: there is more text after the object";
    case simdjson::MEMALLOC:
      throw std::bad_alloc();
    default:
      return "invalid JSON: a comma, colon, quote or bracket is missing or out of place";
  }
}

/// Calls `read` with the one object that the text must be.
template <typename Read>
JsonProblem with_object(json::parser& parser, std::string_view text, const Read& read) {
  if (text.size() > kMaxRowBytes) {
    return describe_long_row();
  }
  if (!text.starts_with('{')) {
    return is_utf8(text) ? "a row must be a JSON object; for other input set the format option"
                         : std::string(kNotUtf8);
  }
  json::document document;
  json::object object;
  error_code error = parser.iterate(text, text.size() + kBufferPadding).get(document);
  error = error ? error : document.get_object().get(object);
  error = error ? error : read(object);
  if (!error && document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
    error = simdjson::TRAILING_CONTENT;
  }
  return error ? JsonProblem(describe(error)) : std::nullopt;
}

/// Walks one row. simdjson checks only what is asked of it, so every value is visited.
class RowReader {
 public:
  RowReader(Workspace& workspace, std::string_view text, RowBuilder& rows)
      : path_(workspace.path),
        array_(workspace.array),
        rows_(rows),
        has_escapes_(text.find('\\') != std::string_view::npos) {
    path_.clear();
  }

  error_code read_object(json::object& object, int depth);

  /// What is wrong with a row that is valid JSON.
  JsonProblem problem;

 private:
  enum class Section : std::uint8_t { kFields, kSet, kIncrement };

  error_code read_member(std::string_view key, json::value& value, std::string_view token,
                         int depth);
  error_code read_nested(json::value& value, int depth);
  error_code read_operator(std::string_view key, json::value& value, std::string_view token);
  error_code read_scalar(json::value& value, std::string_view token, Scalar& scalar) const;
  error_code copy_value(json::value& value, int depth);
  error_code copy_array(json::value& value, int depth);
  error_code copy_object(json::value& value, int depth);
  void add_unusual(std::string_view name, const Scalar& scalar);

  std::string& path_;
  std::string& array_;
  RowBuilder& rows_;
  /// If not, strings are used where they lie.
  const bool has_escapes_;
  Section section_ = Section::kFields;
  std::optional<RowOperation> operation_;
};

inline error_code RowReader::read_scalar(json::value& value, std::string_view token,
                                         Scalar& scalar) const {
  if (!token.starts_with('"')) {
    return read_atom(token, scalar);
  }
  if (token.size() < 2) {
    return simdjson::UNCLOSED_STRING;
  }
  scalar = Scalar::string({token.data() + 1, token.size() - 2});
  if (has_escapes_ && token.find('\\') != std::string_view::npos) {
    return value.get_string().get(scalar.text);
  }
  return value.get_raw_json_string().error();
}

error_code RowReader::copy_array(json::value& value, int depth) {
  json::array array;
  SIMDJSON_TRY(value.get_array().get(array));
  array_ += '[';
  const std::size_t start = array_.size();
  for (auto next : array) {
    json::value element;
    SIMDJSON_TRY(next.get(element));
    array_ += array_.size() > start ? "," : "";
    SIMDJSON_TRY(copy_value(element, depth));
  }
  array_ += ']';
  return simdjson::SUCCESS;
}

error_code RowReader::copy_object(json::value& value, int depth) {
  json::object object;
  SIMDJSON_TRY(value.get_object().get(object));
  array_ += '{';
  const std::size_t start = array_.size();
  for (auto next : object) {
    json::field field;
    SIMDJSON_TRY(std::move(next).get(field));
    array_ += array_.size() > start ? ",\"" : "\"";
    array_ += raw_key(field, field.value().raw_json_token());
    array_ += "\":";
    SIMDJSON_TRY(field.unescaped_key().error());
    SIMDJSON_TRY(copy_value(field.value(), depth));
  }
  array_ += '}';
  return simdjson::SUCCESS;
}

/// Appends the value to `array_` with no spaces. Strings are spelled with as few escapes as they
/// need, so that a search finds their words.
error_code RowReader::copy_value(json::value& value, int depth) {
  const std::string_view token = trimmed_end(value.raw_json_token());
  if (token.starts_with('[') || token.starts_with('{')) {
    if (depth >= kMaxNesting) {
      return simdjson::DEPTH_ERROR;
    }
    return token[0] == '[' ? copy_array(value, depth + 1) : copy_object(value, depth + 1);
  }
  Scalar scalar;
  SIMDJSON_TRY(read_scalar(value, token, scalar));
  if (scalar.kind == Kind::kString && scalar.text.size() + 2 != token.size()) {
    append_json_string(scalar.text, array_);
  } else {
    array_ += token;
  }
  return simdjson::SUCCESS;
}

void RowReader::add_unusual(std::string_view name, const Scalar& scalar) {
  if (name.size() > kMaxNameBytes) {
    problem = fmt::format("the field name {} is past the limit of {} bytes", quoted_excerpt(name),
                          kMaxNameBytes);
  } else if (section_ == Section::kSet) {
    for (const ColumnId id : rows_.schema().primary_key) {
      if (rows_.schema().column(id).name == name) {
        problem = fmt::format("$set cannot change \"{}\", which is part of the key", name);
      }
    }
    rows_.add(name, scalar);
  } else if (scalar.kind == Kind::kNumber) {
    rows_.add_increment(name, scalar);
  } else if (!scalar.is_null()) {
    problem =
        fmt::format("$inc of \"{}\" needs a number, not {}", name, quoted_excerpt(scalar.text));
  }
}

error_code RowReader::read_nested(json::value& value, int depth) {
  if (depth >= kMaxNesting) {
    return simdjson::DEPTH_ERROR;
  }
  json::object object;
  SIMDJSON_TRY(value.get_object().get(object));
  return read_object(object, depth + 1);
}

error_code RowReader::read_operator(std::string_view key, json::value& value,
                                    std::string_view token) {
  const bool is_delete = key == "$delete";
  const RowOperation operation = is_delete ? RowOperation::kDelete : RowOperation::kPatch;
  if (!rows_.has_key()) {
    problem = fmt::format("{} needs a table that was created with a PRIMARY KEY", key);
  } else if (is_delete ? token != "true" && token != "false" : !token.starts_with('{')) {
    problem = fmt::format("{} takes {}", key, is_delete ? "true or false" : "an object of fields");
  } else if (token != "false") {
    if (operation_.value_or(operation) != operation) {
      problem = "$delete cannot be combined with $set or $inc";
    }
    operation_ = operation;
    rows_.set_operation(operation);
  }
  if (problem || is_delete) {
    return copy_value(value, 1);
  }
  section_ = key == "$set" ? Section::kSet : Section::kIncrement;
  const error_code error = read_nested(value, 1);
  section_ = Section::kFields;
  return error;
}

inline error_code RowReader::read_member(std::string_view key, json::value& value,
                                         std::string_view token, int depth) {
  const std::size_t prefix = path_.size();
  if (token.starts_with('{')) {
    path_.append(key).push_back('.');
    SIMDJSON_TRY(read_nested(value, depth));
    path_.resize(prefix);
    return simdjson::SUCCESS;
  }
  Scalar scalar;
  if (token.starts_with('[')) {
    array_.clear();
    SIMDJSON_TRY(copy_value(value, depth));
    scalar = {Kind::kArray, rows_.keep(array_)};
  } else {
    SIMDJSON_TRY(read_scalar(value, token, scalar));
  }
  const std::string_view name = prefix == 0 ? key : path_.append(key);
  if (section_ == Section::kFields && name.size() <= kMaxNameBytes) [[likely]] {
    rows_.add(name, scalar);
  } else {
    add_unusual(name, scalar);
  }
  if (prefix > 0) {
    path_.resize(prefix);
  }
  return simdjson::SUCCESS;
}

error_code RowReader::read_object(json::object& object, int depth) {
  for (auto next : object) {
    json::field field;
    SIMDJSON_TRY(std::move(next).get(field));
    const std::string_view token = trimmed_end(field.value().raw_json_token());
    std::string_view key = raw_key(field, token);
    if (has_escapes_ && key.find('\\') != std::string_view::npos) {
      SIMDJSON_TRY(field.unescaped_key().get(key));
    }
    if (key.starts_with('$') && depth == 1 && (key == "$set" || key == "$inc" || key == "$delete"))
        [[unlikely]] {
      SIMDJSON_TRY(read_operator(key, field.value(), token));
    } else if (key.starts_with('$') && depth == 1 && rows_.has_key() &&
               (token.starts_with('{') || token.starts_with("true"))) {
      // As a field, a misspelt or unknown operator would replace the whole row.
      problem = fmt::format("{} is not $set, $inc or $delete", quoted_excerpt(key));
      SIMDJSON_TRY(copy_value(field.value(), 1));
    } else {
      SIMDJSON_TRY(read_member(key, field.value(), token, depth));
    }
  }
  return simdjson::SUCCESS;
}

error_code raw_json_of(json::value& value, std::string_view& text) {
  text = value.raw_json_token();
  if (text.starts_with('{')) {
    json::object object;
    SIMDJSON_TRY(value.get_object().get(object));
    SIMDJSON_TRY(object.raw_json().get(text));
  }
  text = trimmed_end(text);
  return simdjson::SUCCESS;
}

}  // namespace

JsonProblem read_json_row(std::string_view text, RowBuilder& rows) {
  Workspace& workspace = workspace_for(text.size());
  RowReader reader(workspace, text, rows);
  JsonProblem problem = with_object(
      workspace.parser, text, [&](json::object& object) { return reader.read_object(object, 1); });
  return problem ? std::move(problem) : std::move(reader.problem);
}

JsonProblem find_json_members(std::string_view text, std::span<JsonMember> members) {
  return with_object(workspace_for(text.size()).parser, text, [&](json::object& object) {
    for (auto next : object) {
      json::field field;
      SIMDJSON_TRY(std::move(next).get(field));
      const std::string_view key = raw_key(field, field.value().raw_json_token());
      for (JsonMember& member : members) {
        if (member.name == key) {
          SIMDJSON_TRY(raw_json_of(field.value(), member.json));
        }
      }
    }
    return simdjson::SUCCESS;
  });
}

}  // namespace hermod::ingest
