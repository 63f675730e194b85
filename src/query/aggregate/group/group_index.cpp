#include "query/aggregate/group/group_index.h"

#include <numeric>

namespace hermod::query {

Buffer<GroupNumber> GroupIndex::groups_between(GroupNumber begin, GroupNumber end) const {
  Buffer<GroupNumber> groups(end - begin);
  std::iota(groups.begin(), groups.end(), begin);
  return groups;
}

}  // namespace hermod::query
