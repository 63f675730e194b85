// Values as text for people, and the encodings of text.

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/args.h>
#include <fmt/printf.h>
#include <openssl/evp.h>
#include <re2/re2.h>
#include <simdjson.h>

#include <array>
#include <cmath>
#include <locale>

#include "base/conversion.h"
#include "base/error.h"
#include "query/expression/build.h"
#include "query/function/call.h"

namespace hermod::query {
namespace {

using Text = std::string_view;

template <typename Context>
using FormatArguments = fmt::dynamic_format_arg_store<Context>;

template <typename Context>
void add_argument(const Vector& values, std::size_t row, FormatArguments<Context>& arguments) {
  if (is_string(values.type())) {
    arguments.push_back(values.string_at(row));
  } else if (values.type() == Type::kDouble) {
    arguments.push_back(values.values<double>()[row]);
  } else if (values.type() == Type::kBoolean) {
    arguments.push_back(values.slot_at(row) != 0);
  } else {
    arguments.push_back(values.slot_at(row));
  }
}

/// Argument 0 is the format, and `write` turns a row's other arguments into text.
template <typename Context, typename Write>
ExpressionPtr bind_formatter(Call& call, const Write& write) {
  for (ExpressionPtr& value : call.arguments()) {
    value = value->type == Type::kTimestamp ? make_cast(value, Type::kVarchar) : value;
  }
  return call.computed_by(Type::kVarchar, [write](Arguments columns) {
    Vector result = result_for(Type::kVarchar, columns);
    FormatArguments<Context> arguments;
    for (std::size_t row = 0; row < result.size(); ++row) {
      arguments.clear();
      for (const Vector& column : columns.subspan(1)) {
        add_argument(column, row_in(column, row), arguments);
      }
      try {
        set_string(result, row, result.is_null(row) ? "" : write(arguments));
      } catch (const fmt::format_error& error) {
        fail(ErrorCode::kInvalidValue, "the format {} does not fit its values: {}",
             quoted_excerpt(columns[0].string_at(0)), error.what());
      }
    }
    return result;
  });
}

/// The library would pad to any width before the size of the result could be checked.
const std::string& bounded_format(Call& call, const RE2& wide_field) {
  const std::string& format = call.constant_string(0);
  if (RE2::PartialMatch(format, wide_field)) {
    fail(ErrorCode::kInvalidValue, "a width or precision in {} must be a number below 1000",
         quoted_excerpt(format));
  }
  return format;
}

struct ThousandsByComma final : std::numpunct<char> {
  char do_thousands_sep() const override { return ','; }
  std::string do_grouping() const override { return "\3"; }
};

ExpressionPtr bind_format(Call& call) {
  static const RE2 kWideField(R"(\{\w*:[^{}]*(\d{4}|\{))");
  static const RE2 kCommaField(R"((\{\d*:[^{},]*),([.\d]*)([a-zA-Z]?\}))");
  static const std::locale kLocale(std::locale::classic(), new ThousandsByComma);
  std::string format = bounded_format(call, kWideField);
  RE2::GlobalReplace(&format, kCommaField, R"(\1\2L\3)");
  return bind_formatter<fmt::format_context>(call, [format](const auto& arguments) {
    return fmt::vformat(kLocale, format, fmt::format_args(arguments));
  });
}

ExpressionPtr bind_printf(Call& call) {
  static const RE2 kWideField(R"(%[-+ #$.\d]*(\d{4}|\*))");
  return bind_formatter<fmt::printf_context>(
      call, [format = bounded_format(call, kWideField)](const auto& arguments) {
        return fmt::vsprintf(fmt::string_view(format), fmt::printf_args(arguments));
      });
}

void format_bytes(std::string& out, double bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB"};
  const double whole = std::trunc(bytes);
  out = fmt::format("{:.0f} byte{}", whole, std::abs(whole) == 1 ? "" : "s");
  for (const char* unit : kUnits) {
    bytes /= 1024;
    if (std::abs(bytes) >= 1) {
      out = fmt::format("{:.1f} {}", std::trunc(bytes * 10) / 10, unit);
    }
  }
}

ExpressionPtr bind_hex(Call& call) {
  if (call.type_of(0) == Type::kBigint) {
    return call.each_row([](std::string& out, std::int64_t value) {
      out = fmt::format("{:X}", static_cast<std::uint64_t>(value));
    });
  }
  return call.each_row([](std::string& out, Text text) {
    out = absl::AsciiStrToUpper(absl::BytesToHexString({text.data(), text.size()}));
  });
}

template <const EVP_MD* (*kAlgorithm)()>
void digest(std::string& out, Text text) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  if (EVP_Digest(text.data(), text.size(), bytes.data(), &size, kAlgorithm(), nullptr) != 1) {
    fail(ErrorCode::kUnavailable, "OpenSSL on this server does not offer that digest");
  }
  out = absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), size});
}

void url_encode(std::string& out, Text text) {
  for (const char byte : text) {
    if (absl::ascii_isalnum(byte) || Text("-._~").find(byte) != Text::npos) {
      out += byte;
    } else {
      out += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
}

void url_decode(std::string& out, Text text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size() && absl::ascii_isxdigit(text[at + 1]) &&
        absl::ascii_isxdigit(text[at + 2])) {
      out += absl::HexStringToBytes({&text[at + 1], 2});
      at += 2;
    } else {
      out += text[at];
    }
  }
  if (!simdjson::validate_utf8(out)) {
    out = text;
  }
}

constexpr Function kFormatFunctions[] = {
    {"format", "format[, value, ...]", "Fills a constant format, as Python's `str.format` does.",
     "format('{} took {:,.1f} ms', 'GET', 1234.56)", "GET took 1,234.6 ms", bind_format},
    {"printf", "format[, value, ...]", "The same, as C's `printf` does.",
     "printf('%03d %s', 7, 'up')", "007 up", bind_printf},
    {"format_bytes", "bytes", "A size in binary units.", "format_bytes(16000)", "15.6 KiB",
     per_row<format_bytes>},
    {"hex to_hex", "value", "A BIGINT, or the bytes of a string, in hexadecimal.", "hex(255)", "FF",
     bind_hex},
    {"md5", "text", "The MD5 digest in hexadecimal.", "left(md5('abc'), 8)", "90015098",
     per_row<digest<EVP_md5>>},
    {"sha256", "text", "The SHA-256 digest in hexadecimal.", "left(sha256('abc'), 8)", "ba7816bf",
     per_row<digest<EVP_sha256>>},
    {"url_encode", "text", "With percent escapes.", "url_encode('a b/é')", "a%20b%2F%C3%A9",
     per_row<url_encode>},
    {"url_decode", "text", "Without them, unless the result would not be UTF-8.",
     "url_decode('a%20b%')", "a b%", per_row<url_decode>},
};

}  // namespace

FunctionGroup format_functions() {
  return {"Formatting", kFormatFunctions};
}

}  // namespace hermod::query
