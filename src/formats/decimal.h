#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace tensornest {

struct DecimalForm {
  int32_t scale = 0;  // a value is its integer × 10^-scale
  bool is_big_endian = false;
  DType dtype = DType::kFloat64;  // the nearest; or string, or with scale 0 int64, which are exact
};

// `integers` are int32, int64, or bytes in two's complement.
Tensor read_decimals(const Tensor& integers, DecimalForm form);

}  // namespace tensornest
