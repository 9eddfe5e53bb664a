#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "prensor/prensor.h"

namespace tensornest {

// A column as users see it, in struct2tensor's terms. Unlike in a Column, null elements keep
// their places: in `values`, and among the elements that a child's `parent_index` counts.
struct Node {
  Tensor parent_index;  // int64: the owner of each element of the outermost list
  bool repeated = false;
  std::optional<Tensor> values;      // for each innermost element; objects have none
  std::optional<Tensor> valid;       // bool, for each innermost element, if any is null
  std::vector<Tensor> inner_splits;  // int64 row splits of the lists inside lists
};

Node node_at(const Prensor& prensor, const Path& path);

// Checks every index. The nodes may come in any order, which becomes that of their fields.
Prensor prensor_from_nodes(uint32_t size, std::span<const std::pair<Path, Node>> nodes);

}  // namespace tensornest
