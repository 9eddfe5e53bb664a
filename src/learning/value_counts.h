#pragma once

#include <cstdint>

#include "lookup/key_map.h"

namespace tensornest {

// How often each value has come. It is exact, so it takes memory for every distinct value.
class ValueCounts {
 public:
  // `seed` changes no result.
  ValueCounts(DType dtype, uint64_t seed);

  // `values` is a vector. NaN is not counted.
  void add(const Tensor& values);

  uint32_t size() const noexcept { return counts_.size(); }
  // The commonest first. Of ties the lesser comes first, and text goes by its bytes.
  Tensor commonest(uint64_t most, uint64_t least_count) const;

 private:
  void add_part(const Tensor& values);

  DType dtype_;
  DType wide_;
  KeyMap map_;
  Buffer<uint64_t> counts_;
};

}  // namespace tensornest
