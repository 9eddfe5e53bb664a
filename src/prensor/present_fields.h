#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "prensor/partition.h"

namespace tensornest {

// Lists the fields that an object may have. Where objects bring keys of their own, asking every
// field about every object would be quadratic.
class PresentFields {
 public:
  // Borrows what each field has of each object. A field with null is always listed.
  PresentFields(std::vector<const Partition*> fields, uint32_t object_count);

  // The numbers of all the fields that it has, and perhaps of others, rising. They last until the
  // next call, which is fast for a later object.
  std::span<const uint32_t> of(uint32_t object);

 private:
  void list_window(uint32_t first);

  std::vector<const Partition*> fields_;
  uint32_t object_count_;
  uint32_t window_size_ = 0;  // 0 if all are listed for each
  uint32_t window_first_ = 0;
  Buffer<uint32_t> starts_;  // in `numbers_`, of each object of the window
  Buffer<uint32_t> numbers_;
};

}  // namespace tensornest
