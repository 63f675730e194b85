#include "http/console_route.h"

#include <algorithm>
#include <array>

#include "base/conversion.h"
#include "base/error.h"
#include "http/console_files.h"

namespace hermod::http {
namespace {

/// The page reaches this server alone, and its scripts cannot turn a string into markup or code.
constexpr std::string_view kContentSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

struct MediaType {
  std::string_view extension;
  std::string_view name;
};

constexpr std::array kMediaTypes = {
    MediaType{".html", "text/html; charset=utf-8"},
    MediaType{".js", "text/javascript; charset=utf-8"},
    MediaType{".css", "text/css; charset=utf-8"},
    MediaType{".svg", "image/svg+xml"},
};

std::string_view media_type_of(std::string_view path) {
  const auto* type = std::ranges::find_if(
      kMediaTypes, [&](const MediaType& known) { return path.ends_with(known.extension); });
  return type == kMediaTypes.end() ? kTextType : type->name;
}

void send_file(std::string_view path, std::string_view caching, Response& response) {
  const std::span<const ConsoleFile> files = console_files();
  const auto file = std::ranges::find(files, path, &ConsoleFile::path);
  if (file == files.end()) {
    fail(ErrorCode::kNotFound, "the console has no file {}; reload the page", quoted_excerpt(path));
  }
  response.add_header("Cache-Control", caching);
  response.add_header("Content-Security-Policy", kContentSecurityPolicy);
  response.send(200, media_type_of(path), file->bytes);
}

}  // namespace

bool wants_console(const Request& request) {
  return request.header("accept").value_or("").find("text/html") != std::string_view::npos;
}

void serve_console_page(Request& /*request*/, Response& response) {
  response.add_header("Vary", "Accept");
  send_file("/index.html", "no-cache", response);
}

void serve_console_file(Request& request, Response& response) {
  send_file(request.path(), "max-age=31536000, immutable", response);
}

}  // namespace hermod::http
