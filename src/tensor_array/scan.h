#pragma once

#include <cstdint>
#include <vector>

#include "tensor_array/observations.h"

namespace tensornest {

// The state and the outputs of a loop over a batch of sequences. Once a sequence has ended, its
// state stays as it was and its outputs are zeros. After a throw, it is only fit to destroy.
class Scan {
 public:
  // `batch_axes` has one for each leaf of the state. Outputs have their batch on axis 0.
  Scan(const Observations& observations, Nest<Tensor> state, std::vector<uint32_t> batch_axes);

  const Nest<Tensor>& state() const noexcept { return state_; }
  // Takes what the next step gave. The state, and every step's output, keep their structure.
  void advance(const std::vector<Tensor>& state, const Nest<Tensor>& output);
  // After the last step: laid out like the observations.
  Nest<Pieces> outputs() const;

 private:
  void check_batch(const Tensor& leaf, uint32_t axis) const;

  Tensor lengths_;
  uint32_t time_axis_;
  uint32_t step_count_;
  std::vector<uint32_t> batch_axes_;
  uint32_t step_ = 0;
  Nest<Tensor> state_;
  Nest<TensorArray> outputs_;
};

}  // namespace tensornest
