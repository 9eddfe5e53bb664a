#include "dataset/computed.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"

namespace tensornest::dataset {

void Computed::want(std::span<const Item> items, bool is_stacked) {
  wanted_.append(items);
  is_stacked_ |= is_stacked;
}

void Computed::settle() {
  std::ranges::sort(wanted_);
  wanted_.truncate(std::ranges::unique(wanted_).begin() - wanted_.begin());
}

uint32_t Computed::slot_of(const Item& item) const noexcept {
  return std::ranges::lower_bound(wanted_, item) - wanted_.begin();
}

Tensor Computed::seeds() const {
  const auto absorb = [](uint64_t state, uint64_t part) {
    return mix_bits(state + part + 0x9e3779b97f4a7c15);
  };
  const uint64_t start = absorb(absorb(0, seed_), depth_);
  Tensor seeds(DType::kUint32, {checked_size(wanted_.size())});
  std::ranges::transform(wanted_, seeds.mutable_values<uint32_t>().begin(), [&](const Item& item) {
    return absorb(absorb(start, item.epoch.draw), item.index) >> 32;
  });
  return seeds;
}

void Computed::supply(Values element) {
  if (blocks_.empty()) blocks_.resize(element.size());
  for (size_t leaf = 0; leaf < blocks_.size(); ++leaf) {
    blocks_[leaf].push_back(as_single_row(std::move(element.at(leaf))));
  }
}

Values Computed::gather(std::span<const Item> items, Detail detail) const {
  Buffer<Pick> picks(items.size());
  std::ranges::transform(items, picks.begin(),
                         [&](const Item& item) { return Pick{slot_of(item), 0}; });
  Values values;
  for (const Values& blocks : blocks_) {
    values.push_back((detail == Detail::kValues ? stack_rows : stack_lengths)(blocks, picks));
  }
  return values;
}

Dataset from_computed(Length length, std::shared_ptr<Computed> results) {
  return {length, [results = std::move(results)](Items items) {
            return Route{Route::Call{results, std::move(items)}};
          }};
}

}  // namespace tensornest::dataset
