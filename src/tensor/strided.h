#pragma once

#include <cstdint>
#include <vector>

#include "tensor/tensor.h"

namespace tensornest {

// One loop of a walk through a tensor's elements. A stride of 0 repeats.
struct Loop {
  uint32_t count;
  uint32_t stride;
};

// The loops that walk a tensor of this shape in order, outermost first.
std::vector<Loop> loops_of(const Shape& shape);

// The elements that `loops` meet from `first` on, as a tensor of `shape`, which has as many.
// Slicing, tiling, transposing and broadcasting are all this. The walk stays inside `source`.
Tensor copy_strided(const Tensor& source, uint32_t first, const std::vector<Loop>& loops,
                    Shape shape);

}  // namespace tensornest
