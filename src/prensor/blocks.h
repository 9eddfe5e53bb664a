#pragma once

#include <cstdint>
#include <span>

#include "prensor/prensor.h"

namespace tensornest {

// Consecutive records of a larger whole.
struct RecordBlock {
  const Prensor* records;
  uint32_t first;
};

// What concat_records would give for take_records of each block, in one pass. There is a block,
// blocks and records both rise, and each record lies in a block. Throws unless the blocks have the
// same fields.
Prensor take_from_blocks(std::span<const RecordBlock> blocks, std::span<const uint32_t> records);

}  // namespace tensornest
