#pragma once

#include <optional>

#include "prensor/dense.h"
#include "prensor/leaf.h"

namespace tensornest {

struct Sparse {
  Tensor indices;      // int64 [values, rank]
  Tensor values;       // a vector
  Tensor dense_shape;  // int64 [rank]
};

// A coordinate for the record and one for each list, in row-major order.
Sparse to_sparse(const Leaf& leaf, std::optional<DType> dtype);

// Checks the shapes of its parts and every index, and returns the dense shape.
Shape check_sparse(const Sparse& sparse);

// Checks every index, and refuses one given twice. Entries may come in any order. Each row of
// the dense shape counts as a full-length list for the options that pad and truncate.
Dense sparse_to_dense(const Sparse& sparse, const DenseOptions& options);

}  // namespace tensornest
