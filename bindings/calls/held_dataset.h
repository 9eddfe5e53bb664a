#pragma once

#include <optional>

#include "dataset/reading.h"

namespace tensornest::bindings {

struct BuiltDataset {
  dataset::Dataset dataset;
  dataset::Awaits awaits;
};

// What a DatasetHandle owns.
struct HeldDataset {
  std::optional<dataset::Dataset> dataset;
};

}  // namespace tensornest::bindings
