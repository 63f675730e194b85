#include "cluster/registry/zookeeper.h"

#define THREADED
#include <zookeeper/zookeeper.h>

#include "base/error.h"

namespace hermod::cluster {
namespace {

constexpr std::string_view kDefaultRoot = "/hermod";
constexpr int kUsualNodeBytes = 4096;

/// The client would report every attempt to reconnect. The errors that we throw say as much.
void discard_log(const char* /*message*/) {}

int length_of(const std::string& data) {
  return static_cast<int>(data.size());
}

const ACL_vector* access_list(bool is_private) {
  return is_private ? &ZOO_CREATOR_ALL_ACL : &ZOO_OPEN_ACL_UNSAFE;
}

}  // namespace

ZooKeeper::ZooKeeper(const Settings& settings, std::function<void()> on_event)
    : is_private_(!settings.secret.empty()), on_event_(std::move(on_event)) {
  const std::size_t slash = settings.zookeeper.find('/');
  servers_ = settings.zookeeper.substr(0, slash);
  root_ = slash == std::string::npos ? kDefaultRoot : settings.zookeeper.substr(slash);
  root_.erase(root_.find_last_not_of('/') + 1);

  handle_ = zookeeper_init2(servers_.c_str(), note_event,
                            static_cast<int>(settings.zookeeper_timeout.count()), nullptr, this, 0,
                            discard_log);
  if (handle_ == nullptr) {
    fail(ErrorCode::kUnavailable, "cannot find ZooKeeper at \"{}\", which must be HOST:PORT[,...]",
         servers_);
  }
  try {
    wait_until_connected(settings.zookeeper_timeout);
    if (is_private_) {
      const std::string login = "hermod:" + settings.secret;
      check(zoo_add_auth(handle_, "digest", login.data(), length_of(login), nullptr, nullptr));
    }
    make_root();
  } catch (const Error&) {
    zookeeper_close(handle_);
    throw;
  }
}

ZooKeeper::~ZooKeeper() {
  zookeeper_close(handle_);
}

void ZooKeeper::note_event(zhandle_t* /*handle*/, int /*type*/, int /*state*/, const char* /*path*/,
                           void* self) {
  ZooKeeper& session = *static_cast<ZooKeeper*>(self);
  const std::lock_guard lock(session.mutex_);
  session.event_came_.notify_all();
  session.on_event_();
}

void ZooKeeper::wait_until_connected(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  event_came_.wait_for(lock, timeout, [this] { return zoo_state(handle_) == ZOO_CONNECTED_STATE; });
}

void ZooKeeper::make_root() {
  for (std::size_t end = 0; end < root_.size();) {
    end = std::min(root_.find('/', end + 1), root_.size());
    const std::string path = root_.substr(0, end);
    if (zoo_exists(connected_handle(), path.c_str(), 0, nullptr) != ZOK) {
      const int status = zoo_create(handle_, path.c_str(), "", 0,
                                    access_list(is_private_ && path == root_), 0, nullptr, 0);
      check(status == ZNODEEXISTS ? ZOK : status);
    }
  }
}

zhandle_t* ZooKeeper::connected_handle() const {
  // A request would otherwise wait for the next attempt to connect.
  check(zoo_state(handle_) == ZOO_CONNECTED_STATE ? ZOK : ZCONNECTIONLOSS);
  return handle_;
}

void ZooKeeper::check(int status) const {
  if (status == ZNOAUTH) {
    fail(ErrorCode::kForbidden,
         "ZooKeeper at {} keeps this node out of {}: its cluster_secret is not the cluster's",
         servers_, root_);
  }
  if (status == ZCONNECTIONLOSS || status == ZOPERATIONTIMEOUT) {
    fail(ErrorCode::kUnavailable, "ZooKeeper at {} is out of reach", servers_);
  }
  if (status != ZOK) {
    fail(ErrorCode::kUnavailable, "ZooKeeper at {} failed in {}: {}", servers_, root_,
         zerror(status));
  }
}

std::uint64_t ZooKeeper::session() const {
  return static_cast<std::uint64_t>(zoo_client_id(handle_)->client_id);
}

std::chrono::milliseconds ZooKeeper::timeout() const {
  return std::chrono::milliseconds(zoo_recv_timeout(handle_));
}

bool ZooKeeper::has_expired() const {
  return is_unrecoverable(handle_) != ZOK;
}

bool ZooKeeper::create(const std::string& path, const std::string& data, Lifetime lifetime) {
  const int status = zoo_create(connected_handle(), (root_ + path).c_str(), data.data(),
                                length_of(data), access_list(is_private_),
                                lifetime == Lifetime::kSession ? ZOO_EPHEMERAL : 0, nullptr, 0);
  check(status == ZNODEEXISTS ? ZOK : status);
  return status == ZOK;
}

std::optional<ZooKeeper::Node> ZooKeeper::get(const std::string& path, Watch watch) {
  std::string data;
  Stat stat{.dataLength = kUsualNodeBytes};
  // The client cuts the data short without a word.
  while (length_of(data) < stat.dataLength) {
    data.resize(stat.dataLength);
    int length = length_of(data);
    const int status = zoo_get(connected_handle(), (root_ + path).c_str(), watch == Watch::kOnce,
                               data.data(), &length, &stat);
    if (status == ZNONODE) {
      return std::nullopt;
    }
    check(status);
  }
  data.resize(stat.dataLength);
  return Node{std::move(data), stat.version, static_cast<std::uint64_t>(stat.ephemeralOwner)};
}

ZooKeeper::Children ZooKeeper::children(const std::string& path, Watch watch) {
  String_vector names{};
  Stat stat{};
  check(zoo_get_children2(connected_handle(), (root_ + path).c_str(), watch == Watch::kOnce, &names,
                          &stat));
  Children found{{names.data, names.data + names.count}, stat.version, stat.cversion};
  deallocate_String_vector(&names);
  return found;
}

std::int32_t ZooKeeper::latest_version(const std::string& path) {
  const std::string whole = root_ + path;
  // A session's requests are served in order, so the read waits for the sync.
  check(zoo_async(
      connected_handle(), whole.c_str(), [](int, const char*, const void*) {}, nullptr));
  Stat stat{};
  check(zoo_exists(handle_, whole.c_str(), 0, &stat));
  return stat.version;
}

bool ZooKeeper::commit(std::span<const Step> steps) {
  std::vector<std::string> paths(steps.size());
  std::vector<zoo_op_t> operations(steps.size());
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    paths[index] = root_ + step.path;
    const char* path = paths[index].c_str();
    bytes += paths[index].size() + step.data.size();
    if (step.kind == Step::Kind::kCreate) {
      zoo_create_op_init(&operations[index], path, step.data.data(), length_of(step.data),
                         access_list(is_private_), 0, nullptr, 0);
    } else if (step.kind == Step::Kind::kSet) {
      zoo_set_op_init(&operations[index], path, step.data.data(), length_of(step.data),
                      step.version, nullptr);
    } else {
      zoo_delete_op_init(&operations[index], path, step.version);
    }
  }
  if (bytes > kMaxRequestBytes) {
    fail(ErrorCode::kLimitExceeded,
         "this change to the catalog has {} bytes, and ZooKeeper takes {} at most", bytes,
         kMaxRequestBytes);
  }
  std::vector<zoo_op_result_t> results(steps.size());
  const int status = zoo_multi(connected_handle(), static_cast<int>(steps.size()),
                               operations.data(), results.data());
  check(status == ZBADVERSION || status == ZNONODE ? ZOK : status);
  return status == ZOK;
}

}  // namespace hermod::cluster
