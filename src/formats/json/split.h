#pragma once

#include <cstddef>

#include "formats/json/block.h"

namespace tensornest::json {

// Guesses where some record ends in [from, to), without parsing what comes before. Null if it has
// no guess. A wrong guess costs time only: the reader keeps a block only if the one before it
// ended exactly there. `record_bytes` is the typical length of a record.
const char* guess_record_end(const char* from, const char* to, Layout layout, size_t record_bytes);

}  // namespace tensornest::json
