#pragma once

#include <cstdint>
#include <span>

#include "tensor/tensor.h"

namespace tensornest {

inline constexpr uint32_t kNoRow = UINT32_MAX;

// Picks rows along the first axis. Each index is in range, or is kNoRow, which gives a row of
// `fill` (a scalar of the same dtype), or of zeros if that is null.
Tensor take_rows(const Tensor& source, std::span<const uint32_t> rows,
                 const Tensor* fill = nullptr);

// Repeats the one element of `scalar` over `target`. The dtype is not text.
void fill_with(std::span<char> target, const Tensor& scalar) noexcept;

}  // namespace tensornest
