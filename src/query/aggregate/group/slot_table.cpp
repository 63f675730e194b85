#include "query/aggregate/group/slot_table.h"

#include <span>

namespace hermod::query {

void SlotTable::reserve(std::size_t groups) {
  if (slots_for(groups) <= slots_.capacity()) {
    return;
  }
  ZeroedArray<Slot> old = std::exchange(slots_, ZeroedArray<Slot>(slots_for(groups)));
  Slot* taken_end = old.data();
  for (const Slot slot : std::span(old.data(), old.capacity())) {
    *taken_end = slot;
    taken_end += slot.tag != 0 ? 1 : 0;
  }
  // Homes rise with the tags, so both arrays are walked front to back.
  for (const Slot slot : std::span(old.data(), taken_end)) {
    std::size_t place = home_of(slot.tag);
    while (slots_[place].tag != 0) {
      place = next_to(place);
    }
    slots_[place] = slot;
  }
}

}  // namespace hermod::query
