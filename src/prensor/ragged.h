#pragma once

#include <optional>
#include <vector>

#include "prensor/leaf.h"

namespace tensornest {

struct Ragged {
  Tensor values;
  std::vector<Tensor> row_splits;  // int64, outermost first
};

// Without `fill`, an optional field is a list of 0 or 1 values, and a null value is an error.
// With it (a scalar that fits the dtype), only lists are levels and it stands in for both.
Ragged to_ragged(const Leaf& leaf, std::optional<DType> dtype, const std::optional<Tensor>& fill);

// Checks every split.
Leaf leaf_from_ragged(const Ragged& ragged);

}  // namespace tensornest
