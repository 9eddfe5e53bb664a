#pragma once

#include <cstdint>
#include <span>

#include "prensor/partition.h"

namespace tensornest::parquet {

// A place on a leaf's path. An entry of the leaf starts an element there if its definition level
// is at least `definition`, and its repetition level at most `repetition`. Records are at {0, 0}.
struct Level {
  uint8_t definition = 0;
  uint8_t repetition = 0;
};

// One Partition of a column: its parents are the elements at `from`, and its own those at `to`.
struct Link {
  Level from;
  Level to;

  bool is_list() const noexcept { return to.repetition > from.repetition; }
};

// `repetitions` may be empty if no entry can repeat deeper than the link's start.
Partition partition_of(Link link, std::span<const uint8_t> definitions,
                       std::span<const uint8_t> repetitions);

uint32_t count_at_least(std::span<const uint8_t> levels, uint8_t least) noexcept;

}  // namespace tensornest::parquet
