#include "http/url.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace hermod::http {
namespace {

std::string decode_form_value(std::string_view text) {
  std::string spaced(text);
  std::replace(spaced.begin(), spaced.end(), '+', ' ');
  return percent_decode(spaced);
}

}  // namespace

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    if (absl::ascii_isalnum(letter) || std::string_view("-._~").find(letter) != std::string::npos) {
      encoded += letter;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (const char* at = text.begin(); at != text.end(); ++at) {
    unsigned char byte = 0;
    if (*at == '%' && text.end() - at > 2 &&
        std::from_chars(at + 1, at + 3, byte, 16).ptr == at + 3) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      decoded += *at;
    }
  }
  return decoded;
}

Fields parse_query_string(std::string_view query) {
  Fields options;
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
    const std::string_view name = pair.substr(0, pair.find('='));
    if (!name.empty()) {
      const std::string_view value = pair.substr(std::min(name.size() + 1, pair.size()));
      options.emplace_back(decode_form_value(name), decode_form_value(value));
    }
  }
  return options;
}

std::string make_target(std::string_view path, const Fields& options) {
  std::string target(path);
  char separator = '?';
  for (const auto& [name, value] : options) {
    target += fmt::format("{}{}={}", separator, percent_encode(name), percent_encode(value));
    separator = '&';
  }
  return target;
}

}  // namespace hermod::http
