#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/error.h"
#include "base/find_piece.h"
#include "query/expression/build.h"
#include "query/expression/characters.h"
#include "query/function/call.h"

namespace hermod::query {
namespace {

using Text = std::string_view;

/// Beyond the length of any string, yet far from overflowing.
constexpr std::int64_t kEndless = std::int64_t{1} << 31;

std::int64_t bounded(std::int64_t count) {
  return std::clamp(count, -kEndless, kEndless);
}

std::int64_t length(Text text) noexcept {
  return static_cast<std::int64_t>(character_count(text));
}

ExpressionPtr bind_length(Call& call) {
  return call.is(0, Refinement::kList) ? make_call("json_array_length", call.arguments())
                                       : call.each_row(length);
}

std::int64_t byte_length(Text text) noexcept {
  return std::ssize(text);
}

/// Negative if the text does not start with valid UTF-8.
std::int32_t first_code_point(Text text) {
  utf8proc_int32_t code_point = -1;
  utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &code_point);
  return code_point;
}

void append_code_point(std::string& out, std::int32_t code_point) {
  utf8proc_uint8_t bytes[4];
  out.append(reinterpret_cast<const char*>(bytes), utf8proc_encode_char(code_point, bytes));
}

/// Changes the letters of one case, whose ASCII alphabet starts at kFirst, to the other.
template <char kFirst, utf8proc_int32_t (*kChange)(utf8proc_int32_t)>
void change_case(std::string& out, Text text) {
  out = text;
  char all_bits = 0;
  for (char& byte : out) {
    all_bits = static_cast<char>(all_bits | byte);
    byte = static_cast<char>(byte >= kFirst && byte < kFirst + 26 ? byte ^ ('a' - 'A') : byte);
  }
  if ((all_bits & 0x80) == 0) {
    return;
  }
  for (out.clear(); !text.empty();) {
    const Text character = take_character(text);
    if (const std::int32_t code_point = first_code_point(character); code_point >= 0) {
      append_code_point(out, kChange(code_point));
    } else {
      out += character;
    }
  }
}

/// The characters from `begin` up to `end`, counted from 0. Either may lie outside the text.
Text between(Text text, std::int64_t begin, std::int64_t end) {
  begin = std::max<std::int64_t>(begin, 0);
  text.remove_prefix(bytes_of_characters(text, begin));
  return text.substr(0, bytes_of_characters(text, std::max<std::int64_t>(end - begin, 0)));
}

Text substring(Text text, std::int64_t start, std::int64_t count) noexcept {
  const std::int64_t from =
      start < 0 ? std::max(length(text) + bounded(start), 0L) : bounded(start) - 1;
  const std::int64_t to = from + bounded(count);
  return between(text, std::min(from, to), std::max(from, to));
}

Text tail_from(Text text, std::int64_t start) noexcept {
  return between(text, start < 0 ? length(text) + bounded(start) : start - 1, kEndless);
}

ExpressionPtr bind_substring(Call& call) {
  return call.size() == 2 ? call.each_row(tail_from) : call.each_row(substring);
}

Text left(Text text, std::int64_t count) noexcept {
  return between(text, 0, count < 0 ? length(text) + bounded(count) : count);
}

Text right(Text text, std::int64_t count) noexcept {
  return between(text, count < 0 ? -bounded(count) : length(text) - count, kEndless);
}

Text trim_left(Text text, Text unwanted) noexcept {
  for (Text rest = text; !rest.empty() && unwanted.find(take_character(rest)) != Text::npos;) {
    text = rest;
  }
  return text;
}

Text trim_right(Text text, Text unwanted) noexcept {
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && continues_character(text[last])) {
      --last;
    }
    if (unwanted.find(text.substr(last)) == Text::npos) {
      break;
    }
    text = text.substr(0, last);
  }
  return text;
}

Text trim(Text text, Text unwanted) noexcept {
  return trim_right(trim_left(text, unwanted), unwanted);
}

template <auto kTrim>
ExpressionPtr bind_trim(Call& call) {
  return call.default_to(1, Value::string(" ")).each_row(kTrim);
}

std::int64_t position_of(Text text, Text piece) noexcept {
  const std::size_t found = find_piece(text, piece);
  return found == Text::npos ? 0 : length(text.substr(0, found)) + 1;
}

/// Removes the text up to and through the next separator, and returns what stood before it. After
/// the last part, nothing is left.
Text take_part(std::optional<Text>& rest, Text separator) {
  const Text text = *rest;
  const std::size_t found = find_piece(text, separator);
  rest = found == Text::npos ? std::nullopt : std::optional(text.substr(found + separator.size()));
  return text.substr(0, found);
}

Text split_part(Text text, Text separator, std::int64_t number) noexcept {
  if (separator.empty()) {
    return number == 0 ? Text() : substring(text, number, 1);
  }
  if (number < 0) {
    ++number;
    for (std::optional<Text> rest = text; rest; take_part(rest, separator)) {
      ++number;
    }
  }
  for (std::optional<Text> rest = text; rest && number > 0; --number) {
    if (const Text part = take_part(rest, separator); number == 1) {
      return part;
    }
  }
  return {};
}

void replace(std::string& out, Text text, Text old_piece, Text new_piece) {
  if (old_piece.empty()) {
    out = text;
    return;
  }
  for (std::optional<Text> rest = text; rest;) {
    out += take_part(rest, old_piece);
    out += rest ? new_piece : Text();
    check_string_size(out.size());
  }
}

void translate(std::string& out, Text text, Text from, Text to) {
  while (!text.empty()) {
    const Text character = take_character(text);
    const std::int64_t position = position_of(from, character);
    out += position == 0 ? character : between(to, position - 1, position);
  }
}

void strip_accents(std::string& out, Text text) {
  utf8proc_uint8_t* stripped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &stripped,
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STRIPMARK));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(stripped, std::free);
  out = size < 0 ? text : Text(reinterpret_cast<const char*>(stripped), size);
}

void reverse(std::string& out, Text text) {
  out.resize(text.size());
  while (!text.empty()) {
    const Text character = take_character(text);
    character.copy(out.data() + text.size(), character.size());
  }
}

void repeat(std::string& out, Text text, std::int64_t count) {
  const std::size_t size = text.size() * std::max<std::int64_t>(bounded(count), 0);
  check_string_size(size);
  const std::size_t start = out.size();
  out += text.substr(0, size);
  while (out.size() - start < size) {
    out.append(out, start, std::min(out.size() - start, size - (out.size() - start)));
  }
}

void append_padding(std::string& out, Text fill, std::int64_t count) {
  if (count <= 0) {
    return;
  }
  if (length(fill) == 0) {
    fail(ErrorCode::kInvalidValue, "cannot pad with an empty string; give at least one character");
  }
  repeat(out, fill, count / length(fill));
  out += left(fill, count % length(fill));
}

void pad_left(std::string& out, Text text, std::int64_t width, Text fill) {
  append_padding(out, fill, bounded(width) - length(text));
  out += between(text, 0, width);
}

void pad_right(std::string& out, Text text, std::int64_t width, Text fill) {
  out += between(text, 0, width);
  append_padding(out, fill, bounded(width) - length(text));
}

template <auto kPad>
ExpressionPtr bind_pad(Call& call) {
  return call.default_to(2, Value::string(" ")).each_row(kPad);
}

/// The first argument is the separator.
Vector join_present(Arguments arguments) {
  Vector result(Type::kVarchar, row_count_of(arguments));
  const Vector& separators = arguments[0];
  std::string text;
  for (std::size_t row = 0; row < result.size(); ++row) {
    text.clear();
    Text separator;
    for (const Vector& part : arguments.subspan(1)) {
      if (!part.is_null(row_in(part, row))) {
        text.append(separator).append(part.string_at(row_in(part, row)));
        check_string_size(text.size());
        separator = separators.string_at(row_in(separators, row));
      }
    }
    set_string(result, row, text);
    if (separators.is_null(row_in(separators, row))) {
      result.mutable_nulls()[row] = 1;
    }
  }
  clear_under_nulls(result);
  return result;
}

ExpressionPtr bind_concat_ws(Call& call) {
  for (ExpressionPtr& part : call.arguments()) {
    part = is_string(part->type) ? part : make_cast(part, Type::kVarchar);
  }
  return call.computed_by(Type::kVarchar, join_present);
}

ExpressionPtr bind_concat(Call& call) {
  std::vector<ExpressionPtr> arguments = call.arguments();
  arguments.insert(arguments.begin(), make_constant(Value::string("")));
  return make_call("concat_ws", std::move(arguments));
}

std::int64_t ascii(Text text) noexcept {
  return text.empty() ? 0 : first_code_point(text);
}

void character_of(std::string& out, std::int64_t code_point) {
  if (code_point < 0 || code_point >= kEndless ||
      !utf8proc_codepoint_valid(static_cast<std::int32_t>(code_point))) {
    fail(ErrorCode::kInvalidValue, "chr() needs a Unicode code point, not {}", code_point);
  }
  append_code_point(out, static_cast<std::int32_t>(code_point));
}

constexpr Function kStringFunctions[] = {
    {"length len char_length character_length", "text",
     "The number of characters, or of the items of a computed list.", "length('héllo')", "5",
     bind_length},
    {"strlen octet_length", "text", "The number of bytes.", "strlen('héllo')", "6",
     per_row<byte_length>},
    {"lower lcase", "text", "In lower case.", "lower('ÉCHEC')", "échec",
     per_row<change_case<'A', utf8proc_tolower>>},
    {"upper ucase", "text", "In upper case.", "upper('warn')", "WARN",
     per_row<change_case<'a', utf8proc_toupper>>},
    {"substring substr", "text, start[, length]",
     "Characters from `start`, counted from 1, or from the end if it is negative.",
     "substring('timeout', 5, 3)", "out", bind_substring},
    {"left", "text, count", "The first characters; all but the last if `count` is negative.",
     "left('timeout', 4)", "time", per_row<left>},
    {"right", "text, count", "The last characters; all but the first if `count` is negative.",
     "right('timeout', 3)", "out", per_row<right>},
    {"trim", "text[, characters]", "Without spaces, or those characters, at both ends.",
     "trim('/api/', '/')", "api", bind_trim<trim>},
    {"ltrim", "text[, characters]", "The same at the start.", "ltrim('007', '0')", "7",
     bind_trim<trim_left>},
    {"rtrim", "text[, characters]", "The same at the end.", "rtrim('1.500', '0')", "1.5",
     bind_trim<trim_right>},
    {"strpos instr", "text, piece", "Where the piece first starts, from 1; else 0.",
     "strpos('key=value', '=')", "4", per_row<position_of>},
    {"split_part", "text, separator, number",
     "One part, counted from 1, or from the end if negative; else ''.",
     "split_part('/api/users/7', '/', 3)", "users", per_row<split_part>},
    {"replace", "text, old, new", "Replaces every occurrence.", "replace('a-b-c', '-', '.')",
     "a.b.c", per_row<replace>},
    {"translate", "text, from, to",
     "Replaces each character of `from` by that of `to`, or by nothing.",
     "translate('1.234,5', ',.', '.')", "1234.5", per_row<translate>},
    {"strip_accents", "text", "Without accents.", "strip_accents('Échec')", "Echec",
     per_row<strip_accents>},
    {"reverse", "text", "The characters backwards.", "reverse('añb')", "bña", per_row<reverse>},
    {"repeat", "text, count", "The text so many times.", "repeat('ab', 3)", "ababab",
     per_row<repeat>},
    {"lpad", "text, length[, fill]", "Filled on the left, or cut, to that length.",
     "lpad('7', 3, '0')", "007", bind_pad<pad_left>},
    {"rpad", "text, length[, fill]", "Filled on the right, or cut, to that length.",
     "rpad('ab', 5, '.')", "ab...", bind_pad<pad_right>},
    {"concat", "value, ...", "Joins the values that are not NULL.", "concat('a', NULL, 1)", "a1",
     bind_concat},
    {"concat_ws", "separator, value, ...", "The same with a separator.",
     "concat_ws(':', 'db', NULL, 5432)", "db:5432", bind_concat_ws},
    {"ascii unicode", "text", "The first character's code point.", "ascii('A')", "65",
     per_row<ascii>},
    {"chr", "code_point", "That character.", "chr(233)", "é", per_row<character_of>},
};

}  // namespace

FunctionGroup string_functions() {
  return {"Strings", kStringFunctions};
}

}  // namespace hermod::query
