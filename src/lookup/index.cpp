#include "lookup/index.h"

#include <algorithm>
#include <memory>

namespace tensornest {

Index::Index(uint32_t least_capacity)
    : mask_(std::bit_ceil(ceil_div(least_capacity, kGroupLoad)) - 1) {
  const size_t bytes = checked_mul(mask_ + 1, sizeof(Group));
  memory_ = Buffer<char>(bytes + alignof(Group), 0);
  void* start = memory_.data();
  size_t room = memory_.size();
  groups_ = static_cast<Group*>(std::align(alignof(Group), bytes, start, room));
}

void Index::replace(uint64_t hash, uint32_t row, uint32_t replacement) noexcept {
  for (uint32_t at = home(hash);; at = next(at, hash)) {
    Group& group = groups_[at];
    for (uint32_t slots = group.slots_tagged(tag_of(hash)); slots != 0; slots &= slots - 1) {
      const int slot = std::countr_zero(slots);
      if (group.rows[slot] != row) continue;
      group.rows[slot] = replacement;
      if (replacement == kNoRow) group.tags[slot] = kFree;
      return;
    }
    if (replacement == kNoRow) --group.passed;
  }
}

}  // namespace tensornest
