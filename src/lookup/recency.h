#pragma once

#include <cstdint>

#include "base/buffer.h"
#include "tensor/take.h"

namespace tensornest {

// The rows of a KeyMap in the order of their last use, as a doubly linked ring.
class Recency {
 public:
  Recency() : links_(1, {kNoRow, kNoRow}) {}

  // These two give kNoRow at the end.
  uint32_t oldest() const noexcept { return newer(kNoRow); }
  uint32_t newer(uint32_t row) const noexcept { return links_[row + 1].newer; }

  void reserve_more(size_t count) { links_.reserve_more(count); }
  // Adds rows as the newest, in reserved room, until there are `size`.
  void extend_to(uint32_t size) noexcept {
    for (uint32_t row = links_.size() - 1; row < size; ++row) {
      links_.advance(1);
      link_as_newest(row);
    }
  }

  void use(uint32_t row) noexcept {
    unlink(row);
    link_as_newest(row);
  }

  // The last row takes the place of `row`, as in KeyMap.
  void erase(uint32_t row) noexcept {
    unlink(row);
    if (const uint32_t last = links_.size() - 2; row != last) link(row, at(last));
    links_.truncate(links_.size() - 1);
  }

 private:
  struct Link {
    uint32_t older;
    uint32_t newer;
  };

  // kNoRow wraps round to link 0, which closes the ring.
  Link& at(uint32_t row) noexcept { return links_[row + 1]; }

  void link(uint32_t row, Link between) noexcept {
    at(row) = between;
    at(between.older).newer = at(between.newer).older = row;
  }
  void link_as_newest(uint32_t row) noexcept { link(row, {at(kNoRow).older, kNoRow}); }
  void unlink(uint32_t row) noexcept {
    const auto [older, newer] = at(row);
    at(older).newer = newer;
    at(newer).older = older;
  }

  Buffer<Link> links_;
};

}  // namespace tensornest
