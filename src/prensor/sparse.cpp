#include "prensor/sparse.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "prensor/index_tensors.h"
#include "tensor/take.h"

namespace tensornest {
namespace {

// Each element's place in its list, from the list that each is in. Returns the longest's length.
uint32_t write_places(std::span<const uint32_t> parents, uint32_t* places) noexcept {
  uint32_t longest = 0;
  for (uint32_t i = 0, length = 0, previous = kNoRow; i < parents.size(); previous = parents[i++]) {
    length &= parents[i] == previous ? UINT32_MAX : 0;  // a branch would be mispredicted
    places[i] = length++;
    longest = std::max(longest, length);
  }
  return longest;
}

// The row-major cell of each entry.
Buffer<uint32_t> cells_of(const Tensor& indices, const Shape& shape) {
  Buffer<uint32_t> cells(indices.shape()[0], 0);
  const int64_t* coordinate = indices.values<int64_t>().data();
  for (uint32_t& cell : cells) {
    for (const uint32_t size : shape) cell = (cell * size) + static_cast<uint32_t>(*coordinate++);
  }
  return cells;
}

}  // namespace

Sparse to_sparse(const Leaf& leaf, std::optional<DType> dtype) {
  const uint32_t count = leaf.values.shape()[0];
  const uint32_t rank =
      1 + checked_size(std::ranges::count(leaf.steps, Leaf::Role::kList, &Leaf::Step::role));
  element_count(Shape(rank, 1));
  Sparse sparse{.indices = Tensor(DType::kInt64, {count, rank}),
                .values = values_as(leaf, dtype.value_or(leaf.values.dtype())),
                .dense_shape = Tensor(DType::kInt64, {rank})};
  const std::span<int64_t> indices = sparse.indices.mutable_values<int64_t>();
  const std::span<int64_t> dense_shape = sparse.dense_shape.mutable_values<int64_t>();

  // Climbs from the values to their records, noting each one's position in each list.
  Buffer<uint32_t> elements = Partition::identity(count).parents();
  size_t axis = rank;
  for (size_t step = leaf.steps.size(); step-- > 0;) {
    const Partition& partition = leaf.steps[step].partition;
    const Leaf::Role role = leaf.steps[step].role;
    if (role != Leaf::Role::kList && partition.is_identity()) continue;
    const Buffer<uint32_t> parents = partition.parents();
    if (role == Leaf::Role::kList) {
      Buffer<uint32_t> places(parents.size());
      dense_shape[--axis] = write_places(parents, places.data());
      for (size_t i = 0; i < count; ++i) indices[(i * rank) + axis] = places[elements[i]];
    }
    for (uint32_t& element : elements) element = parents[element];
  }
  dense_shape[0] = leaf.record_count;
  for (size_t i = 0; i < count; ++i) indices[i * rank] = elements[i];
  return sparse;
}

Shape check_sparse(const Sparse& sparse) {
  expect_vector(sparse.dense_shape, sparse.dense_shape.size(), "denseShape");
  expect_vector(sparse.values, sparse.values.size(), "values");
  const Shape expected = {checked_size(sparse.values.size()),
                          checked_size(sparse.dense_shape.size())};
  if (sparse.indices.shape() != expected) {
    fail(Code::kInvalidArgument, "indices has shape {}, expected {}",
         to_text(sparse.indices.shape()), to_text(expected));
  }
  Shape shape;
  for (const int64_t size : sparse.dense_shape.values<int64_t>()) {
    if (size < 0) fail(Code::kInvalidArgument, "denseShape has the negative size {}", size);
    shape.push_back(checked_size(size));
  }
  const int64_t* coordinate = sparse.indices.values<int64_t>().data();
  for (size_t entry = 0; entry < sparse.values.size(); ++entry) {
    for (size_t axis = 0; axis < shape.size(); ++axis, ++coordinate) {
      if (*coordinate < 0 || *coordinate >= shape[axis]) {
        fail(Code::kOutOfRange, "indices[{}][{}] is {}, but denseShape is {}", entry, axis,
             *coordinate, to_text(shape));
      }
    }
  }
  return shape;
}

Dense sparse_to_dense(const Sparse& sparse, const DenseOptions& options) {
  const Shape shape = check_sparse(sparse);
  const uint32_t cell_count = element_count(shape);
  const Buffer<uint32_t> cells = cells_of(sparse.indices, shape);

  Buffer<uint32_t> order = Partition::identity(checked_size(cells.size())).parents();
  if (!std::ranges::is_sorted(cells)) {
    Buffer<uint64_t> keys(cells.size());
    for (const uint32_t entry : order) keys[entry] = (uint64_t{cells[entry]} << 32) | entry;
    std::ranges::sort(keys);
    std::ranges::copy(keys, order.begin());
  }
  Buffer<uint32_t> sorted_cells(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    sorted_cells[i] = cells[order[i]];
    if (i > 0 && sorted_cells[i] == sorted_cells[i - 1]) {
      fail(Code::kInvalidArgument, "indices[{}] repeats indices[{}]", order[i], order[i - 1]);
    }
  }

  Leaf leaf{.name = "the sparse tensor",
            .record_count = shape.empty() ? 1 : shape[0],
            .values = take_rows(sparse.values, order)};
  uint32_t count = leaf.record_count;
  for (size_t axis = 1; axis < shape.size(); ++axis) {
    leaf.steps.push_back(
        {Partition::equal_lists(count, shape[axis]), Leaf::Role::kList, shape[axis]});
    count = leaf.steps.back().partition.size();
  }
  leaf.steps.push_back({Partition::from_present(sorted_cells, cell_count), Leaf::Role::kNullable});

  Dense dense = to_dense(leaf, options);
  if (shape.empty()) {
    dense.values = dense.values.reshaped({});
    if (dense.mask) dense.mask = dense.mask->reshaped({});
  }
  return dense;
}

}  // namespace tensornest
