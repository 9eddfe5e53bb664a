#include "tensor_array/scan.h"

#include <algorithm>
#include <utility>

#include "tensor/rearrange.h"

namespace tensornest {

Scan::Scan(const Observations& observations, Nest<Tensor> state, std::vector<uint32_t> batch_axes)
    : lengths_(observations.lengths()),
      time_axis_(observations.time_axis()),
      step_count_(observations.step_count()),
      batch_axes_(std::move(batch_axes)),
      state_(std::move(state)) {
  for (size_t i = 0; i < batch_axes_.size(); ++i) {
    in_place(state_.paths[i], [&] { check_batch(state_.leaves[i], batch_axes_[i]); });
  }
}

void Scan::check_batch(const Tensor& leaf, uint32_t axis) const {
  if (axis >= leaf.shape().size() || leaf.shape()[axis] != lengths_.size()) {
    fail(Code::kInvalidArgument, "{} does not have the batch of {} on axis {}", describe(leaf),
         lengths_.size(), axis);
  }
}

void Scan::advance(const std::vector<Tensor>& state, const Nest<Tensor>& output) {
  const Tensor mask = mask_at(lengths_, step_);
  const bool is_all_running = std::ranges::count(mask.values<bool>(), false) == 0;

  state_ = state_.map([&](const Tensor& before, size_t i) {
    if (state[i].dtype() != before.dtype() || state[i].shape() != before.shape()) {
      fail(Code::kInvalidArgument, "it is {}, but was {}", describe(state[i]), describe(before));
    }
    return is_all_running ? state[i] : where(mask, state[i], before, batch_axes_[i]);
  });

  if (step_ == 0) {
    outputs_ = output.map([&](const Tensor& leaf, size_t) {
      return TensorArray({.dtype = leaf.dtype(),
                          .size = step_count_,
                          .element_shape = PartialShape(leaf.shape().begin(), leaf.shape().end())});
    });
  }
  for (size_t i = 0; i < output.leaves.size(); ++i) {
    const Tensor& leaf = output.leaves[i];
    in_place(output.paths[i], [&] {
      check_batch(leaf, 0);
      outputs_.leaves[i].write(
          step_, is_all_running ? leaf : where(mask, leaf, Tensor::zeros(leaf.dtype(), {})));
    });
  }
  ++step_;
}

Nest<Pieces> Scan::outputs() const {
  return outputs_.map([&](const TensorArray& array, size_t) {
    if (time_axis_ == 0) return array.stack();
    const Tensor by_sequence = move_axis_to_front(array.stack().join(), 1);
    Pieces whole{by_sequence.dtype(), by_sequence.shape()};
    whole.append(by_sequence, 0, checked_size(by_sequence.size()));
    return whole;
  });
}

}  // namespace tensornest
