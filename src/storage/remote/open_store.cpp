#include "storage/remote/open_store.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "storage/remote/directory_store.h"
#include "storage/remote/s3_store.h"
#include "storage/remote/webhdfs_store.h"

namespace hermod::storage {
namespace {

constexpr int kMaxPort = 65535;

/// SCHEME://AUTHORITY/PATH. The path stands for itself, with no escapes.
struct Url {
  std::string text;
  std::string scheme;
  std::string authority;
  std::string path;
};

[[noreturn]] void fail_url(const Url& url, std::string_view problem) {
  fail(ErrorCode::kBadRequest, "the storage {} {}", url.text, problem);
}

bool is_made_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char letter) {
    return absl::ascii_isalnum(letter) || punctuation.find(letter) != std::string_view::npos;
  });
}

Url parse_url(std::string text) {
  if (!text.starts_with("file://") && text.find_first_of("@?") != std::string::npos) {
    fail(ErrorCode::kBadRequest,
         "the URL of the storage may hold no '@' or '?', since it shows in logs. Give credentials "
         "in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, HADOOP_USER_NAME or "
         "HERMOD_HDFS_TOKEN_FILE");
  }
  text.erase(text.find_last_not_of('/') + 1);
  const std::pair<std::string, std::string> scheme =
      absl::StrSplit(text, absl::MaxSplits("://", 1));
  const std::pair<std::string, std::string> rest =
      absl::StrSplit(scheme.second, absl::MaxSplits('/', 1));
  Url url{text, scheme.first, rest.first, rest.second};
  for (const absl::string_view name : absl::StrSplit(url.path, '/')) {
    if (name == "." || name == ".." || (name.empty() && !url.path.empty()) ||
        std::ranges::any_of(name, absl::ascii_iscntrl)) {
      fail_url(url, "has '//', '.', '..' or a control character in its path");
    }
  }
  return url;
}

/// The first that is set. It goes into a header, where a line end would start another.
std::string first_of(const Variables& variables, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    std::string value = variables(name);
    if (std::ranges::any_of(value, absl::ascii_iscntrl)) {
      fail(ErrorCode::kBadRequest, "{} holds a line end or another control character", name);
    }
    if (!value.empty()) {
      return value;
    }
  }
  return {};
}

S3Settings s3_settings(const Url& url, const Variables& variables, const Patience& patience) {
  S3Settings settings{.bucket = url.authority,
                      .path = url.path,
                      .endpoint = first_of(variables, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}),
                      .region = first_of(variables, {"AWS_REGION", "AWS_DEFAULT_REGION"}),
                      .key = first_of(variables, {"AWS_ACCESS_KEY_ID"}),
                      .secret = first_of(variables, {"AWS_SECRET_ACCESS_KEY"}),
                      .session_token = first_of(variables, {"AWS_SESSION_TOKEN"}),
                      .ca_file = first_of(variables, {"AWS_CA_BUNDLE", "SSL_CERT_FILE"}),
                      .patience = patience};
  if (!is_made_of(settings.bucket, ".-_")) {
    fail_url(url, "names no bucket: write s3://bucket/path, and the server in AWS_ENDPOINT_URL");
  }
  if (settings.key.empty() || settings.secret.empty()) {
    fail_url(url, "needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  }
  if (settings.region.empty()) {
    settings.region = "us-east-1";
  } else if (!is_made_of(settings.region, "-_")) {
    fail_url(url, "needs a region such as eu-west-1 in AWS_REGION");
  }
  std::string& endpoint = settings.endpoint;
  const bool is_http = endpoint.starts_with("http://") || endpoint.starts_with("https://");
  if (!endpoint.empty() && !(is_http && is_made_of(endpoint, ":/.-_[]"))) {
    fail_url(url, "needs AWS_ENDPOINT_URL to be such as https://host:9000, with no credentials");
  }
  endpoint.erase(endpoint.find_last_not_of('/') + 1);
  return settings;
}

bool is_host_and_port(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  int port = 0;
  return is_made_of(text, ":.-_[]") && colon != std::string::npos && colon > 0 &&
         absl::SimpleAtoi(text.substr(colon + 1), &port) && port > 0 && port <= kMaxPort;
}

std::string process_user() {
  const passwd* entry = ::getpwuid(::geteuid());
  return entry != nullptr ? entry->pw_name : "";
}

WebHdfsSettings webhdfs_settings(const Url& url, const Variables& variables,
                                 const Patience& patience) {
  WebHdfsSettings settings{.name_nodes = absl::StrSplit(url.authority, ','),
                           .uses_tls = url.scheme == "swebhdfs",
                           .path = url.path,
                           .user = variables("HADOOP_USER_NAME"),
                           .token_file = variables("HERMOD_HDFS_TOKEN_FILE"),
                           .ca_file = variables("SSL_CERT_FILE"),
                           .patience = patience};
  if (!std::ranges::all_of(settings.name_nodes, is_host_and_port)) {
    fail_url(url, "must name each NameNode's HTTP address, as in webhdfs://one:9870,two:9870/path");
  }
  if (url.path.find_first_of(":%+") != std::string::npos) {
    fail_url(url, "has ':', '%' or '+' in its path, which WebHDFS does not keep apart");
  }
  if (settings.user.empty()) {
    settings.user = process_user();
  }
  return settings;
}

}  // namespace

std::string process_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::unique_ptr<ObjectStore> open_store(std::string text, const Variables& variables,
                                        const Patience& patience) {
  const Url url = parse_url(std::move(text));
  if (url.scheme == "s3") {
    return open_s3(url.text, s3_settings(url, variables, patience));
  }
  if (url.scheme == "webhdfs" || url.scheme == "swebhdfs") {
    return open_webhdfs(url.text, webhdfs_settings(url, variables, patience));
  }
  if (url.scheme == "file" && url.authority.empty() && !url.path.empty()) {
    return open_directory("/" + url.path);
  }
  fail_url(url,
           "is none of s3://bucket/path, webhdfs://host:9870/path, swebhdfs://host:9871/path and "
           "file:///path");
}

}  // namespace hermod::storage
