#pragma once

#include <cstdint>
#include <span>

#include "dataset/value.h"

namespace tensornest::dataset {

struct Pick {
  uint32_t block;
  uint32_t row;
};

// The block of the picked rows, each of which is in range. Dense rows are padded to the largest,
// as their own block says. The cost does not depend on the number of blocks, which is not 0.
Value stack_rows(std::span<const Value> blocks, std::span<const Pick> picks);

// The same for the rows' lengths: a uint32 vector.
Value stack_lengths(std::span<const Value> blocks, std::span<const Pick> picks);

}  // namespace tensornest::dataset
