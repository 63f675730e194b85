#include <array>

#include "fuzzer.h"
#include "index/search_query.h"

namespace hermod::fuzz {

void fuzz(std::string_view input) {
  const Bytes text(input);
  index::SearchQuery::parse(view_of(text)).matches(std::array{view_of(text)});
}

}  // namespace hermod::fuzz
