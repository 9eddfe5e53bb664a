#pragma once

#include <cstdint>
#include <vector>

#include "tensor/tensor.h"

namespace tensornest {

// A tensor whose elements still lie in stretches of other tensors, so that whoever takes it can
// copy them straight to where they are wanted.
struct Pieces {
  struct Stretch {
    Tensor source;
    uint32_t begin;  // in elements
    uint32_t size;
  };

  DType dtype;
  Shape shape;
  std::vector<Stretch> stretches;

  // Extends the last stretch where it can.
  void append(const Tensor& source, uint32_t begin, uint32_t size);
  Tensor join() const;
};

}  // namespace tensornest
