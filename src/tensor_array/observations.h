#pragma once

#include <cstdint>

#include "nest/nest.h"
#include "tensor_array/tensor_array.h"

namespace tensornest {

// An array of size `length` for each leaf, holding its leading rows. The dtype and the size in
// `options` are ignored. A shorter leaf leaves slots unwritten.
Nest<TensorArray> arrays_from_nest(const Nest<Tensor>& tensors, uint32_t length,
                                   const TensorArray::Options& options = {});

// A batch of sequences of unequal lengths, stored so that each step is contiguous.
class Observations {
 public:
  // `time_axis` is 0 or 1, and the batch axis is the other. A time-major vector has none.
  // `lengths` is a vector of integers, or a bool mask laid out like the leaves.
  Observations(const Nest<Tensor>& observations, const Tensor& lengths, uint32_t time_axis);

  uint32_t time_axis() const noexcept { return time_axis_; }
  uint32_t step_count() const noexcept { return step_count_; }
  // int32.
  const Tensor& lengths() const noexcept { return lengths_; }

  Nest<Pieces> read(int64_t step) const;
  Tensor mask(int64_t step) const;

 private:
  void check_step(int64_t step) const;

  uint32_t time_axis_;
  Tensor lengths_;
  uint32_t step_count_ = 0;
  Nest<TensorArray> steps_;
};

// True for the sequences that have not ended by `step`.
Tensor mask_at(const Tensor& lengths, uint32_t step);

}  // namespace tensornest
