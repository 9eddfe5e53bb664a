#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/buffer.h"
#include "base/simd.h"
#include "tensor/take.h"

namespace tensornest {

// From the hash of a key to the rows that may hold it. It stores no keys.
//
// A group is one cache line: twelve rows, and a byte of each one's hash, which one SIMD comparison
// tests. A row whose group is full goes to a later one, and each group counts the rows that passed
// it by. A search stops where that count is 0, so a removal leaves no tombstone.
class Index {
 public:
  Index() = default;
  explicit Index(uint32_t least_capacity);

  // The rows it can take. At most three slots in four are used, so a row costs 7 to 15 bytes.
  uint32_t capacity() const noexcept { return groups_ == nullptr ? 0 : (mask_ + 1) * kGroupLoad; }
  size_t bytes() const noexcept { return memory_.size(); }

  // What follows needs a capacity above 0.

  const char* home_of(uint64_t hash) const noexcept { return groups_[home(hash)].tags.data(); }

  // The row that `find` would try first if its own group has it, or kNoRow. It has no branch.
  uint32_t likely_row(uint64_t hash) const noexcept {
    const Group& group = groups_[home(hash)];
    const uint32_t slots = group.slots_tagged(tag_of(hash));
    const uint32_t row = group.rows[std::countr_zero(slots | (1U << (kGroupSlots - 1)))];
    return slots == 0 ? kNoRow : row;
  }

  // The first row with this hash that `accepts`, or kNoRow.
  template <class Accepts>
  uint32_t find(uint64_t hash, Accepts accepts) const noexcept {
    uint32_t at = home(hash);
    // Removals can leave every group with a count above 0, hence the bound.
    for (uint32_t tried = 0; tried <= mask_; ++tried, at = next(at, hash)) {
      const Group& group = groups_[at];
      for (uint32_t slots = group.slots_tagged(tag_of(hash)); slots != 0; slots &= slots - 1) {
        const uint32_t row = group.rows[std::countr_zero(slots)];
        if (accepts(row)) return row;
      }
      if (group.passed == 0) break;
    }
    return kNoRow;
  }

  // There is room for the row.
  void add(uint64_t hash, uint32_t row) noexcept {
    for (uint32_t at = home(hash);; at = next(at, hash)) {
      Group& group = groups_[at];
      if (const uint32_t slots = group.slots_tagged(kFree); slots != 0) {
        group.tags[std::countr_zero(slots)] = tag_of(hash);
        group.rows[std::countr_zero(slots)] = row;
        return;
      }
      ++group.passed;
    }
  }

  // Changes the number of a row that was added, or with kNoRow removes it.
  void replace(uint64_t hash, uint32_t row, uint32_t replacement) noexcept;

 private:
  static constexpr uint32_t kGroupSlots = 12;
  static constexpr uint32_t kGroupLoad = 9;
  static constexpr char kFree = 0;

  struct alignas(64) Group {
    std::array<char, kGroupSlots> tags;
    uint32_t passed;
    std::array<uint32_t, kGroupSlots> rows;

    uint32_t slots_tagged(char tag) const noexcept {
      return simd::equal(reinterpret_cast<const char*>(this), tag) & ((1U << kGroupSlots) - 1);
    }
  };

  static char tag_of(uint64_t hash) noexcept {
    const auto byte = static_cast<uint8_t>(hash);
    return static_cast<char>(byte + (byte == kFree ? 1 : 0));
  }
  uint32_t home(uint64_t hash) const noexcept { return static_cast<uint32_t>(hash >> 32) & mask_; }
  // An odd step reaches every group.
  uint32_t next(uint32_t at, uint64_t hash) const noexcept {
    return (at + (static_cast<uint32_t>(hash >> 8) | 1)) & mask_;
  }

  Buffer<char> memory_;
  Group* groups_ = nullptr;  // the aligned part of `memory_`
  uint32_t mask_ = 0;
};

}  // namespace tensornest
