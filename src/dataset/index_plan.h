#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "base/buffer.h"
#include "tensor/shape.h"

namespace tensornest {

// Indices into a dataset, arranged as the leading axes of the result.
struct Selection {
  Shape shape;
  Buffer<uint64_t> indices;
};

// A chain of transforms over a source of some length. Transforms only rewrite indices, so any
// element can be had directly, and a batch is one gather from the source.
class IndexPlan {
 public:
  struct Shuffle {
    uint64_t seed;
  };
  struct Batch {
    uint32_t size;  // not 0
    bool drop_remainder;
  };
  using Transform = std::variant<Shuffle, Batch>;

  explicit IndexPlan(uint64_t source_length) : lengths_{source_length} {}
  void add(Transform transform);

  uint64_t length() const noexcept { return lengths_.back(); }
  // The source's elements that make up the selected ones. Throws for an index past the end.
  Selection resolve(Selection selection, uint64_t epoch) const;

 private:
  std::vector<Transform> transforms_;
  std::vector<uint64_t> lengths_;  // the source's, then after each transform
};

}  // namespace tensornest
