#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "prensor/partition.h"
#include "tensor/tensor.h"

// Parsing decides no types. Each place in the records (a field, or the elements of a list there)
// is a slot, which keeps every kind of value that it meets in a lane of its own. Types are chosen
// once all input is in, so they cannot depend on where it was cut into blocks.
namespace tensornest::json {

enum class Trait : uint8_t {
  // These have a lane.
  kNumber,  // floats, and integers that are exact as floats: doubles
  kInt64,
  kUint64,
  kHugeInteger,  // its digits
  kBool,
  kString,
  kBytes,
  kObject,  // no values
  kList,    // where each list's elements end
  // These are only noted.
  kFraction,
  kNegative,
  kInexactAsFloat,
  kNotNaN,   // noted only as fragments are merged
  kNull,     // noted only where an option names the field, or keeps null fields
  kSkipped,  // left out by `paths`
};

inline constexpr size_t kLaneCount = static_cast<size_t>(Trait::kList) + 1;
inline constexpr size_t kTraitCount = static_cast<size_t>(Trait::kSkipped) + 1;

using Traits = uint32_t;
constexpr size_t index_of(Trait trait) { return static_cast<size_t>(trait); }
constexpr Traits bit(Trait trait) { return 1U << index_of(trait); }

inline constexpr Traits kLaneTraits = (1U << kLaneCount) - 1;
inline constexpr Traits kNumberLanes =
    bit(Trait::kNumber) | bit(Trait::kInt64) | bit(Trait::kUint64) | bit(Trait::kHugeInteger);

// Keys that hold no data are remembered only to speed up parsing and to suggest paths, so a tree
// with this many slots takes no more of them.
inline constexpr size_t kMaxSlotsForKeysOnly = 4096;

// What one lane received from a run of records. A slot's positions are its parent's objects, or
// the elements of its parent's lists; each has a value in one lane at most.
struct Piece {
  Partition positions;
  std::optional<Tensor> values;
};

// A run of records, shredded. It shares nothing with the text or the shredder.
struct Fragment {
  struct Slot {
    uint32_t parent;                  // an earlier slot; slot 0 holds the records
    std::optional<std::string> name;  // none for list elements
  };
  // The first time that a slot showed a trait.
  struct Sighting {
    uint32_t slot;
    Trait trait;
    uint64_t line;
    std::optional<Piece> piece;  // for a trait with a lane
  };

  std::vector<Slot> slots;
  std::vector<Sighting> sightings;  // in the order of the text
};

// "a string", "an object" and so on.
std::string describe(Trait lane);

// The cause of a failure at kMaxFields.
std::string too_many_fields();

// The dtype of a lane's values, where no schema declares one.
DType natural_dtype(Trait lane);

}  // namespace tensornest::json
