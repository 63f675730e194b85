#include "storage/remote/s3_store.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <openssl/sha.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <sstream>

#include "base/log.h"
#include "storage/remote/http_client.h"

namespace hermod::storage {
namespace {

using Cause = StorageError::Cause;

/// A part is held in memory while it is sent. S3 takes none but the last under 5 MiB.
constexpr std::uint64_t kPartBytes = 8 << 20;
constexpr std::uint64_t kMaxParts = 10'000;

struct S3Request {
  const char* method = "GET";
  /// None for the bucket itself.
  std::optional<std::string> key;
  /// libcurl signs the query as it is written, so it must be sorted.
  std::map<std::string, std::string> query;
  std::vector<std::string> headers;
  std::string_view body;
  /// The codes of the errors that the caller deals with.
  std::set<std::string> expected;
  std::chrono::seconds stall_timeout{};
};

struct S3Reply : HttpReply {
  /// One of the expected codes, or empty.
  std::string error;
};

std::string sha256_of(std::string_view bytes) {
  std::array<char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString({digest.data(), digest.size()});
}

/// Empty unless it is XML.
pugi::xml_document parse_xml(std::string_view text) {
  pugi::xml_document document;
  if (!document.load_buffer(text.data(), text.size())) {
    document.reset();
  }
  return document;
}

/// A reply of 200 may still be cut short, or hold an error.
pugi::xml_node result_in(const pugi::xml_document& document, const char* name) {
  if (const pugi::xml_node result = document.child(name)) {
    return result;
  }
  throw StorageError(Cause::kUnreachable, fmt::format("the reply is no {} {}", name,
                                                      document.child("Error").child_value("Code")));
}

bool may_pass(int status, std::string_view code) {
  constexpr std::array kPassingCodes = {"ConditionalRequestConflict", "RequestTimeout",
                                        "IncompleteBody", "XAmzContentSHA256Mismatch"};
  return status >= 500 || status == 429 || std::ranges::count(kPassingCodes, code) > 0;
}

std::string completion_of(const std::vector<std::string>& etags) {
  pugi::xml_document document;
  pugi::xml_node parts = document.append_child("CompleteMultipartUpload");
  for (std::size_t index = 0; index < etags.size(); ++index) {
    pugi::xml_node part = parts.append_child("Part");
    part.append_child("PartNumber").text() = index + 1;
    part.append_child("ETag").text() = etags[index].c_str();
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return text.str();
}

class S3Store final : public ObjectStore {
 public:
  S3Store(const std::string& url, const S3Settings& settings)
      : ObjectStore(url),
        bucket_url_(bucket_url(settings)),
        prefix_(settings.path.empty() ? "" : settings.path + "/"),
        session_token_(settings.session_token),
        client_({.connect_timeout = settings.patience.connect_timeout,
                 .stall_timeout = settings.patience.stall_timeout,
                 .ca_file = settings.ca_file,
                 .aws_key = settings.key,
                 .aws_secret = settings.secret,
                 .aws_region = settings.region},
                traffic_),
        retrier_(url, settings.patience) {}

  std::shared_ptr<const ReadableFile> open(const std::string& key, std::uint64_t size) override {
    return std::make_shared<Object>(*this, key, size);
  }

  std::optional<std::string> get(const std::string& key) override {
    S3Reply reply = call("read", {.key = key, .expected = {"NoSuchKey"}});
    return reply.error.empty() ? std::optional(std::move(reply.body)) : std::nullopt;
  }

  std::vector<std::string> list(const std::string& folder) override {
    S3Request request{
        .query = {{"delimiter", "/"}, {"list-type", "2"}, {"prefix", prefix_ + folder + "/"}}};
    std::set<std::string> names;
    for (bool has_more = true; has_more;) {
      retrier_.run("list", folder, [&] { has_more = list_page(request, names); });
    }
    return {names.begin(), names.end()};
  }

  void upload(const std::string& key, const ReadableFile& source) override {
    if (source.size() > kPartBytes) {
      upload_in_parts(key, source);
      return;
    }
    Bytes bytes(source.size());
    source.read(0, bytes);
    call("write", {.method = "PUT", .key = key, .body = view_of(bytes)});
  }

  bool create(const std::string& key, std::string_view bytes) override {
    const S3Reply reply = call("write", {.method = "PUT",
                                         .key = key,
                                         .headers = {"If-None-Match: *"},
                                         .body = bytes,
                                         .expected = {"PreconditionFailed"}});
    // What is in the way may be our own first try.
    return reply.error.empty() || get(key) == bytes;
  }

  void remove(const std::string& key) override {
    call("remove", {.method = "DELETE", .key = key, .expected = {"NoSuchKey"}});
  }

 private:
  class Object final : public ReadableFile {
   public:
    Object(S3Store& store, std::string key, std::uint64_t size)
        : store_(store), key_(std::move(key)), size_(size) {}

    std::string name() const override { return store_.url_of(key_); }
    std::uint64_t size() const override { return size_; }

    void read(std::uint64_t offset, std::span<char> target) const override {
      if (target.empty()) {
        return;
      }
      const std::uint64_t end = offset + target.size();
      const S3Reply reply =
          store_.call("read", {.key = key_,
                               .headers = {fmt::format("Range: bytes={}-{}", offset, end - 1)},
                               .expected = {"NoSuchKey", "InvalidRange"}});
      if (reply.error == "NoSuchKey") {
        fail_missing(name());
      }
      if (!reply.error.empty() || reply.body.size() != target.size()) {
        fail_cut_short(name(), end);
      }
      reply.body.copy(target.data(), target.size());
    }

   private:
    S3Store& store_;
    const std::string key_;
    const std::uint64_t size_;
  };

  std::string url_for(const S3Request& request) const {
    std::string target =
        bucket_url_ + "/" + (request.key ? escape_path(prefix_ + *request.key) : "");
    char separator = '?';
    for (const auto& [name, value] : request.query) {
      target += fmt::format("{}{}={}", std::exchange(separator, '&'), name, escape_value(value));
    }
    return target;
  }

  /// One try. The server holds the body against its signed hash, which verifies an upload.
  S3Reply send(const S3Request& request) {
    const BytesFile body(request.body);
    HttpRequest http{.method = request.method,
                     .url = url_for(request),
                     .headers = request.headers,
                     .body = &body,
                     .stall_timeout = request.stall_timeout};
    http.headers.push_back("x-amz-content-sha256: " + sha256_of(request.body));
    if (!session_token_.empty()) {
      http.headers.push_back("x-amz-security-token: " + session_token_);
    }
    S3Reply reply{client_.send(http)};
    if (reply.succeeded()) {
      return reply;
    }
    const pugi::xml_document document = parse_xml(reply.body);
    reply.error = document.child("Error").child_value("Code");
    if (request.expected.contains(reply.error)) {
      return reply;
    }
    const std::string message = absl::StrReplaceAll(document.child("Error").child_value("Message"),
                                                    {{session_token_, "[secret]"}});
    throw StorageError(may_pass(reply.status, reply.error) ? Cause::kUnreachable : Cause::kRefused,
                       fmt::format("HTTP {} {}: {:.300}", reply.status, reply.error, message));
  }

  S3Reply call(std::string_view action, const S3Request& request) {
    S3Reply reply;
    retrier_.run(action, *request.key, [&] { reply = send(request); });
    return reply;
  }

  /// Returns whether there is another, which `request` then asks for. A page may be empty.
  bool list_page(S3Request& request, std::set<std::string>& names) {
    const pugi::xml_document document = parse_xml(send(request).body);
    const pugi::xml_node page = result_in(document, "ListBucketResult");
    const std::size_t skipped = request.query.at("prefix").size();
    for (const pugi::xml_node entry : page.children()) {
      const std::string_view kind = entry.name();
      const std::string_view path = entry.child_value(kind == "Contents" ? "Key" : "Prefix");
      if (path.size() > skipped) {
        names.emplace(path.substr(skipped, path.find('/', skipped) - skipped));
      }
    }
    if (!page.child("IsTruncated").text().as_bool()) {
      return false;
    }
    const std::string token = page.child_value("NextContinuationToken");
    if (std::exchange(request.query["continuation-token"], token) == token) {
      throw StorageError(Cause::kRefused, "the listing does not go on");
    }
    return true;
  }

  void upload_in_parts(const std::string& key, const ReadableFile& source) {
    std::string upload;
    retrier_.run("write", key, [&] {
      const S3Reply reply = send({.method = "POST", .key = key, .query = {{"uploads", ""}}});
      const pugi::xml_document document = parse_xml(reply.body);
      upload = result_in(document, "InitiateMultipartUploadResult").child_value("UploadId");
    });
    try {
      complete(key, upload, send_parts(key, upload, source), source.size());
    } catch (const Error&) {
      abandon(key, upload);
      throw;
    }
  }

  /// Returns their ETags.
  std::vector<std::string> send_parts(const std::string& key, const std::string& upload,
                                      const ReadableFile& source) {
    const std::uint64_t part_bytes = std::max(kPartBytes, source.size() / kMaxParts + 1);
    std::vector<std::string> etags;
    Bytes part;
    for (std::uint64_t offset = 0; offset < source.size(); offset += part_bytes) {
      part.resize(std::min(part_bytes, source.size() - offset));
      source.read(offset, part);
      const std::string number = std::to_string(etags.size() + 1);
      const S3Request request{.method = "PUT",
                              .key = key,
                              .query = {{"partNumber", number}, {"uploadId", upload}},
                              .body = view_of(part)};
      etags.push_back(call("write", request).etag);
    }
    return etags;
  }

  void complete(const std::string& key, const std::string& upload,
                const std::vector<std::string>& etags, std::uint64_t size) {
    const std::string parts = completion_of(etags);
    // Amazon may take minutes to join the parts, and sends only a few spaces meanwhile.
    const S3Request completion{.method = "POST",
                               .key = key,
                               .query = {{"uploadId", upload}},
                               .body = parts,
                               .expected = {"NoSuchUpload"},
                               .stall_timeout = std::chrono::minutes(10)};
    const S3Request last_byte{.key = key, .headers = {fmt::format("Range: bytes={}-", size - 1)}};
    retrier_.run("write", key, [&] {
      // An upload that is gone may have been completed by our own first try.
      if (const S3Reply reply = send(completion); reply.error.empty()) {
        result_in(parse_xml(reply.body), "CompleteMultipartUploadResult");
      }
      if (send(last_byte).body.size() != 1) {
        throw StorageError(Cause::kRefused, "the object has the wrong length");
      }
    });
  }

  void abandon(const std::string& key, const std::string& upload) {
    try {
      call("abandon the upload of", {.method = "DELETE",
                                     .key = key,
                                     .query = {{"uploadId", upload}},
                                     .expected = {"NoSuchUpload"}});
    } catch (const Error& error) {
      log::warn("some parts stay until the bucket's lifecycle rule ends them: {}", error.what());
    }
  }

  const std::string bucket_url_;
  const std::string prefix_;
  const std::string session_token_;
  HttpClient client_;
  Retrier retrier_;
};

}  // namespace

std::unique_ptr<ObjectStore> open_s3(const std::string& url, const S3Settings& settings) {
  return std::make_unique<S3Store>(url, settings);
}

std::string bucket_url(const S3Settings& settings) {
  if (!settings.endpoint.empty()) {
    return fmt::format("{}/{}", settings.endpoint, settings.bucket);
  }
  // Amazon's certificates cover no host name with a dot in its first part.
  if (settings.bucket.find('.') != std::string::npos) {
    return fmt::format("https://s3.{}.amazonaws.com/{}", settings.region, settings.bucket);
  }
  return fmt::format("https://{}.s3.{}.amazonaws.com", settings.bucket, settings.region);
}

}  // namespace hermod::storage
