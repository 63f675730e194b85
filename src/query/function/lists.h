#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/conversion.h"
#include "query/expression/kernel.h"

namespace hermod::query {

// A list is the text of a JSON array, which is also how the input's arrays are kept.

/// Keeps `out` a whole list.
class ListWriter {
 public:
  explicit ListWriter(std::string& out) : out_(out) { out_ = "[]"; }

  void add_string(std::string_view item) {
    out_.back() = ',';
    out_.resize(out_.size() == 2 ? 1 : out_.size());
    append_json_string(item, out_);
    out_ += ']';
    check_string_size(out_.size());
  }

 private:
  std::string& out_;
};

/// Each item as text, or nothing for a null. Throws kInvalidValue if it is no JSON array.
std::vector<std::optional<std::string>> items_of_list(std::string_view list);

}  // namespace hermod::query
