#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "prensor/prensor.h"
#include "tensor/convert.h"

namespace tensornest {

// The way from the records to the values of one leaf: all that a conversion to tensors needs.
// It shares the columns' buffers.
struct Leaf {
  enum class Role : uint8_t {
    kList,
    kOptional,  // a field that may be absent
    kNullable,  // a list element that may be null
  };
  struct Step {
    Partition partition;  // its parents are the elements of the step before
    Role role;
    uint32_t known_length = 0;  // of a dense axis, which has one even where it has no lists
  };

  std::string name;
  uint32_t record_count = 0;
  std::vector<Step> steps;
  // A row for each element of the last step. Only a RaggedTensor's have further axes.
  Tensor values;
  // For records that were taken from among others, the number that each had there.
  std::vector<uint32_t> record_numbers;

  // The record that holds an element reached after `step_count` steps.
  uint32_t record_of(size_t step_count, uint32_t element) const noexcept;
};

// Throws unless `path` is a leaf. The values keep their dtype, or take `dtype` if they have none.
Leaf leaf_at(const Prensor& prensor, const Path& path, std::optional<DType> dtype);

// The leaf of the given records, in that order. Each is in range.
Leaf take_records(const Leaf& leaf, std::span<const uint32_t> records);

// `fill`, a scalar of any dtype, as `dtype`; or else zero. Throws if it does not fit.
Tensor fill_as(const std::optional<Tensor>& fill, DType dtype);

// Throws unless both the values and `dtype` are numeric.
Converter converter_for(const Leaf& leaf, DType dtype);
// The leaf's values as `dtype`. Throws if one does not fit.
Tensor values_as(const Leaf& leaf, DType dtype);
[[noreturn]] void fail_misfit(const Leaf& leaf, size_t value_index, DType dtype);

}  // namespace tensornest
