#include "dataset/index_plan.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dataset/permutation.h"

namespace tensornest {
namespace {

uint64_t length_after(const IndexPlan::Shuffle& /*shuffle*/, uint64_t length) { return length; }

uint64_t length_after(const IndexPlan::Batch& batch, uint64_t length) {
  return batch.drop_remainder ? length / batch.size : ceil_div<uint64_t>(length, batch.size);
}

// Each rewrites indices into a transform's output as indices into its input, of `length`.

void undo(const IndexPlan::Shuffle& shuffle, uint64_t length, uint64_t epoch,
          Selection& selection) {
  Permutation(length, shuffle.seed, epoch).apply(selection.indices);
}

void undo(const IndexPlan::Batch& batch, uint64_t length, uint64_t /*epoch*/,
          Selection& selection) {
  const auto size_of = [&](uint64_t index) {
    return static_cast<uint32_t>(std::min<uint64_t>(batch.size, length - (index * batch.size)));
  };
  const uint32_t size = selection.indices.empty() ? batch.size : size_of(selection.indices[0]);
  selection.shape.push_back(size);
  Buffer<uint64_t> indices(element_count(selection.shape, sizeof(uint64_t)));
  uint64_t* out = indices.data();
  for (const uint64_t index : selection.indices) {
    if (size_of(index) != size) {
      fail(Code::kInvalidArgument,
           "batch {} has {} elements and batch {} has {}, so they do not stack; batch with "
           "dropRemainder, or get them one at a time",
           selection.indices[0], size, index, size_of(index));
    }
    std::iota(out, out + size, index * batch.size);
    out += size;
  }
  selection.indices = std::move(indices);
}

}  // namespace

void IndexPlan::add(Transform transform) {
  lengths_.push_back(
      std::visit([&](auto& kind) { return length_after(kind, length()); }, transform));
  transforms_.push_back(transform);
}

Selection IndexPlan::resolve(Selection selection, uint64_t epoch) const {
  for (const uint64_t index : selection.indices) {
    if (index >= length()) {
      fail(Code::kOutOfRange, "index {} is past the end of a dataset of length {}", index,
           length());
    }
  }
  for (size_t i = transforms_.size(); i-- > 0;) {
    std::visit([&](auto& kind) { undo(kind, lengths_[i], epoch, selection); }, transforms_[i]);
  }
  return selection;
}

}  // namespace tensornest
