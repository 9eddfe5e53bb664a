#pragma once

#include <string>
#include <vector>

#include "formats/json/merged.h"
#include "formats/json/options.h"
#include "formats/json/rules.h"
#include "prensor/prensor.h"

namespace tensornest::json {

// Turns the tree's lanes into columns, freeing each as it goes. Adds a warning for each field
// whose kinds conflict. Throws if `paths` names a field that the records' objects do not have.
Prensor assemble(MergedTree& tree, const Rule& rules, const Options& options,
                 std::vector<std::string>& warnings);

// "line 3", or for JS objects "record 2". `line` counts from 0.
std::string describe_line(uint64_t line, const Options& options);

}  // namespace tensornest::json
