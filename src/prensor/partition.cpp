#include "prensor/partition.h"

#include <numeric>
#include <utility>

#include "base/simd.h"
#include "base/thread_pool.h"

namespace tensornest {
namespace {

// Offsets and bitmaps answer in constant time, so they are worth this many times the memory.
constexpr uint64_t kWordsPerElementForSpeed = 8;

// About what reading one parent's range costs, in bytes copied in as long.
constexpr uint64_t kParentBytes = 16;

bool is_worth(uint64_t words, uint64_t elements) {
  return words <= (elements + 1) * kWordsPerElementForSpeed;
}

}  // namespace

Partition::Partition(Encoding encoding, uint32_t parent_count, uint32_t size,
                     Buffer<uint32_t> words)
    : encoding_(encoding), parent_count_(parent_count), size_(size), words_(words.data()) {
  if (words_ != nullptr) storage_ = decltype(storage_)::make([&] { return std::move(words); });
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

Partition Partition::from_mask(std::span<const char> mask) {
  const uint32_t count = checked_size(mask.size());
  Buffer<uint32_t> words(size_t{2} * ((count / kBitsPerWord) + 1));
  uint32_t size = 0;
  for (size_t word = 0, first = 0; word < words.size(); word += 2, first += kBitsPerWord) {
    uint32_t bits = 0;
    if (count - first >= kBitsPerWord) {
      bits = ~(simd::equal(&mask[first], '\0') |
               (simd::equal(&mask[first + simd::kWidth], '\0') << simd::kWidth));
    } else {
      for (size_t i = first; i < count; ++i) bits |= uint32_t{mask[i] != 0} << (i - first);
    }
    words[word] = bits;
    words[word + 1] = size;
    size += std::popcount(bits);
  }
  return size == count ? identity(count)
                       : Partition(Encoding::kBitmap, count, size, std::move(words));
}

std::optional<uint32_t> Partition::first_difference(const Partition& other) const noexcept {
  if (words_ == other.words_ && encoding_ == other.encoding_) return std::nullopt;
  for (uint32_t parent = 0; parent < parent_count_; ++parent) {
    if (start(parent + 1) != other.start(parent + 1)) return parent;
  }
  return std::nullopt;
}

std::optional<uint32_t> Partition::first_with_many() const noexcept {
  if (encoding_ == Encoding::kIdentity || encoding_ == Encoding::kBitmap) return std::nullopt;
  for (uint32_t parent = 0; parent < parent_count_; ++parent) {
    if (length(parent) > 1) return parent;
  }
  return std::nullopt;
}

uint32_t Partition::parent_of(uint32_t element) const noexcept {
  if (encoding_ == Encoding::kParents && element < size_) return words_[element];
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
      // Marks where each list starts and carries the marks on, since a loop over each short list
      // would mispredict its end.
      std::fill_n(out, size_, 0);
      for (uint32_t parent = 0; words_[parent] < size_; ++parent) out[words_[parent]] = parent;
      for (uint32_t i = 0, owner = 0; i < size_; ++i) {
        owner = std::max(owner, out[i]);
        out[i] = base + owner;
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
    parallel_ranges(offsets.size(), offsets.size() * kParentBytes, [&](size_t begin, size_t end) {
      uint32_t* const out = offsets.data();
      with_start([&](auto outer_start) {
        inner.with_start([=](auto inner_start) {
          for (size_t p = begin; p < end; ++p) out[p] = inner_start(outer_start(p));
        });
      });
    });
    return from_offsets(std::move(offsets));
  }
  const Buffer<uint32_t> outer_parents = parents();
  Buffer<uint32_t> owners = inner.parents();
  for (uint32_t& owner : owners) owner = outer_parents[owner];
  return {Encoding::kParents, parent_count_, inner.size_, std::move(owners)};
}

Partition Partition::take(std::span<const uint32_t> parents) const {
  const uint32_t count = checked_size(parents.size());
  if (is_identity()) return identity(count);
  Buffer<uint32_t> offsets(checked_add(count, 1));
  parallel_ranges(count, count * kParentBytes, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) offsets[i] = length(parents[i]);
  });
  uint64_t total = 0;
  bool are_all_one = true;
  for (uint32_t i = 0; i < count; ++i) {
    are_all_one &= offsets[i] == 1;
    total += std::exchange(offsets[i], static_cast<uint32_t>(total));
  }
  if (are_all_one) return identity(count);
  offsets.back() = checked_size(total);
  Partition taken = from_offsets(std::move(offsets));
  if (is_worth(count, total)) return taken;
  return {Encoding::kParents, count, taken.size_, taken.parents()};
}

Buffer<uint64_t> Partition::invert(std::span<const uint32_t> parents) {
  Buffer<uint64_t> inverse(parents.size());
  for (size_t i = 0; i < parents.size(); ++i) inverse[i] = (uint64_t{parents[i]} << 32) | i;
  std::ranges::sort(inverse);
  return inverse;
}

Partition Partition::take_inverted(std::span<const uint64_t> inverse) const {
  Buffer<uint64_t> owners;
  for (const uint64_t parent : parents()) {
    const auto* found =
        std::lower_bound(inverse.data(), inverse.data() + inverse.size(), parent << 32);
    for (; found != inverse.data() + inverse.size() && *found >> 32 == parent; ++found) {
      owners.push_back(*found & UINT32_MAX);
    }
  }
  std::ranges::sort(owners);
  Buffer<uint32_t> narrow(owners.size());
  std::ranges::copy(owners, narrow.begin());
  return from_parents(narrow, checked_size(inverse.size()));
}

Buffer<uint32_t> Partition::elements_of(std::span<const uint32_t> parents,
                                        const Partition& taken) const {
  constexpr uint32_t kLanes = 4;
  Buffer<uint32_t> elements(taken.size_);
  if (taken.encoding_ == Encoding::kParents) {
    for (uint32_t i = 0; i < taken.size_; ++i) {
      const bool is_first = i == 0 || taken.words_[i] != taken.words_[i - 1];
      elements[i] = is_first ? start(parents[taken.words_[i]]) : elements[i - 1] + 1;
    }
    return elements;
  }
  const uint64_t bytes = (parents.size() * kParentBytes) + (taken.size_ * sizeof(uint32_t));
  parallel_ranges(parents.size(), bytes, [&](size_t begin, size_t end) {
    uint32_t* out = elements.data() + taken.start(begin);
    const uint32_t* const limit = elements.data() + taken.start(end);
    for (size_t i = begin; i < end; ++i) {
      const uint32_t first = start(parents[i]);
      const uint32_t count = start(parents[i] + 1) - first;
      // A short list is one store, whose excess the next overwrites.
      if (count <= kLanes && limit - out >= ptrdiff_t{kLanes}) {
        std::iota(out, out + kLanes, first);
      } else {
        std::iota(out, out + count, first);
      }
      out += count;
    }
  });
  return elements;
}

}  // namespace tensornest
