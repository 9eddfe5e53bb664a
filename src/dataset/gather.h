#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "dataset/dataset.h"

namespace tensornest::dataset {

// A block for each leaf. The maps on the route have been supplied.
Values gather(const Route& route, Detail detail = Detail::kValues);

// Elements whose maps' results stay with the caller, in the order of a walk from the dataset to its
// sources. A merge gives its input's number, a map its slot, and a source or a group its values.
using Trace = std::vector<std::variant<uint32_t, Values>>;

// Adds the one element of `route`.
void trace_element(const Route& route, Trace& trace);

}  // namespace tensornest::dataset
