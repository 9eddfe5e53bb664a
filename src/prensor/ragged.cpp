#include "prensor/ragged.h"

#include <utility>

#include "prensor/index_tensors.h"
#include "tensor/take.h"

namespace tensornest {
namespace {

[[noreturn]] void fail_null_without_fill(const Leaf& leaf) {
  const Partition& present = leaf.steps.back().partition;
  uint32_t element = 0;
  while (present.start(element + 1) > element) ++element;
  fail_in_record(Code::kInvalidArgument, leaf.name + " has a null in a list",
                 leaf.record_of(leaf.steps.size() - 1, element), "; give a fill value for it");
}

}  // namespace

Ragged to_ragged(const Leaf& leaf, std::optional<DType> dtype, const std::optional<Tensor>& fill) {
  Ragged ragged{.values = values_as(leaf, dtype.value_or(leaf.values.dtype()))};
  const Tensor filler = fill_as(fill, ragged.values.dtype());
  // Steps that are not levels fold into the next one that is: what is absent owns an empty list.
  Partition folded = Partition::identity(leaf.record_count);
  for (const auto& [partition, role, known_length] : leaf.steps) {
    folded = folded.then(partition);
    if (role == Leaf::Role::kList || (role == Leaf::Role::kOptional && !fill)) {
      ragged.row_splits.push_back(splits_of(folded));
      folded = Partition::identity(folded.size());
    }
  }
  if (folded.size() == folded.parent_count()) return ragged;

  if (!fill) fail_null_without_fill(leaf);
  Buffer<uint32_t> rows(folded.parent_count(), kNoRow);
  uint32_t row = 0;
  for (const uint32_t element : folded.parents()) rows[element] = row++;
  ragged.values = take_rows(ragged.values, rows, &filler);
  return ragged;
}

Leaf leaf_from_ragged(const Ragged& ragged) {
  if (ragged.values.shape().empty()) {
    fail(Code::kInvalidArgument, "values is a scalar; it needs at least one axis");
  }
  const uint32_t value_count = ragged.values.shape()[0];
  Leaf leaf{.name = "the ragged tensor", .record_count = value_count, .values = ragged.values};
  if (ragged.row_splits.empty()) return leaf;

  leaf.record_count = checked_size(std::max<size_t>(ragged.row_splits[0].size(), 1) - 1);
  uint32_t count = leaf.record_count;
  for (const Tensor& splits : ragged.row_splits) {
    Partition level =
        partition_from_splits(splits, count, interpolate("rowSplits[{}]", leaf.steps.size()));
    count = level.size();
    leaf.steps.push_back({std::move(level), Leaf::Role::kList});
  }
  if (count != value_count) {
    fail(Code::kInvalidArgument, "rowSplits ends at {}, but there are {} values", count,
         value_count);
  }
  return leaf;
}

}  // namespace tensornest
