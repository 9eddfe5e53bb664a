#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "base/buffer.h"
#include "base/shared.h"

namespace tensornest {

// Says which of a run of parents owns each of a run of elements, in order: parent p owns
// [start(p), start(p + 1)). It serves for lists, optional values and nulls alike, and picks an
// encoding that keeps its size proportional to the elements, however many parents are empty.
// Immutable, and cheap to copy.
class Partition {
 public:
  Partition() = default;

  // Each parent owns one element.
  static Partition identity(uint32_t count) noexcept {
    Partition each;
    each.parent_count_ = each.size_ = count;
    return each;
  }
  // `offsets` starts at 0 and never decreases.
  static Partition from_offsets(Buffer<uint32_t> offsets);
  static Partition equal_lists(uint32_t count, uint32_t length);
  // `parents` has each element's owner, below `parent_count`, and never decreases.
  static Partition from_parents(std::span<const uint32_t> parents, uint32_t parent_count);
  // The same for strictly increasing `parents`, which allows a smaller encoding.
  static Partition from_present(std::span<const uint32_t> parents, uint32_t parent_count);
  // A parent owns one element where its byte is not 0.
  static Partition from_mask(std::span<const char> mask);

  uint32_t parent_count() const noexcept { return parent_count_; }
  uint32_t size() const noexcept { return size_; }
  size_t byte_size() const noexcept {
    return storage_ ? storage_->capacity() * sizeof(uint32_t) : 0;
  }
  // True only if each parent owns one element. Lists that all have length 1 may say false.
  bool is_identity() const noexcept { return encoding_ == Encoding::kIdentity; }

  // The number of elements owned by parents before `parent`, which is at most parent_count().
  uint32_t start(uint32_t parent) const noexcept {
    if (encoding_ == Encoding::kOffsets) return words_[parent];
    if (encoding_ == Encoding::kIdentity) return parent;
    if (encoding_ == Encoding::kBitmap) {
      const uint32_t* const pair = words_ + (size_t{2} * (parent / kBitsPerWord));
      return pair[1] + std::popcount(pair[0] & ((1U << (parent % kBitsPerWord)) - 1));
    }
    return static_cast<uint32_t>(std::lower_bound(words_, words_ + size_, parent) - words_);
  }

  // Calls `use` with a function like `start`. For offsets it has no branch, so that loops
  // vectorise.
  template <class Use>
  void with_start(const Use& use) const {
    if (encoding_ == Encoding::kOffsets) {
      use([offsets = words_](uint32_t parent) { return offsets[parent]; });
    } else {
      use([this](uint32_t parent) { return start(parent); });
    }
  }

  static constexpr uint32_t kBitsPerWord = 32;
  bool is_bitmap() const noexcept { return encoding_ == Encoding::kBitmap; }
  // Of a bitmap: which own an element, of the kBitsPerWord parents from a multiple of that.
  uint32_t bits_from(uint32_t parent) const noexcept {
    return words_[size_t{2} * (parent / kBitsPerWord)];
  }

  uint32_t length(uint32_t parent) const noexcept { return start(parent + 1) - start(parent); }
  // The first parent that owns another number of elements in `other`, which has as many parents.
  std::optional<uint32_t> first_difference(const Partition& other) const noexcept;

  // The first parent that owns two elements or more.
  std::optional<uint32_t> first_with_many() const noexcept;

  uint32_t parent_of(uint32_t element) const noexcept;
  // Writes each element's owner plus `base`.
  void write_parents(uint32_t base, uint32_t* out) const noexcept;
  Buffer<uint32_t> parents() const;

  // Maps this partition's parents to the elements of `inner`, whose parents are these elements.
  Partition then(const Partition& inner) const;
  // The partition of the given parents, in that order. Each is in range.
  Partition take(std::span<const uint32_t> parents) const;
  // The same in time for the elements, however many parents are taken, once those are inverted.
  static Buffer<uint64_t> invert(std::span<const uint32_t> parents);
  Partition take_inverted(std::span<const uint64_t> inverse) const;
  // The elements of those parents. `taken` is take(parents).
  Buffer<uint32_t> elements_of(std::span<const uint32_t> parents, const Partition& taken) const;

 private:
  enum class Encoding : uint8_t {
    kIdentity,  // no words
    kOffsets,   // start(p) for each p up to parent_count
    kBitmap,    // for every 32 parents: which are present, then how many were before them
    kParents,   // each element's owner
  };

  Partition(Encoding encoding, uint32_t parent_count, uint32_t size, Buffer<uint32_t> words);

  Encoding encoding_ = Encoding::kIdentity;
  uint32_t parent_count_ = 0;
  uint32_t size_ = 0;
  const uint32_t* words_ = nullptr;
  Shared<const Buffer<uint32_t>> storage_;
};

}  // namespace tensornest
