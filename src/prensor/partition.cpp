#include "prensor/partition.h"

#include <numeric>
#include <utility>

namespace tensornest {
namespace {

// Offsets and bitmaps answer in constant time, so they are worth this many times the memory.
constexpr uint64_t kWordsPerElementForSpeed = 8;

bool is_worth(uint64_t words, uint64_t elements) {
  return words <= (elements + 1) * kWordsPerElementForSpeed;
}

}  // namespace

Partition::Partition(Encoding encoding, uint32_t parent_count, uint32_t size,
                     Buffer<uint32_t> words)
    : encoding_(encoding), parent_count_(parent_count), size_(size), words_(words.data()) {
  if (words_ != nullptr) storage_ = std::make_shared<Buffer<uint32_t>>(std::move(words));
}

Partition Partition::from_offsets(Buffer<uint32_t> offsets) {
  const auto parent_count = static_cast<uint32_t>(offsets.size() - 1);
  const uint32_t size = offsets.back();
  return {Encoding::kOffsets, parent_count, size, std::move(offsets)};
}

Partition Partition::equal_lists(uint32_t count, uint32_t length) {
  checked_mul(count, length);
  Buffer<uint32_t> offsets(checked_add(count, 1));
  for (uint32_t i = 0; i <= count; ++i) offsets[i] = i * length;
  return from_offsets(std::move(offsets));
}

Partition Partition::from_parents(std::span<const uint32_t> parents, uint32_t parent_count) {
  const uint32_t size = checked_size(parents.size());
  if (!is_worth(parent_count, size)) {
    return {Encoding::kParents, parent_count, size, Buffer<uint32_t>::copy_of(parents)};
  }
  Buffer<uint32_t> offsets(checked_add(parent_count, 1), 0);
  for (const uint32_t parent : parents) ++offsets[parent + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return from_offsets(std::move(offsets));
}

Partition Partition::from_present(std::span<const uint32_t> parents, uint32_t parent_count) {
  const uint32_t size = checked_size(parents.size());
  if (size == parent_count) return identity(size);
  const size_t word_count = size_t{2} * ((parent_count / kBitsPerWord) + 1);
  if (!is_worth(word_count, size)) {
    return {Encoding::kParents, parent_count, size, Buffer<uint32_t>::copy_of(parents)};
  }
  Buffer<uint32_t> words(word_count, 0);
  for (const uint32_t parent : parents) {
    words[size_t{2} * (parent / kBitsPerWord)] |= 1U << (parent % kBitsPerWord);
  }
  for (size_t i = 2; i < word_count; i += 2) {
    words[i + 1] = words[i - 1] + std::popcount(words[i - 2]);
  }
  return {Encoding::kBitmap, parent_count, size, std::move(words)};
}

uint32_t Partition::parent_of(uint32_t element) const noexcept {
  uint32_t low = 0;
  uint32_t high = parent_count_;
  while (high - low > 1) {
    const uint32_t middle = std::midpoint(low, high);
    (start(middle) <= element ? low : high) = middle;
  }
  return low;
}

void Partition::write_parents(uint32_t base, uint32_t* out) const noexcept {
  switch (encoding_) {
    case Encoding::kIdentity:
      std::iota(out, out + size_, base);
      break;
    case Encoding::kOffsets:
      for (uint32_t parent = 0; parent < parent_count_; ++parent) {
        std::fill(out + words_[parent], out + words_[parent + 1], base + parent);
      }
      break;
    case Encoding::kBitmap:
      for (size_t i = 0; i < storage_->size(); i += 2, base += kBitsPerWord) {
        for (uint32_t bits = words_[i]; bits != 0; bits &= bits - 1) {
          *out++ = base + std::countr_zero(bits);
        }
      }
      break;
    case Encoding::kParents:
      for (uint32_t i = 0; i < size_; ++i) out[i] = base + words_[i];
      break;
  }
}

Buffer<uint32_t> Partition::parents() const {
  Buffer<uint32_t> parents(size_);
  write_parents(0, parents.data());
  return parents;
}

Partition Partition::then(const Partition& inner) const {
  if (is_identity()) return inner;
  if (inner.is_identity()) return *this;
  if (is_worth(parent_count_, inner.size_)) {
    Buffer<uint32_t> offsets(checked_add(parent_count_, 1));
    for (uint32_t p = 0; p <= parent_count_; ++p) offsets[p] = inner.start(start(p));
    return from_offsets(std::move(offsets));
  }
  const Buffer<uint32_t> outer_parents = parents();
  Buffer<uint32_t> owners = inner.parents();
  for (uint32_t& owner : owners) owner = outer_parents[owner];
  return {Encoding::kParents, parent_count_, inner.size_, std::move(owners)};
}

}  // namespace tensornest
