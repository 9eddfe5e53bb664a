#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "tensor/tensor.h"

namespace tensornest {

// Numbers with the bytes of each reversed.
inline Tensor swap_byte_order(const Tensor& numbers) {
  Tensor swapped(numbers.dtype(), numbers.shape());
  visit_width(numbers.dtype(), [&]<class T>(T) {
    std::ranges::transform(numbers.values<T>(), swapped.mutable_values<T>().begin(), [](T value) {
      auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
      std::ranges::reverse(bytes);
      return std::bit_cast<T>(bytes);
    });
  });
  return swapped;
}

}  // namespace tensornest
