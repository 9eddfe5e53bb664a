#pragma once

#include <emscripten/val.h>

#include <optional>

#include "dataset/reading.h"
#include "message.h"

// A dataset is a description that JS keeps and sends with each call, so it has nothing to free.
// npm/src/dataset/plan.ts is the other end.
namespace tensornest::bindings {

// What a DatasetHandle owns.
struct HeldDataset {
  std::optional<dataset::Dataset> dataset;
};

struct DatasetPlan {
  dataset::Dataset dataset;
  dataset::Reading::Maps maps;
  dataset::Reading::Fetches fetches;
};

// The indices that filters keep stay in JS, where the garbage collector can see their size.
// `look_up(stage, address, count)` replaces that many uint32 positions with what the index has
// there.
DatasetPlan read_dataset_plan(Request& in, const emscripten::val& look_up);

}  // namespace tensornest::bindings
