#include "prensor/feature.h"

namespace tensornest {

Leaf leaf_of(const Prensor& prensor, const Feature& feature) {
  return leaf_at(prensor, prensor.resolve(feature.path), feature.options.dtype);
}

FeatureValue read_feature(const Leaf& leaf, const Feature& feature) {
  const DenseOptions& options = feature.options;
  if (feature.form == Feature::Form::kDense) return to_dense(leaf, options);
  if (feature.form == Feature::Form::kRagged) return to_ragged(leaf, options.dtype, options.fill);
  return to_sparse(leaf, options.dtype);
}

}  // namespace tensornest
