#include "storage/remote/webhdfs_client.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace hermod::storage {
namespace {

using Cause = StorageError::Cause;

constexpr int kRedirect = 307;
constexpr int kUnauthenticated = 401;

/// The status says little: 403 covers a standby as well as a missing permission.
Cause cause_of(int status, std::string_view exception, std::string_view message) {
  // A standby that is shown a token wraps its answer in a SecurityException.
  if (message.find("StandbyException") != std::string_view::npos) {
    return Cause::kUnreachable;
  }
  constexpr std::array kRefusals = {"AccessControlException",
                                    "AuthorizationException",
                                    "SecurityException",
                                    "InvalidToken",
                                    "IllegalArgumentException",
                                    "InvalidPathException",
                                    "ParentNotDirectoryException",
                                    "DSQuotaExceededException",
                                    "NSQuotaExceededException",
                                    "NotFoundException",
                                    "UnsupportedOperationException"};
  const bool is_refusal =
      exception.empty() ? status < 500 : std::ranges::count(kRefusals, exception) > 0;
  return is_refusal ? Cause::kRefused : Cause::kUnreachable;
}

std::string text_at(const std::string& json, std::string_view pointer) {
  simdjson::dom::parser parser;
  std::string_view text;
  return parser.parse(json).at_pointer(pointer).get(text) == simdjson::SUCCESS ? std::string(text)
                                                                               : "";
}

}  // namespace

std::string parameter_of(std::string_view url, std::string_view name) {
  for (const char separator : {'?', '&'}) {
    const std::string start = fmt::format("{}{}=", separator, name);
    if (const std::size_t found = url.find(start); found != std::string_view::npos) {
      const std::string_view rest = url.substr(found + start.size());
      return std::string(rest.substr(0, rest.find('&')));
    }
  }
  return {};
}

WebHdfsClient::WebHdfsClient(const std::string& url, WebHdfsSettings settings, Traffic& traffic)
    : settings_(std::move(settings)),
      http_({.connect_timeout = settings_.patience.connect_timeout,
             .stall_timeout = settings_.patience.stall_timeout,
             .needs_tls = settings_.uses_tls,
             .ca_file = settings_.ca_file},
            traffic),
      retrier_(url, settings_.patience) {}

std::string WebHdfsClient::path_of(const std::string& key) const {
  return settings_.path.empty() ? "/" + key : fmt::format("/{}/{}", settings_.path, key);
}

void WebHdfsClient::run(std::string_view action, const std::string& key,
                        const std::function<void(const NameNode&)>& steps) {
  const std::vector<NameNode>& nodes = settings_.name_nodes;
  retrier_.run(action, key, [&] {
    std::vector<std::string> reasons;
    for (std::size_t place = active_; reasons.size() < nodes.size(); ++place) {
      const NameNode& node = nodes[place % nodes.size()];
      try {
        steps(node);
        active_ = place % nodes.size();
        return;
      } catch (const StorageError& error) {
        if (error.cause() == Cause::kRefused) {
          throw;
        }
        reasons.push_back(fmt::format("at {}: {}", node, error.what()));
      }
    }
    throw StorageError(Cause::kUnreachable, absl::StrJoin(reasons, "; "));
  });
}

std::string WebHdfsClient::delegation_token() const {
  std::string token;
  if (!settings_.token_file.empty() && !(std::ifstream(settings_.token_file) >> token)) {
    // The name is left out, since it may be the token itself.
    throw StorageError(Cause::kRefused, "HERMOD_HDFS_TOKEN_FILE names no file with a token in it");
  }
  return escape_value(token);
}

HdfsReply WebHdfsClient::ask(const NameNode& node, const char* method, const std::string& key,
                             std::string_view operation, const Expected& expected) {
  HttpRequest request{
      .method = method,
      .url = fmt::format("{}://{}/webhdfs/v1{}?op={}", settings_.uses_tls ? "https" : "http", node,
                         escape_path(path_of(key)), operation)};
  const std::string token = delegation_token();
  if (!token.empty()) {
    request.url += "&delegation=" + token;
  } else if (negotiates_) {
    request.negotiates = true;
  } else {
    request.url += "&user.name=" + escape_value(settings_.user);
  }
  HttpReply reply = http_.send(request);
  if (reply.status == kUnauthenticated && token.empty() && !request.negotiates) {
    negotiates_ = true;
    return ask(node, method, key, operation, expected);
  }
  if (reply.status == kRedirect && !reply.location.empty()) {
    return {std::move(reply)};
  }
  return judge(std::move(reply), expected, token);
}

HdfsReply WebHdfsClient::follow(HttpRequest request, const Expected& expected) {
  if (request.body != nullptr) {
    request.headers.emplace_back("Content-Type: application/octet-stream");
  }
  return judge(http_.send(request), expected, parameter_of(request.url, "delegation"));
}

HdfsReply WebHdfsClient::judge(HttpReply reply, const Expected& expected,
                               const std::string& token) const {
  if (reply.succeeded()) {
    return {std::move(reply)};
  }
  std::string exception = text_at(reply.body, "/RemoteException/exception");
  if (expected.contains(exception)) {
    return {std::move(reply), std::move(exception)};
  }
  std::string message =
      absl::StrReplaceAll(text_at(reply.body, "/RemoteException/message"), {{token, "[secret]"}});
  const Cause cause = cause_of(reply.status, exception, message);
  message = message.substr(0, message.find('\n'));
  if (exception.empty() && reply.status == kUnauthenticated) {
    message = token.empty() ? "it wants Kerberos. Run kinit, or set HERMOD_HDFS_TOKEN_FILE"
                            : "it does not accept the delegation token";
  } else if (exception.empty()) {
    message = "this is not a reply of WebHDFS";
  }
  throw StorageError(cause, fmt::format("HTTP {}: {}{}{:.300}", reply.status, exception,
                                        exception.empty() ? "" : ": ", message));
}

}  // namespace hermod::storage
