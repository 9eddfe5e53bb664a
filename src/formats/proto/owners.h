#pragma once

#include <cstdint>

#include "prensor/partition.h"

namespace tensornest::proto {

// Which parents have elements of one field, as they arrive. Parents never go back, and one with no
// elements costs nothing.
class Owners {
 public:
  uint32_t element_count() const noexcept { return element_count_; }
  bool is_last(uint32_t parent) const noexcept { return last_ == parent; }

  // For a field that is not repeated. `parent` is not the last.
  [[gnu::always_inline]] void add_single(uint32_t parent) {
    parents_.push_back(parent);
    last_ = parent;
    ++element_count_;
  }
  [[gnu::always_inline]] void add_to_list(uint32_t parent, uint32_t count = 1) {
    if (last_ != parent) {
      starts_.push_back(element_count_);
      parents_.push_back(parent);
      last_ = parent;
    }
    element_count_ += count;
  }

  // Drops the elements of `parent` and of later ones.
  void forget_from(uint32_t parent) noexcept {
    size_t kept = parent == 0 ? 0 : parents_.size();
    while (kept > 0 && parents_[kept - 1] >= parent) --kept;
    if (kept == parents_.size()) return;
    element_count_ = starts_.empty() ? kept : starts_[kept];
    parents_.truncate(kept);
    starts_.truncate(kept);
    last_ = kept == 0 ? kNone : parents_.back();
  }

  Partition singles(uint32_t parent_count) const {
    return Partition::from_present(parents_, parent_count);
  }
  Partition lists(uint32_t parent_count) const {
    Buffer<uint32_t> offsets(starts_.size() + 1);
    *std::ranges::copy(starts_, offsets.begin()).out = element_count_;
    return singles(parent_count).then(Partition::from_offsets(std::move(offsets)));
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t last_ = kNone;
  uint32_t element_count_ = 0;
  Buffer<uint32_t> parents_;
  Buffer<uint32_t> starts_;  // of their lists
};

}  // namespace tensornest::proto
