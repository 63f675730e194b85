#include "storage/remote/webhdfs_store.h"

#include <absl/strings/str_replace.h>
#include <simdjson.h>

#include <algorithm>
#include <map>

namespace hermod::storage {
namespace {

using Cause = StorageError::Cause;
using NameNode = WebHdfsClient::NameNode;

constexpr const char* kMissing = "FileNotFoundException";
constexpr const char* kExists = "FileAlreadyExistsException";
/// The usual size of a block of HDFS. Any DataNode serves any part, but its own blocks fastest.
constexpr std::uint64_t kHandleBytes = 128 << 20;
constexpr std::uint64_t kVerifiedAtOnceBytes = 4 << 20;

std::string range_of(std::uint64_t offset, std::uint64_t length) {
  return fmt::format("&offset={}&length={}", offset, length);
}

std::string without_range(const std::string& url) {
  return absl::StrReplaceAll(url, {{"&offset=" + parameter_of(url, "offset"), ""},
                                   {"&length=" + parameter_of(url, "length"), ""}});
}

[[noreturn]] void fail_reply(std::string_view operation) {
  throw StorageError(Cause::kUnreachable, fmt::format("the reply to {} makes no sense", operation));
}

std::vector<std::string> names_in(const std::string& listing) {
  std::vector<std::string> names;
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::array statuses =
        parser.parse(listing).at_pointer("/FileStatuses/FileStatus").get_array();
    for (const simdjson::dom::element status : statuses) {
      names.emplace_back(status["pathSuffix"].get_string().value());
    }
  } catch (const simdjson::simdjson_error&) {
    fail_reply("LISTSTATUS");
  }
  std::sort(names.begin(), names.end());
  return names;
}

/// Some failures come as 200 with {"boolean": false}.
bool says_false(const HdfsReply& reply) {
  simdjson::dom::parser parser;
  bool answer = true;
  return parser.parse(reply.body)["boolean"].get(answer) == simdjson::SUCCESS && !answer;
}

class WebHdfsStore final : public ObjectStore {
 public:
  WebHdfsStore(const std::string& url, const WebHdfsSettings& settings)
      : ObjectStore(url), client_(url, settings, traffic_) {}

  std::shared_ptr<const ReadableFile> open(const std::string& key, std::uint64_t size) override {
    return std::make_shared<File>(*this, key, size);
  }

  std::optional<std::string> get(const std::string& key) override {
    HdfsReply reply;
    client_.run("read", key, [&](const NameNode& node) { reply = fetch(node, key, ""); });
    return reply.exception.empty() ? std::optional(std::move(reply.body)) : std::nullopt;
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> names;
    client_.run("list", folder, [&](const NameNode& node) {
      const HdfsReply reply = client_.ask(node, "GET", folder, "LISTSTATUS", {kMissing});
      if (reply.exception.empty()) {
        names = names_in(reply.body);
      }
    });
    return names;
  }

  void upload(const std::string& key, const ReadableFile& source) override {
    if (!write(key, source)) {
      // Only an earlier try can have had this key.
      client_.run("write", key, [&](const NameNode& node) { verify(node, key, source); });
    }
  }

  bool create(const std::string& key, std::string_view bytes) override {
    // What is in the way may be our own first try.
    return write(key, BytesFile(bytes)) || get(key) == bytes;
  }

  void remove(const std::string& key) override {
    client_.run("remove", key, [&](const NameNode& node) { erase(node, key); });
  }

 private:
  /// Keeps the DataNode that it was sent to, so that most reads take one request and not two.
  class File final : public ReadableFile {
   public:
    File(WebHdfsStore& store, std::string key, std::uint64_t size)
        : store_(store), key_(std::move(key)), size_(size) {}

    std::string name() const override { return store_.url_of(key_); }
    std::uint64_t size() const override { return size_; }

    void read(std::uint64_t offset, std::span<char> target) const override {
      if (target.empty()) {
        return;
      }
      HdfsReply reply;
      store_.client_.run("read", key_,
                         [&](const NameNode& node) { reply = fetch(node, offset, target.size()); });
      if (!reply.exception.empty()) {
        fail_missing(name());
      }
      if (reply.body.size() != target.size()) {
        fail_cut_short(name(), offset + target.size());
      }
      reply.body.copy(target.data(), target.size());
    }

   private:
    HdfsReply fetch(const NameNode& node, std::uint64_t offset, std::uint64_t length) const {
      const std::string range = range_of(offset, length);
      std::unique_lock lock(mutex_);
      const std::string handle = handles_[offset / kHandleBytes];
      lock.unlock();
      if (!handle.empty()) {
        try {
          return store_.client_.follow({.url = handle + range}, {kMissing});
        } catch (const StorageError&) {
          // That DataNode may be gone, or the token in its URL too old.
          const std::lock_guard forgetting(mutex_);
          handles_.clear();
        }
      }
      HdfsReply reply = store_.fetch(node, key_, range);
      lock.lock();
      handles_[offset / kHandleBytes] = without_range(reply.location);
      return reply;
    }

    WebHdfsStore& store_;
    const std::string key_;
    const std::uint64_t size_;
    mutable std::mutex mutex_;
    /// The URLs of DataNodes, by kHandleBytes of the file.
    mutable std::map<std::uint64_t, std::string> handles_;
  };

  /// The reply's location is the DataNode's URL, unless a gateway has answered by itself.
  HdfsReply fetch(const NameNode& node, const std::string& key, const std::string& range) {
    HdfsReply redirect = client_.ask(node, "GET", key, "OPEN" + range, {kMissing});
    if (redirect.location.empty()) {
      return redirect;
    }
    HdfsReply reply = client_.follow({.url = redirect.location}, {kMissing});
    reply.location = redirect.location;
    return reply;
  }

  /// False if the key is taken. A broken upload leaves a short file that looks complete, so the
  /// bytes get their name only once they have been read back.
  bool write(const std::string& key, const ReadableFile& source) {
    bool is_written = false;
    client_.run("write", key, [&](const NameNode& node) {
      const std::string temporary = temporary_key(key);
      const HdfsReply redirect = client_.ask(node, "PUT", temporary, "CREATE");
      if (redirect.location.empty()) {
        fail_reply("CREATE");
      }
      client_.follow({.method = "PUT", .url = redirect.location, .body = &source});
      verify(node, temporary, source);
      is_written = rename(node, temporary, key);
      if (!is_written) {
        erase(node, temporary);
      }
    });
    return is_written;
  }

  void verify(const NameNode& node, const std::string& key, const ReadableFile& source) {
    Bytes expected;
    for (std::uint64_t offset = 0; offset < source.size(); offset += kVerifiedAtOnceBytes) {
      expected.resize(std::min(kVerifiedAtOnceBytes, source.size() - offset));
      source.read(offset, expected);
      if (fetch(node, key, range_of(offset, kVerifiedAtOnceBytes)).body != view_of(expected)) {
        throw StorageError(Cause::kUnreachable, "what is read back differs from what was sent");
      }
    }
  }

  bool rename(const NameNode& node, const std::string& from, const std::string& to) {
    const std::string operation =
        "RENAME&renameoptions=NONE&destination=" + escape_value(client_.path_of(to));
    const HdfsReply reply = client_.ask(node, "PUT", from, operation, {kExists});
    return reply.exception.empty() && !says_false(reply);
  }

  void erase(const NameNode& node, const std::string& key) {
    client_.ask(node, "DELETE", key, "DELETE", {"PathIsNotEmptyDirectoryException"});
  }

  WebHdfsClient client_;
};

}  // namespace

std::unique_ptr<ObjectStore> open_webhdfs(const std::string& url, const WebHdfsSettings& settings) {
  return std::make_unique<WebHdfsStore>(url, settings);
}

}  // namespace hermod::storage
