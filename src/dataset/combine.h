#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataset/dataset.h"

// Datasets made of several. Each takes at least one.
namespace tensornest::dataset {

// The inputs' leaves, side by side. Those that end are equally long.
Dataset zip(const std::vector<Dataset>& inputs);

// Only the last may be endless.
Dataset concat(const std::vector<Dataset>& inputs);

// Takes from each input in its own order, in the proportions of `weights`, none of which is 0. It
// ends before any input could run out. Saved positions depend on the order, which must never
// change.
Dataset mix(const std::vector<Dataset>& inputs, std::span<const uint32_t> weights, uint64_t seed);

}  // namespace tensornest::dataset
