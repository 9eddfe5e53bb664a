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
  // `number` tells it from the dataset's other sources of files. The rest is as for from_records.
  Fetched(uint32_t number, std::vector<Feature> features, std::vector<uint32_t> leaf_order)
      : number_(number), features_(std::move(features)), leaf_order_(std::move(leaf_order)) {}

  uint32_t number() const noexcept { return number_; }
  Fetched unused_copy() const { return {number_, features_, leaf_order_}; }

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

  uint32_t number_;
  std::vector<Feature> features_;
  std::vector<uint32_t> leaf_order_;
  Buffer<uint32_t> wanted_;
  Buffer<uint32_t> rows_;  // of each wanted record, among those supplied
  Source supplied_;
};

// Each of `records` once, in rising order.
Buffer<uint32_t> distinct_rising(Buffer<uint32_t> records);

Dataset from_fetched(uint32_t count, std::shared_ptr<Fetched> records);

}  // namespace tensornest::dataset
