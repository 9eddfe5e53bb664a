#pragma once

#include <cstdint>
#include <span>

#include "prensor/partition.h"
#include "tensor/tensor.h"

namespace tensornest {

// A vector of values, and which rows own them. A row may own a list, or one value, or none.
struct Partitioned {
  Partition rows;
  Tensor values;
};

// There is a row for each value, and it keeps that value unless its byte of `mask` is 0.
Partitioned keep_where(const Tensor& values, std::span<const char> mask);

// Removes each kNoRow, and returns which places had something else.
Partition keep_present(Buffer<uint32_t>& sources);

// There is a row for each of `sources`, with the value at that index, or with none for kNoRow.
Partitioned take_present(const Tensor& values, Buffer<uint32_t> sources);

// For each parent of `present`, which owns at most one element, that element or else kNoRow.
Buffer<uint32_t> element_of_each(const Partition& present);

// A bool for each parent: whether it owns anything, or for `false` whether it owns nothing.
Tensor filled_mask(const Partition& partition, bool is_wanted);

// The numbers that `dtype` holds exactly, in that dtype.
Partitioned exactly_as(const Tensor& numbers, DType dtype);

// take_rows(values, kept.parents()) with no list of those parents, where that is the faster way.
std::optional<Tensor> take_kept(const Tensor& values, const Partition& kept);

}  // namespace tensornest
