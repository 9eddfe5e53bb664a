#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dataset/dataset.h"
#include "prensor/feature.h"

namespace tensornest::dataset {

// Records that lie outside the heap. This first gathers the ones that a reading wants, and is then
// given them.
class Fetched {
 public:
  // As for from_records.
  Fetched(std::vector<Feature> features, std::vector<uint32_t> leaf_order)
      : features_(std::move(features)), leaf_order_(std::move(leaf_order)) {}

  void want(std::span<const Item> items);
  // Ends the wanting. Each record is then wanted once, in rising order.
  void settle();
  std::span<const uint32_t> wanted() const noexcept { return wanted_; }

  // `numbers` says which record each of `records` is: all the wanted ones, in any order.
  void supply(const Prensor& records, std::span<const uint32_t> numbers);
  // The items were wanted, and are supplied.
  Values gather(std::span<const Item> items, Detail detail) const;

 private:
  uint32_t slot_of(uint64_t record) const noexcept;

  std::vector<Feature> features_;
  std::vector<uint32_t> leaf_order_;
  Buffer<uint32_t> wanted_;
  Buffer<uint32_t> rows_;  // of each wanted record, among those supplied
  Source supplied_;
};

Dataset from_fetched(uint32_t count, std::shared_ptr<Fetched> records);

}  // namespace tensornest::dataset
