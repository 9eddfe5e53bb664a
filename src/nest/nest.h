#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "base/error.h"

namespace tensornest {

// A nest as the core sees it: its leaves in order, and the path to each. JS keeps the containers.
template <class Leaf>
struct Nest {
  std::vector<std::string> paths;  // such as "state.h[0]"
  std::vector<Leaf> leaves;

  // The nest of `function(leaf, index)`. An error gets the leaf's path put before it.
  template <class Function>
  auto map(Function function) const {
    Nest<std::invoke_result_t<Function, const Leaf&, size_t>> mapped{.paths = paths};
    for (size_t i = 0; i < leaves.size(); ++i) {
      mapped.leaves.push_back(in_place(paths[i], [&] { return function(leaves[i], i); }));
    }
    return mapped;
  }
};

}  // namespace tensornest
