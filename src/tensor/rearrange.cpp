#include "tensor/rearrange.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "tensor/convert.h"
#include "tensor/pieces.h"
#include "tensor/strided.h"
#include "tensor/take.h"

namespace tensornest {
namespace {

uint32_t checked_axis(int32_t axis, size_t rank, const Tensor& tensor) {
  const auto signed_rank = static_cast<int32_t>(rank);
  if (axis < -signed_rank || axis >= signed_rank) {
    fail(Code::kInvalidArgument, "there is no axis {} for {}", axis, describe(tensor));
  }
  return axis < 0 ? axis + signed_rank : axis;
}

void expect_leading_axes(size_t count, std::string_view what, const Tensor& tensor) {
  if (count > tensor.shape().size()) {
    fail(Code::kInvalidArgument, "{} covers {} axes, but the tensor is {}", what, count,
         describe(tensor));
  }
}

// The number of elements along axes [begin, end) of a tensor that is not empty.
uint32_t size_between(const Shape& shape, size_t begin, size_t end) {
  return std::accumulate(shape.begin() + begin, shape.begin() + end, 1U, std::multiplies());
}

[[noreturn]] void fail_unlike(std::span<const Tensor> tensors, size_t index) {
  fail(Code::kInvalidArgument, "item {} is {}, which does not go with item 0, {}", index,
       describe(tensors[index]), describe(tensors[0]));
}

// Takes turns between the tensors, `turns` times, each giving an equal share of its elements.
Tensor interleave(std::span<const Tensor> tensors, uint32_t turns, Shape shape) {
  const DType dtype = tensors[0].dtype();
  if (is_text(dtype)) {
    Pieces pieces{dtype, std::move(shape)};
    for (uint32_t turn = 0; turn < turns; ++turn) {
      for (const Tensor& tensor : tensors) {
        const auto share = static_cast<uint32_t>(tensor.size() / turns);
        pieces.append(tensor, turn * share, share);
      }
    }
    return pieces.join();
  }
  Tensor result(dtype, std::move(shape));
  const size_t turn_bytes = result.bytes().size() / turns;
  char* target = result.mutable_bytes().data();
  for (const Tensor& tensor : tensors) {
    const size_t share = tensor.bytes().size() / turns;
    for (size_t turn = 0; turn < turns; ++turn) {
      copy_bytes(target + (turn * turn_bytes), tensor.bytes().data() + (turn * share), share);
    }
    target += share;
  }
  return result;
}

Tensor join_along(std::span<const Tensor> tensors, uint32_t axis, Shape shape) {
  if (element_count(shape) == 0) return Tensor::zeros(tensors[0].dtype(), std::move(shape));
  const uint32_t turns = size_between(shape, 0, axis);
  return interleave(tensors, turns, std::move(shape));
}

// `choices` has one for each element.
Tensor choose(std::span<const bool> choices, const Tensor& a, const Tensor& b) {
  if (is_text(a.dtype())) {
    return make_text_tensor(a.dtype(), a.shape(),
                            [&](size_t i) { return (choices[i] ? a : b).text(i); });
  }
  Tensor result(a.dtype(), a.shape());
  visit_width(a.dtype(), [&]<class T>(T) {
    const T* const if_true = a.values<T>().data();
    const T* const if_false = b.values<T>().data();
    T* const target = result.mutable_values<T>().data();
    for (size_t i = 0; i < choices.size(); ++i) {
      const std::pair both(if_true[i], if_false[i]);  // loading both leaves no branch
      target[i] = choices[i] ? both.first : both.second;
    }
  });
  return result;
}

}  // namespace

Tensor tile(const Tensor& tensor, std::span<const uint32_t> multiples) {
  expect_leading_axes(multiples.size(), "multiples", tensor);
  Shape shape;
  std::vector<Loop> loops;
  for (const Loop loop : loops_of(tensor.shape())) {
    const uint32_t multiple = shape.size() < multiples.size() ? multiples[shape.size()] : 1;
    shape.push_back(checked_mul(loop.count, multiple));
    loops.insert(loops.end(), {{multiple, 0}, loop});
  }
  // Text is copied through a list of positions, which is not to be made in vain.
  if (is_text(tensor.dtype()) && tensor.size() > 0) {
    checked_mul(tensor.bytes().size(), element_count(shape) / tensor.size());
  }
  return copy_strided(tensor, 0, loops, std::move(shape));
}

Tensor slice(const Tensor& tensor, std::span<const uint32_t> begins, const PartialShape& sizes) {
  expect_leading_axes(begins.size(), "begin", tensor);
  expect_leading_axes(sizes.size(), "size", tensor);
  Shape shape = tensor.shape();
  std::vector<Loop> loops = loops_of(shape);
  uint32_t first = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const uint32_t begin = axis < begins.size() ? begins[axis] : 0;
    const uint32_t rest = shape[axis] - std::min(begin, shape[axis]);
    const uint32_t size = axis < sizes.size() ? sizes[axis].value_or(rest) : rest;
    if (begin > shape[axis] || size > rest) {
      fail(Code::kOutOfRange, "{} elements from {} on axis {} go past the end of {}", size, begin,
           axis, describe(tensor));
    }
    first += begin * loops[axis].stride;
    loops[axis].count = shape[axis] = size;
  }
  return copy_strided(tensor, first, loops, std::move(shape));
}

Tensor transpose(const Tensor& tensor, const std::optional<Shape>& order) {
  Shape axes(tensor.shape().size());
  std::iota(axes.begin(), axes.end(), 0U);
  if (order) {
    expect_leading_axes(order->size(), "perm", tensor);
    if (!std::ranges::is_permutation(*order, std::span(axes).first(order->size()))) {
      fail(Code::kInvalidArgument, "perm is {}, but must hold each of 0 to {} once",
           to_text(*order), order->size() - 1);
    }
    std::ranges::copy(*order, axes.begin());
  } else {
    std::ranges::reverse(axes);
  }
  const std::vector<Loop> in_order = loops_of(tensor.shape());
  Shape shape;
  std::vector<Loop> loops;
  for (const uint32_t axis : axes) shape.push_back(loops.emplace_back(in_order[axis]).count);
  return copy_strided(tensor, 0, loops, std::move(shape));
}

Tensor move_axis_to_front(const Tensor& tensor, int32_t axis) {
  const uint32_t moved = checked_axis(axis, tensor.shape().size(), tensor);
  Shape order(moved + 1, moved);
  std::iota(order.begin() + 1, order.end(), 0U);
  return transpose(tensor, order);
}

Tensor gather(const Tensor& tensor, const Tensor& indices, int32_t axis) {
  const Shape& from = tensor.shape();
  const uint32_t along = checked_axis(axis, from.size(), tensor);
  const Tensor wide = as_integers(indices, "indices");
  const std::span<const int64_t> picks = wide.values<int64_t>();
  for (size_t i = 0; i < picks.size(); ++i) {
    if (picks[i] < 0 || picks[i] >= from[along]) {
      fail(Code::kOutOfRange, "indices{} is {}, which is outside axis {} of {}",
           position_to_text(i, indices.shape()), picks[i], along, describe(tensor));
    }
  }
  Shape shape(from.begin(), from.begin() + along);
  shape.insert(shape.end(), indices.shape().begin(), indices.shape().end());
  shape.insert(shape.end(), from.begin() + along + 1, from.end());
  if (element_count(shape) == 0) return Tensor::zeros(tensor.dtype(), std::move(shape));

  const uint32_t outer = size_between(from, 0, along);
  Buffer<uint32_t> rows(outer * picks.size());
  uint32_t* row = rows.data();
  for (uint32_t block = 0; block < outer; ++block) {
    for (const int64_t pick : picks) *row++ = (block * from[along]) + static_cast<uint32_t>(pick);
  }
  const Shape matrix = {outer * from[along], size_between(from, along + 1, from.size())};
  return take_rows(tensor.reshaped(matrix), rows).reshaped(std::move(shape));
}

Tensor concat(std::span<const Tensor> tensors, int32_t axis) {
  Shape shape = tensors[0].shape();
  const uint32_t along = checked_axis(axis, shape.size(), tensors[0]);
  uint32_t total = 0;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].shape().size() == shape.size()) shape[along] = tensors[i].shape()[along];
    if (tensors[i].shape() != shape || tensors[i].dtype() != tensors[0].dtype()) {
      fail_unlike(tensors, i);
    }
    total = checked_add(total, shape[along]);
  }
  shape[along] = total;
  return join_along(tensors, along, std::move(shape));
}

Tensor stack(std::span<const Tensor> tensors, int32_t axis) {
  Shape shape = tensors[0].shape();
  const uint32_t along = checked_axis(axis, shape.size() + 1, tensors[0]);
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].shape() != shape || tensors[i].dtype() != tensors[0].dtype()) {
      fail_unlike(tensors, i);
    }
  }
  shape.insert(shape.begin() + along, checked_size(tensors.size()));
  return join_along(tensors, along, std::move(shape));
}

Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b, uint32_t axis) {
  const bool has_scalar = a.shape().empty() || b.shape().empty();
  if (a.dtype() != b.dtype() || (a.shape() != b.shape() && !has_scalar)) {
    fail(Code::kInvalidArgument, "cannot choose between {} and {}", describe(a), describe(b));
  }
  Shape shape = a.shape().empty() ? b.shape() : a.shape();
  if (shape.empty()) shape = condition.shape();
  const size_t end = axis + condition.shape().size();
  if (condition.dtype() != DType::kBool || end > shape.size() ||
      !std::equal(shape.begin() + axis, shape.begin() + end, condition.shape().begin())) {
    fail(Code::kInvalidArgument,
         "the condition is {}, but must be bool with the leading axes of {}", describe(condition),
         to_text(shape));
  }
  Shape aligned = condition.shape();
  while (aligned.size() < shape.size() - axis) aligned.push_back(1);
  const Tensor choices = broadcast_to(condition.reshaped(std::move(aligned)), shape);
  return choose(choices.values<bool>(), broadcast_to(a, shape), broadcast_to(b, shape));
}

Tensor broadcast_to(const Tensor& tensor, const Shape& shape) {
  std::vector<Loop> loops = loops_of(tensor.shape());
  loops.insert(loops.begin(), shape.size() - loops.size(), {1, 0});
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (loops[axis].count == 1) loops[axis] = {shape[axis], 0};
  }
  return copy_strided(tensor, 0, loops, shape);
}

}  // namespace tensornest
