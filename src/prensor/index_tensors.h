#pragma once

#include <cstddef>
#include <string_view>

#include "prensor/partition.h"
#include "tensor/tensor.h"

// Partitions to and from the int64 vectors that users see. `what` names the tensor in errors.
namespace tensornest {

Tensor parent_index_of(const Partition& partition);
Tensor splits_of(const Partition& partition);

Partition partition_from_splits(const Tensor& splits, size_t row_count, std::string_view what);

void expect_vector(const Tensor& tensor, size_t length, std::string_view what);

}  // namespace tensornest
