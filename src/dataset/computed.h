#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dataset/dataset.h"

namespace tensornest::dataset {

// The results of a user's function. The core cannot call it, so this first gathers the items that a
// reading wants, and is then given their results.
class Computed {
 public:
  // `number` tells it from the dataset's other maps. `depth` counts the maps before this one, so
  // that each in a chain draws other seeds.
  Computed(uint32_t number, uint64_t seed, uint32_t depth) noexcept
      : number_(number), seed_(seed), depth_(depth) {}

  uint32_t number() const noexcept { return number_; }
  Computed unused_copy() const noexcept { return {number_, seed_, depth_}; }

  void want(std::span<const Item> items, bool is_stacked);
  // Ends the wanting. Each item is then wanted once, and its slot is its place among them.
  void settle();
  std::span<const Item> wanted() const noexcept { return wanted_; }
  uint32_t slot_of(const Item& item) const noexcept;
  // A uint32 for each slot. Users' augmentations depend on it, so it must never change.
  Tensor seeds() const;

  // If not, the results go out as they came, and need not be supplied.
  bool is_stacked() const noexcept { return is_stacked_; }
  // Gives the result of the next slot.
  void supply(Values element);
  // The items were wanted, and are supplied.
  Values gather(std::span<const Item> items, Detail detail) const;

 private:
  uint32_t number_;
  uint64_t seed_;
  uint32_t depth_;
  Items wanted_;
  bool is_stacked_ = false;
  std::vector<Values> blocks_;  // for each leaf, one for each slot
};

Dataset from_computed(Length length, std::shared_ptr<Computed> results);

}  // namespace tensornest::dataset
