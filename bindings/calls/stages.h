#pragma once

#include <vector>

#include "calls.generated.h"

namespace tensornest::bindings {

BuiltDataset build_stages(std::vector<Stage> stages);

}  // namespace tensornest::bindings
