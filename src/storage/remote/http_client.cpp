#include "storage/remote/http_client.h"

#include <absl/strings/str_replace.h>
#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <exception>

namespace hermod::storage {
namespace {

using Cause = StorageError::Cause;

/// Each holds a few sockets, which count against the process's descriptors.
constexpr std::size_t kMaxIdleConnections = 16;
constexpr long kSocketsPerConnection = 3;
constexpr long kStalledBytesPerSecond = 16 << 10;
constexpr long kBufferBytes = 256 << 10;
/// Far above any manifest, listing or range that is asked for.
constexpr std::size_t kMaxReplyBytes = 1 << 30;

/// What libcurl's callbacks work on. No exception may pass through it.
struct Transfer {
  const ReadableFile* source = nullptr;
  std::uint64_t sent = 0;
  std::string received;
  std::exception_ptr failure;
};

std::size_t on_receive(char* bytes, std::size_t /*one*/, std::size_t count, void* state) {
  std::string& received = static_cast<Transfer*>(state)->received;
  if (received.size() + count > kMaxReplyBytes) {
    return 0;
  }
  received.append(bytes, count);
  return count;
}

std::size_t on_send(char* buffer, std::size_t /*one*/, std::size_t room, void* state) {
  Transfer& transfer = *static_cast<Transfer*>(state);
  if (transfer.source == nullptr) {
    return 0;
  }
  const std::size_t count = std::min<std::uint64_t>(room, transfer.source->size() - transfer.sent);
  try {
    transfer.source->read(transfer.sent, {buffer, count});
  } catch (const std::exception&) {
    transfer.failure = std::current_exception();
    return CURL_READFUNC_ABORT;
  }
  transfer.sent += count;
  return count;
}

/// libcurl starts again when it finds that a kept connection was closed.
int on_rewind(void* state, curl_off_t offset, int /*from_the_start*/) {
  static_cast<Transfer*>(state)->sent = offset;
  return CURL_SEEKFUNC_OK;
}

Cause cause_of(CURLcode code) {
  switch (code) {
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_AUTH_ERROR:
      return Cause::kRefused;
    default:
      return Cause::kUnreachable;
  }
}

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList list_of(const std::vector<std::string>& headers) {
  curl_slist* list = nullptr;
  for (const std::string& header : headers) {
    list = curl_slist_append(list, header.c_str());
  }
  return {list, curl_slist_free_all};
}

}  // namespace

class HttpClient::Connection {
 public:
  Connection() : curl_(curl_easy_init(), curl_easy_cleanup) {
    if (curl_ == nullptr) {
      throw std::bad_alloc();
    }
  }

  HttpReply send(const Options& options, const HttpRequest& request, Traffic& traffic) {
    Transfer transfer{.source = request.body};
    const HeaderList headers = list_of(request.headers);
    std::array<char, CURL_ERROR_SIZE> reason{};
    curl_easy_reset(curl_.get());
    set(CURLOPT_ERRORBUFFER, reason.data());
    set(CURLOPT_HTTPHEADER, headers.get());
    apply(options);
    const std::chrono::seconds stall = std::max(options.stall_timeout, request.stall_timeout);
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(stall.count()));
    describe(request, transfer);
    const CURLcode code = curl_easy_perform(curl_.get());
    set(CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));

    ++traffic.requests;
    traffic.bytes_sent += transfer.sent;
    traffic.bytes_received += transfer.received.size();
    if (transfer.failure) {
      std::rethrow_exception(transfer.failure);
    }
    if (code != CURLE_OK) {
      throw StorageError(cause_of(code), reason[0] != 0 ? reason.data() : curl_easy_strerror(code));
    }
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    return {.status = static_cast<int>(status),
            .body = std::move(transfer.received),
            .location = header("Location"),
            .etag = header("ETag")};
  }

 private:
  template <typename T>
  void set(CURLoption option, T value) {
    if (const CURLcode code = curl_easy_setopt(curl_.get(), option, value); code != CURLE_OK) {
      throw StorageError(Cause::kRefused, fmt::format("libcurl: {}", curl_easy_strerror(code)));
    }
  }

  void apply(const Options& options) {
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_USERAGENT, "hermod");
    set(CURLOPT_PROTOCOLS_STR, options.needs_tls ? "https" : "http,https");
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(options.connect_timeout.count()));
    set(CURLOPT_LOW_SPEED_LIMIT, kStalledBytesPerSecond);
    set(CURLOPT_MAXCONNECTS, kSocketsPerConnection);
    set(CURLOPT_BUFFERSIZE, kBufferBytes);
    if (!options.ca_file.empty()) {
      set(CURLOPT_CAINFO, options.ca_file.c_str());
    }
    if (!options.aws_key.empty()) {
      set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", options.aws_region).c_str());
      set(CURLOPT_USERNAME, options.aws_key.c_str());
      set(CURLOPT_PASSWORD, options.aws_secret.c_str());
    }
  }

  void describe(const HttpRequest& request, Transfer& transfer) {
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_CUSTOMREQUEST, request.method);
    set(CURLOPT_WRITEFUNCTION, on_receive);
    set(CURLOPT_WRITEDATA, &transfer);
    if (const std::string_view method = request.method; method == "PUT" || method == "POST") {
      set(CURLOPT_UPLOAD, 1L);
      set(CURLOPT_INFILESIZE_LARGE,
          static_cast<curl_off_t>(request.body ? request.body->size() : 0));
      set(CURLOPT_UPLOAD_BUFFERSIZE, kBufferBytes);
      set(CURLOPT_READFUNCTION, on_send);
      set(CURLOPT_READDATA, &transfer);
      set(CURLOPT_SEEKFUNCTION, on_rewind);
      set(CURLOPT_SEEKDATA, &transfer);
    }
    if (request.negotiates) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
      set(CURLOPT_USERPWD, ":");
      // The server's cookie then spares it a ticket for each request.
      set(CURLOPT_COOKIEFILE, "");
    }
  }

  std::string header(const char* name) {
    curl_header* found = nullptr;
    const CURLHcode code = curl_easy_header(curl_.get(), name, 0, CURLH_HEADER, -1, &found);
    return code == CURLHE_OK ? found->value : "";
  }

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_;
};

HttpClient::HttpClient(Options options, Traffic& traffic)
    : options_(std::move(options)), traffic_(traffic) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

HttpClient::~HttpClient() {
  idle_.clear();
  curl_global_cleanup();
}

HttpReply HttpClient::send(const HttpRequest& request) {
  std::unique_ptr<Connection> connection;
  std::unique_lock lock(mutex_);
  if (idle_.empty()) {
    connection = std::make_unique<Connection>();
  } else {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  HttpReply reply = connection->send(options_, request, traffic_);
  lock.lock();
  if (idle_.size() < kMaxIdleConnections) {
    idle_.push_back(std::move(connection));
  }
  return reply;
}

std::string escape_value(std::string_view text) {
  if (text.empty()) {
    return {};
  }
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return escaped.get();
}

std::string escape_path(std::string_view path) {
  return absl::StrReplaceAll(escape_value(path), {{"%2F", "/"}});
}

}  // namespace hermod::storage
