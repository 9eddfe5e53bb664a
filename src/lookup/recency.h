#pragma once

#include <cstdint>

#include "base/buffer.h"
#include "tensor/take.h"

namespace tensornest {

// The rows of a KeyMap in the order of their last use, as a doubly linked ring. Eviction passes
// over the rows that updates hold. Those are a run from the oldest on, which it need not go through
// again.
class Recency {
 public:
  Recency() : links_(1, {kNoRow, kNoRow}) {}

  // These two give kNoRow at the end.
  uint32_t oldest() const noexcept { return newer(kNoRow); }
  uint32_t newer(uint32_t row) const noexcept { return links_[row + 1].newer; }

  void reserve_more(size_t count) {
    links_.reserve_more(count);
    states_.reserve_more(count);
  }
  // Adds rows as the newest, in reserved room, until there are `size`.
  void extend_to(uint32_t size) noexcept {
    for (uint32_t row = links_.size() - 1; row < size; ++row) {
      links_.advance(1);
      states_.advance(1);
      states_[row] = State::kUnseen;
      link_as_newest(row);
    }
  }

  // `row` is held, and so are all older ones.
  void pass_over(uint32_t row) noexcept {
    if (states_[row] == State::kUnseen) {
      last_passed_ = row;
      ++passed_count_;
    }
    set_state(row, State::kPassed);
  }
  // `row` may be held no longer.
  void release(uint32_t row) noexcept {
    if (states_[row] == State::kPassed) set_state(row, State::kReleased);
  }
  uint32_t passed_count() const noexcept { return passed_count_; }
  // Whether `row` was passed over, and so were no others that may be evicted now.
  bool is_among_held(uint32_t row) const noexcept {
    return passed_count_ > 0 && released_count_ == 0 && states_[row] == State::kPassed;
  }
  uint32_t oldest_unseen() const noexcept { return newer(last_passed_); }

  void use(uint32_t row) noexcept {
    unlink(row);
    link_as_newest(row);
  }

  // The last row takes the place of `row`, as in KeyMap.
  void erase(uint32_t row) noexcept {
    unlink(row);
    const uint32_t last = links_.size() - 2;
    if (row != last) link(row, at(last));
    if (last_passed_ == last) last_passed_ = row;
    states_[row] = states_[last];
    links_.truncate(last + 1);
    states_.truncate(last);
  }

 private:
  enum class State : uint8_t { kUnseen, kPassed, kReleased };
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
    if (passed_count_ == 0 || states_[row] == State::kUnseen) return;
    set_state(row, State::kUnseen);
    --passed_count_;
    if (last_passed_ == row) last_passed_ = older;
  }
  void set_state(uint32_t row, State state) noexcept {
    released_count_ -= states_[row] == State::kReleased ? 1 : 0;
    released_count_ += state == State::kReleased ? 1 : 0;
    states_[row] = state;
  }

  Buffer<Link> links_;
  Buffer<State> states_;
  uint32_t last_passed_ = kNoRow;
  uint32_t passed_count_ = 0;  // with those released since
  uint32_t released_count_ = 0;
};

}  // namespace tensornest
