#pragma once

#include <cstdint>
#include <span>

#include "prensor/partition.h"
#include "rows/key_index.h"

namespace tensornest {

// Finds the records that have a key. It is immutable.
class Matcher {
 public:
  // Vectors of one length: those of the key, and then perhaps one of numbers to match "as of".
  // There may be no key if there is that one.
  struct Columns {
    std::span<const Tensor> all;
    bool has_as_of = false;

    std::span<const Tensor> keys() const noexcept {
      return all.first(all.size() - size_t{has_as_of});
    }
  };

  struct Matches {
    Partition rows;  // those that were asked for, with what each matches
    Buffer<uint32_t> records;
  };

  // `present` leads from the records to those that have all of the columns.
  Matcher(Columns columns, const Partition& present, uint64_t seed);

  static constexpr uint32_t kAll = UINT32_MAX;

  // The first `most` records with each row's key, in order. With a value to match as of, just the
  // last of those with the greatest value that is not above it. The two values are both floats, or
  // both uint64, or neither.
  Matches find(Columns columns, uint32_t most = kAll) const;
  // A bool for each row: whether any record has its key.
  Tensor has(std::span<const Tensor> keys) const;

 private:
  Buffer<uint32_t> groups_of(Columns columns) const;
  // For each of `groups`, as many elements as it has records, up to `most`.
  Partition room_for(std::span<const uint32_t> groups, uint32_t most) const;

  std::optional<KeyIndex> index_;
  Partition lists_;  // for each distinct key, its part of the next two
  Buffer<uint32_t> records_;
  Buffer<uint64_t> as_of_;
};

}  // namespace tensornest
