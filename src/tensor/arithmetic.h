#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace tensornest {

// The order is part of the boundary with TypeScript.
enum class Operator : uint8_t { kAdd, kSubtract, kMultiply, kDivide };

// Broadcasts as NumPy does. The two agree in dtype. Integers divide to float64, and otherwise
// throw if a result does not fit.
Tensor calculate(Operator op, const Tensor& a, const Tensor& b);

// Like convert, except that a float drops its fraction on the way to an integer, and that any
// number but zero is true.
Tensor cast(const Tensor& tensor, DType dtype);

}  // namespace tensornest
