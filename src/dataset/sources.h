#pragma once

#include <cstdint>
#include <vector>

#include "dataset/dataset.h"
#include "nest/nest.h"
#include "prensor/feature.h"

namespace tensornest::dataset {

// Element i is the uint64 scalar i.
Dataset range(uint64_t count);

// An element for each record. Number the features in order, with any mask after its feature: leaf i
// of an element is then number `leaf_order[i]`.
Dataset from_records(const Prensor& prensor, std::vector<Feature> features,
                     std::vector<uint32_t> leaf_order);
// Its source. Errors call the records by their `numbers`, if there are any.
Source source_of_records(const Prensor& prensor, std::vector<Feature> features,
                         std::vector<uint32_t> leaf_order, std::span<const uint32_t> numbers);

// An element for each row. Throws unless there are leaves, all with as many rows.
Dataset from_rows(const Nest<Value>& nest);

// `dataset` as a source, for one whose maps have been supplied with every result.
Dataset sealed(const Dataset& dataset);

}  // namespace tensornest::dataset
