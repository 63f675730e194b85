#include "query/aggregate/group/slot_table.h"

#include <span>

namespace hermod::query {

void SlotTable::reserve(std::size_t groups) {
  if (slots_for(groups) <= slots_.capacity()) {
    return;
  }
  // Homes rise with the tags, so both arrays are walked front to back.
  const ZeroedArray<Slot> old = std::exchange(slots_, ZeroedArray<Slot>(slots_for(groups)));
  for (const Slot& slot : std::span(old.data(), old.capacity())) {
    if (slot.tag != 0) {
      std::size_t place = home_of(slot.tag);
      while (slots_[place].tag != 0) {
        place = next_to(place);
      }
      slots_[place] = slot;
    }
  }
}

}  // namespace hermod::query
