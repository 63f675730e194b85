#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "ingest/row/scalar.h"

namespace hermod::ingest {

/// The fields of one row that are past the column limit, as a JSON object for `_extra`.
class ExtraObject {
 public:
  bool is_empty() const { return members_.empty(); }
  /// The name is copied. The value's text must last until `clear`.
  void add(std::string_view name, const Scalar& value);
  /// The last value of each name, without NULLs; empty if none is left. It lasts until the next
  /// call.
  std::string_view to_json();
  void clear() { members_.clear(); }

 private:
  struct Member {
    std::string_view name;
    Scalar value;
  };

  void drop_overridden();

  std::vector<Member> members_;
  Arena names_;
  std::string json_;
};

}  // namespace hermod::ingest
