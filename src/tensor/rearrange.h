#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "tensor/tensor.h"

// Operations that move elements without looking at them, so they take every dtype. A negative
// axis counts from the end.
namespace tensornest {

// Repeats the whole tensor along its leading axes.
Tensor tile(const Tensor& tensor, std::span<const uint32_t> multiples);

// Along the leading axes, `sizes` elements from `begins`. A missing size means the rest.
Tensor slice(const Tensor& tensor, std::span<const uint32_t> begins, const PartialShape& sizes);

// `order` rearranges the leading axes. Without it, all are reversed.
Tensor transpose(const Tensor& tensor, const std::optional<Shape>& order);

// The other axes keep their order.
Tensor move_axis_to_front(const Tensor& tensor, int32_t axis);

// The shape of `indices`, which are integers, takes the place of `axis`.
Tensor gather(const Tensor& tensor, const Tensor& indices, int32_t axis);

// `tensors` is not empty.
Tensor concat(std::span<const Tensor> tensors, int32_t axis);
Tensor stack(std::span<const Tensor> tensors, int32_t axis);

// Takes from `a` where `condition` is true, and otherwise from `b`. The two agree in shape, unless
// one is a scalar. The condition has their sizes from `axis` on, for as many axes as it has.
Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b, uint32_t axis = 0);

// Repeats axes of size 1, and adds leading ones. `shape` allows that.
Tensor broadcast_to(const Tensor& tensor, const Shape& shape);

}  // namespace tensornest
