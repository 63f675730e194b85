#include "table/remote/table_folder.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "table/remote/sealed.h"

namespace hermod::table {
namespace {

using Kind = TableFolder::Standing::Kind;

constexpr std::uint32_t kFormatVersion = 1;
constexpr std::string_view kTablesFolder = "tables";
constexpr std::string_view kManifestSuffix = ".manifest";
constexpr std::size_t kMaxNameBytes = 64;
/// Each failure means that another server has published meanwhile.
constexpr int kMaxRaces = 10;

[[noreturn]] void fail_racing(const std::string& url) {
  fail(ErrorCode::kUnavailable, "another server keeps publishing to {}", url);
}

}  // namespace

std::vector<std::string> table_folders(storage::ObjectStore& store) {
  std::vector<std::string> folders;
  for (const std::string& name : store.list(std::string(kTablesFolder))) {
    folders.push_back(fmt::format("{}/{}", kTablesFolder, name));
  }
  return folders;
}

std::string new_table_folder(Remote& remote, std::string_view table_name) {
  // The name only helps whoever looks at the storage: the manifest has the real one.
  std::string name(table_name.substr(0, kMaxNameBytes));
  std::ranges::replace_if(name, std::not_fn(absl::ascii_isalnum), '_');
  return fmt::format("{}/{}-{:016x}", kTablesFolder, name, remote.new_token());
}

std::string TableFolder::new_key(std::uint64_t number, std::string_view file_name) {
  return fmt::format("{}/{:010}-{:016x}-{}", files(), number, remote_.new_token(), file_name);
}

std::string TableFolder::manifest_key(std::uint64_t number) const {
  return fmt::format("{}/{:010}{}", manifests(), number, kManifestSuffix);
}

std::vector<std::uint64_t> TableFolder::numbers() {
  std::vector<std::uint64_t> found;
  for (const std::string& name : remote_.store().list(manifests())) {
    if (const auto number = leading_number(name); number && name.ends_with(kManifestSuffix)) {
      found.push_back(*number);
    }
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::optional<proto::PublishedManifest> TableFolder::read(std::uint64_t number) {
  const std::string key = manifest_key(number);
  const std::optional<std::string> bytes = remote_.store().get(key);
  if (!bytes) {
    return std::nullopt;
  }
  return unseal<proto::PublishedManifest>(*bytes, kFormatVersion, remote_.store().url_of(key));
}

std::optional<TableFolder::Newest> TableFolder::read_newest() {
  for (int race = 0; race < kMaxRaces; ++race) {
    const std::vector<std::uint64_t> present = numbers();
    if (present.empty()) {
      return std::nullopt;
    }
    if (std::optional<proto::PublishedManifest> manifest = read(present.back())) {
      return Newest{std::move(*manifest), std::ranges::binary_search(present, present.back() - 1)};
    }
  }
  fail_racing(url());
}

void TableFolder::offer(proto::PublishedManifest manifest) {
  manifest.set_version(kFormatVersion);
  remote_.store().create(manifest_key(manifest.number()), seal(manifest));
}

TableFolder::Standing TableFolder::standing(const proto::RemoteState& state) {
  // With nothing pending, the listing mostly says it all.
  if (state.pending_tokens().empty()) {
    const std::vector<std::uint64_t> present = numbers();
    if ((present.empty() ? 0 : present.back()) == state.number()) {
      return {Kind::kCurrent};
    }
  }
  std::optional<Newest> newest = read_newest();
  const std::uint64_t number = newest ? newest->manifest.number() : 0;
  if (number <= state.number()) {
    return {number == state.number() ? Kind::kCurrent : Kind::kGone};
  }
  if (std::ranges::count(state.pending_tokens(), newest->manifest.token()) == 0) {
    return {Kind::kOvertaken, std::move(newest->manifest)};
  }
  if (state.number() > 0 && !newest->has_predecessor) {
    // The number was free only because another server had dropped the table.
    remote_.store().remove(manifest_key(number));
    return {Kind::kGone};
  }
  return {Kind::kAdvanced, std::move(newest->manifest)};
}

std::optional<proto::PublishedManifest> TableFolder::claim(std::optional<std::uint64_t> epoch) {
  for (int race = 0; race < kMaxRaces; ++race) {
    std::optional<Newest> newest = read_newest();
    if (!newest) {
      return std::nullopt;
    }
    proto::PublishedManifest& manifest = newest->manifest;
    if (!manifest.has_table()) {
      return manifest;
    }
    if (epoch && *epoch < manifest.epoch()) {
      fail(ErrorCode::kForbidden, "{} is in epoch {}, which is past {}", url(), manifest.epoch(),
           *epoch);
    }
    proto::RemoteState before;
    before.set_number(manifest.number());
    before.add_pending_tokens(remote_.new_token());
    manifest.set_number(manifest.number() + 1);
    manifest.set_epoch(epoch.value_or(manifest.epoch() + 1));
    manifest.set_token(before.pending_tokens(0));
    offer(manifest);
    if (standing(before).kind == Kind::kAdvanced) {
      return manifest;
    }
  }
  fail_racing(url());
}

void TableFolder::remove_all(const std::vector<std::string>& keys) {
  remote_.workers().for_each(keys.size(), [&](std::size_t task, std::size_t /*worker*/) {
    remote_.store().remove(keys[task]);
  });
}

void TableFolder::collect_garbage(const proto::RemoteState& state) {
  std::set<std::string> needed = {manifest_key(state.number())};
  for (const proto::RemoteFile& file : state.files()) {
    needed.insert(file.key());
  }
  for (const proto::ReplyFile& file : state.replies()) {
    needed.insert(file.key());
  }
  for (const std::string& folder : {manifests(), files()}) {
    std::vector<std::string> garbage;
    for (const std::string& name : remote_.store().list(folder)) {
      const std::string key = fmt::format("{}/{}", folder, name);
      if (leading_number(name).value_or(UINT64_MAX) <= state.number() && !needed.contains(key)) {
        garbage.push_back(key);
      }
    }
    remove_all(garbage);
  }
}

void TableFolder::erase() {
  storage::ObjectStore& store = remote_.store();
  std::vector<std::string> keys;
  for (const std::string& name : store.list(files())) {
    keys.push_back(fmt::format("{}/{}", files(), name));
  }
  remove_all(keys);
  // By rising number, so that the last to go is the one which says that the table is dropped.
  for (const std::string& name : store.list(manifests())) {
    store.remove(fmt::format("{}/{}", manifests(), name));
  }
  for (const std::string& folder : {files(), manifests(), path_}) {
    store.remove(folder);
  }
}

}  // namespace hermod::table
