#include "cluster/shard/pins.h"

#include <gtest/gtest.h>

namespace hermod::cluster {
namespace {

TEST(Pins, APinIsReadUnderOneDefinition) {
  const auto newest = [] { return std::make_shared<const table::TableDefinition>(); };
  Pins pins;
  proto::PinRequest request;
  request.set_pin(7);
  pins.keep(request, 0, std::make_shared<table::Snapshot>());
  const table::DefinitionPtr first = pins.definition_of(7, newest);
  ASSERT_NE(first, nullptr);
  EXPECT_EQ(pins.definition_of(7, newest), first);
  pins.unpin(7);
  EXPECT_NE(pins.definition_of(7, newest), first);
}

}  // namespace
}  // namespace hermod::cluster
