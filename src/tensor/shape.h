#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/checked.h"
#include "base/limits.h"

namespace tensornest {

// Row-major. Empty for a scalar.
using Shape = std::vector<uint32_t>;

// A shape in which some sizes are not known.
using PartialShape = std::vector<std::optional<uint32_t>>;

std::string to_text(const Shape& shape);
std::string to_text(const PartialShape& shape);
// "[1][0]", for the element at a row-major index.
std::string position_to_text(size_t index, const Shape& shape);
// " at [1][0]", or nothing for a scalar.
std::string place_to_text(size_t index, const Shape& shape);

bool is_compatible(const PartialShape& partial, const Shape& shape) noexcept;

// Refuses a shape whose rank, or whose size at `bytes_each` an element, is past the limits.
uint32_t element_count(const Shape& shape, size_t bytes_each = 1);

}  // namespace tensornest
