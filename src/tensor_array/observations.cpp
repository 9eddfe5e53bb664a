#include "tensor_array/observations.h"

#include <algorithm>

#include "tensor/convert.h"
#include "tensor/rearrange.h"

namespace tensornest {
namespace {

Tensor lengths_of_mask(const Tensor& mask, uint32_t time_axis) {
  const Tensor by_sequence = move_axis_to_front(mask, time_axis == 0 ? 1 : 0);
  const uint32_t width = by_sequence.shape()[1];
  Tensor lengths(DType::kInt32, {by_sequence.shape()[0]});
  for (size_t row = 0; row < lengths.size(); ++row) {
    const std::span<const bool> marks = by_sequence.values<bool>().subspan(row * width, width);
    const auto length = std::ranges::find(marks, false) - marks.begin();
    if (std::ranges::count(marks, true) != length) {
      fail(Code::kInvalidArgument,
           "the mask of sequence {} is false at step {} and true later; pad on the right, or give "
           "the lengths",
           row, length);
    }
    lengths.mutable_values<int32_t>()[row] = static_cast<int32_t>(length);
  }
  return lengths;
}

Tensor checked_lengths(const Tensor& given, uint32_t time_axis) {
  if (given.dtype() == DType::kBool && given.shape().size() == 2) {
    return lengths_of_mask(given, time_axis);
  }
  if (given.shape().size() != 1 || !is_integer(given.dtype())) {
    fail(Code::kInvalidArgument, "expected a vector of integers or a bool matrix, got {}",
         describe(given));
  }
  Tensor lengths = convert(given, DType::kInt32);
  for (size_t row = 0; row < lengths.size(); ++row) {
    const int32_t length = lengths.values<int32_t>()[row];
    if (length < 0) fail(Code::kInvalidArgument, "{} at [{}] is below 0", length, row);
  }
  return lengths;
}

}  // namespace

Nest<TensorArray> arrays_from_nest(const Nest<Tensor>& tensors, uint32_t length,
                                   const TensorArray::Options& options) {
  return tensors.map([&](const Tensor& leaf, size_t) {
    TensorArray::Options own = options;
    own.dtype = leaf.dtype();
    own.size = length;
    TensorArray array(std::move(own));
    const bool is_longer = !leaf.shape().empty() && leaf.shape()[0] > length;
    array.unstack(is_longer ? slice(leaf, {}, {length}) : leaf);
    return array;
  });
}

Observations::Observations(const Nest<Tensor>& observations, const Tensor& lengths,
                           uint32_t time_axis)
    : time_axis_(time_axis),
      lengths_(in_place("seqLengths", [&] { return checked_lengths(lengths, time_axis); })) {
  for (const int32_t length : lengths_.values<int32_t>()) {
    step_count_ = std::max<uint32_t>(step_count_, length);
  }
  const Nest<Tensor> time_major = observations.map([&](const Tensor& leaf, size_t) {
    const Shape& shape = leaf.shape();
    if (shape.size() <= time_axis || shape[time_axis] < step_count_) {
      fail(Code::kInvalidArgument, "{} does not have the longest sequence's {} steps on axis {}",
           describe(leaf), step_count_, time_axis);
    }
    if (shape.size() > 1 && shape[1 - time_axis] != lengths_.size()) {
      fail(Code::kInvalidArgument,
           "{} has a batch of {} on axis {}, but seqLengths has {}; is timeAxis right?",
           describe(leaf), shape[1 - time_axis], 1 - time_axis, lengths_.size());
    }
    return move_axis_to_front(leaf, static_cast<int32_t>(time_axis));
  });
  steps_ = arrays_from_nest(time_major, step_count_, {.clear_after_read = false});
}

void Observations::check_step(int64_t step) const {
  if (step < 0 || step >= step_count_) {
    fail(Code::kOutOfRange, "step {} is outside sequences of at most {} steps", step, step_count_);
  }
}

Nest<Pieces> Observations::read(int64_t step) const {
  check_step(step);
  return steps_.map([&](const TensorArray& array, size_t) { return array.peek(step); });
}

Tensor Observations::mask(int64_t step) const {
  check_step(step);
  return mask_at(lengths_, static_cast<uint32_t>(step));
}

Tensor mask_at(const Tensor& lengths, uint32_t step) {
  Tensor mask(DType::kBool, lengths.shape());
  std::ranges::transform(lengths.values<int32_t>(), mask.mutable_values<bool>().begin(),
                         [&](uint32_t length) { return step < length; });
  return mask;
}

}  // namespace tensornest
