#include "dataset/feature.h"

#include <algorithm>
#include <utility>

#include "prensor/index_tensors.h"

namespace tensornest {
namespace {

Leaf leaf_of(const Prensor& prensor, const Feature& feature) {
  return leaf_at(prensor, prensor.resolve(feature.path), feature.options.dtype);
}

Tensor with_leading_axes(const Tensor& tensor, Shape axes) {
  axes.insert(axes.end(), tensor.shape().begin() + 1, tensor.shape().end());
  return tensor.reshaped(std::move(axes));
}

// Regroups the records of `leaf` as `axes`. With no axes there is one record, and the elements of
// its outermost level become the rows.
Ragged ragged_with_axes(const Leaf& leaf, const DenseOptions& options, const Shape& axes) {
  Ragged ragged = to_ragged(leaf, options.dtype, options.fill);
  if (axes.empty() && !ragged.row_splits.empty())
    ragged.row_splits.erase(ragged.row_splits.begin());
  for (size_t axis = axes.size(); axis-- > 1;) {
    const uint32_t count =
        element_count(Shape(axes.begin(), axes.begin() + static_cast<ptrdiff_t>(axis)));
    ragged.row_splits.insert(ragged.row_splits.begin(),
                             splits_of(Partition::equal_lists(count, axes[axis])));
  }
  return ragged;
}

Sparse sparse_with_axes(const Leaf& leaf, const DenseOptions& options, const Shape& axes) {
  Sparse sparse = to_sparse(leaf, options.dtype);
  if (axes.size() == 1) return sparse;
  const size_t list_axes = sparse.dense_shape.size() - 1;
  const uint32_t rank = checked_add(axes.size(), list_axes);

  Tensor dense_shape(DType::kInt64, {rank});
  std::ranges::copy(sparse.dense_shape.values<int64_t>().subspan(1),
                    std::ranges::copy(axes, dense_shape.mutable_values<int64_t>().begin()).out);
  Tensor indices(DType::kInt64, {sparse.indices.shape()[0], rank});
  for (size_t entry = 0; entry < sparse.values.size(); ++entry) {
    const int64_t* const from = sparse.indices.values<int64_t>().data() + (entry * (list_axes + 1));
    int64_t* const to = indices.mutable_values<int64_t>().data() + (entry * rank);
    int64_t record = from[0];
    for (size_t axis = axes.size(); axis-- > 0; record /= axes[axis])
      to[axis] = record % axes[axis];
    std::copy_n(from + 1, list_axes, to + axes.size());
  }
  return {std::move(indices), std::move(sparse.values), std::move(dense_shape)};
}

}  // namespace

FeatureValue read_feature(const Prensor& prensor, const Feature& feature) {
  const Leaf leaf = leaf_of(prensor, feature);
  const DenseOptions& options = feature.options;
  if (feature.form == Feature::Form::kDense) return to_dense(leaf, options);
  if (feature.form == Feature::Form::kRagged) return to_ragged(leaf, options.dtype, options.fill);
  return to_sparse(leaf, options.dtype);
}

FeatureValue gather_feature(const Prensor& prensor, const Feature& feature,
                            const Selection& selection) {
  const Leaf leaf = leaf_of(prensor, feature);
  Buffer<uint32_t> records(selection.indices.size());
  std::ranges::transform(selection.indices, records.begin(),
                         [](uint64_t index) { return static_cast<uint32_t>(index); });

  if (feature.form == Feature::Form::kRagged) {
    return ragged_with_axes(take_records(leaf, records), feature.options, selection.shape);
  }
  if (feature.form == Feature::Form::kSparse) {
    return sparse_with_axes(take_records(leaf, records), feature.options, selection.shape);
  }
  Dense dense = to_dense(leaf, feature.options, records);
  dense.values = with_leading_axes(dense.values, selection.shape);
  if (dense.mask) dense.mask = with_leading_axes(*dense.mask, selection.shape);
  return dense;
}

}  // namespace tensornest
