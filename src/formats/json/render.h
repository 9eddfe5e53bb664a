#pragma once

#include <cstdint>

#include "formats/json/merged.h"
#include "prensor/prensor.h"

namespace tensornest::json {

// Writes a slot's values, whatever their kinds, back out as a leaf of JSON text. Consumes its
// lanes, and those below it.
Column render_as_text(MergedSlot& slot, uint32_t position_count);

}  // namespace tensornest::json
