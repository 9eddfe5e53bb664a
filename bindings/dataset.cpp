#include <emscripten/bind.h>

#include "codec.h"
#include "dataset/feature.h"
#include "dataset/index_plan.h"
#include "endpoint.h"

// A dataset is a description that JS keeps and sends with each call, so it has nothing to free.
namespace tensornest::bindings::dataset_calls {
namespace {

enum class TransformKind : uint8_t { kShuffle, kBatch };

IndexPlan::Transform read_transform(Request& in) {
  if (in.choice<TransformKind>() == TransformKind::kShuffle) {
    return IndexPlan::Shuffle{.seed = in.uint64()};
  }
  return IndexPlan::Batch{.size = in.word(), .drop_remainder = in.flag()};
}

IndexPlan read_plan(Request& in, const Prensor& source) {
  IndexPlan plan(source.size());
  for (const IndexPlan::Transform& transform : in.list(read_transform)) plan.add(transform);
  return plan;
}

void length(const Prensor& source) { reply().put_uint64(read_plan(request(), source).length()); }

void get(const Prensor& source) {
  Request& in = request();
  const IndexPlan plan = read_plan(in, source);
  const uint64_t epoch = in.uint64();
  const Tensor indices = in.tensor();
  const Selection records =
      plan.resolve({indices.shape(), Buffer<uint64_t>::copy_of(indices.values<uint64_t>())}, epoch);
  for (const Feature& feature : in.list(read_feature_spec)) {
    write(reply(), gather_feature(source, feature, records));
  }
}

}  // namespace

EMSCRIPTEN_BINDINGS(dataset) {
  emscripten::function("datasetLength", endpoint<length>);
  emscripten::function("datasetGet", endpoint<get>);
}

}  // namespace tensornest::bindings::dataset_calls
