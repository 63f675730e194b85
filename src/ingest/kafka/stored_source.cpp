#include "ingest/kafka/stored_source.h"

#include "base/error.h"
#include "proto/ingest.pb.h"

namespace hermod::ingest {
namespace {

constexpr std::uint32_t kSourceVersion = 1;

}  // namespace

StoredSource StoredSource::decode(const table::StoredObject& object) {
  proto::Source stored;
  if (!stored.ParseFromString(object.text) || stored.version() != kSourceVersion) {
    fail(ErrorCode::kDamagedData,
         "the definition of source \"{}\" is damaged, or of a newer version", object.name);
  }
  StoredSource source{.table = stored.table(), .is_paused = stored.paused()};
  for (const proto::Source::Setting& setting : stored.settings()) {
    source.settings.emplace_back(setting.name(), setting.value());
  }
  return source;
}

std::string StoredSource::encode() const {
  proto::Source stored;
  stored.set_version(kSourceVersion);
  stored.set_table(table);
  stored.set_paused(is_paused);
  for (const auto& [name, value] : settings) {
    proto::Source::Setting& entry = *stored.add_settings();
    entry.set_name(name);
    entry.set_value(value);
  }
  return stored.SerializeAsString();
}

}  // namespace hermod::ingest
