#pragma once

#include "fuzz.h"

namespace tensornest::fuzz {

// `choices` are for the options. The outcome has the warnings too.
using ReadJson = Outcome(Input choices, std::string_view text, size_t block_bytes,
                         size_t chunk_bytes);

ReadJson read_json;
// The same, from a second build of the reader that has the plain twins in place of SIMD.
ReadJson read_json_plainly;

}  // namespace tensornest::fuzz
