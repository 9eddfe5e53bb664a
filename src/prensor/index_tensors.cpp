#include "prensor/index_tensors.h"

#include <algorithm>
#include <utility>

namespace tensornest {

Tensor parent_index_of(const Partition& partition) {
  Tensor index(DType::kInt64, {partition.size()});
  const Buffer<uint32_t> parents = partition.parents();
  std::ranges::copy(parents, index.mutable_values<int64_t>().begin());
  return index;
}

Tensor splits_of(const Partition& partition) {
  Tensor splits(DType::kInt64, {checked_add(partition.parent_count(), 1)});
  partition.with_start([out = splits.mutable_values<int64_t>()](auto start) {
    for (uint32_t parent = 0; parent < out.size(); ++parent) out[parent] = start(parent);
  });
  return splits;
}

Partition partition_from_splits(const Tensor& splits, size_t row_count, std::string_view what) {
  expect_vector(splits, checked_add(row_count, 1), what);
  const std::span<const int64_t> values = splits.values<int64_t>();
  if (values[0] != 0) fail(Code::kInvalidArgument, "{} starts at {}, expected 0", what, values[0]);
  Buffer<uint32_t> offsets(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0 && values[i] < values[i - 1]) {
      fail(Code::kInvalidArgument, "{} falls from {} to {} at index {}; it must be sorted", what,
           values[i - 1], values[i], i);
    }
    offsets[i] = checked_size(values[i]);
  }
  return Partition::from_offsets(std::move(offsets));
}

void expect_vector(const Tensor& tensor, size_t length, std::string_view what) {
  if (tensor.shape().size() != 1 || tensor.size() != length) {
    fail(Code::kInvalidArgument, "{} has shape {}, expected [{}]", what, to_text(tensor.shape()),
         length);
  }
}

}  // namespace tensornest
