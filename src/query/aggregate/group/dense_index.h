#pragma once

#include <vector>

#include "query/aggregate/group/group_index.h"
#include "query/aggregate/group/key_space.h"

namespace hermod::query {

/// Numbers keys by arithmetic: each is a digit of the group's number, 0 for NULL. It takes only
/// keys that its space covers. Several threads may locate at once.
class DenseIndex final : public GroupIndex {
 public:
  explicit DenseIndex(KeySpace space);

  const KeySpace& space() const { return space_; }

  std::size_t bound_after(std::size_t /*rows*/) const override { return space_.size(); }
  std::size_t bytes_for(std::size_t /*rows*/) const override { return 0; }
  void reserve(std::size_t /*rows*/) override {}
  void locate(Columns keys, GroupNumber* groups) override;
  /// The one group of no keys exists even without rows.
  bool has_gaps() const override { return !strides_.empty(); }
  std::vector<Vector> keys_of(GroupList groups) const override;

 private:
  Vector key_of(std::size_t key, GroupList groups) const;

  const KeySpace space_;
  /// What a step in each key adds to the group's number.
  std::vector<GroupNumber> strides_;
};

}  // namespace hermod::query
