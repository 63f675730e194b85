#include "ingest/row/extra_object.h"

#include <absl/container/flat_hash_set.h>

#include "base/conversion.h"
#include "base/error.h"
#include "ingest/limits.h"

namespace hermod::ingest {
namespace {

void append_value(const Scalar& value, std::string& out) {
  using Kind = Scalar::Kind;
  if (value.kind == Kind::kBoolean || value.kind == Kind::kNumber || value.kind == Kind::kArray) {
    out += value.text;
  } else {
    append_json_string(value.text, out);
  }
}

}  // namespace

void ExtraObject::add(std::string_view name, const Scalar& value) {
  // The arena lasts for the batch. Dotted names repeat their prefix, so they can outgrow the body.
  if (names_.allocated_bytes() > kMaxBodyBytes) {
    fail(ErrorCode::kTooLarge,
         "the names of the fields past the limit of {} columns take over {} MiB; send fewer rows",
         kMaxColumns, kMaxBodyBytes >> 20);
  }
  members_.push_back({names_.copy(name), value});
}

void ExtraObject::drop_overridden() {
  absl::flat_hash_set<std::string_view> later;
  for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
    if (!later.insert(member->name).second) {
      member->value = {};
    }
  }
}

std::string_view ExtraObject::to_json() {
  if (members_.size() > 1) {
    drop_overridden();
  }
  json_.clear();
  for (const Member& member : members_) {
    if (!member.value.is_null()) {
      json_ += json_.empty() ? '{' : ',';
      append_json_string(member.name, json_);
      json_ += ':';
      append_value(member.value, json_);
    }
  }
  json_ += json_.empty() ? "" : "}";
  return json_;
}

}  // namespace hermod::ingest
