#include "prensor/present_fields.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tensornest {

PresentFields::PresentFields(std::vector<const Partition*> fields, uint32_t object_count)
    : fields_(std::move(fields)), object_count_(object_count), numbers_(fields_.size()) {
  std::iota(numbers_.begin(), numbers_.end(), 0);
  uint64_t uses = 1;
  for (const Partition* field : fields_) {
    uses += field == nullptr ? object_count : std::min(field->size(), object_count);
  }
  // Listing a use takes as long as asking about so many.
  constexpr uint64_t kAsksPerUse = 16;
  const uint64_t asks = uint64_t{object_count} * fields_.size();
  // A window has about as many uses as there are fields to go through for it.
  if (uses * kAsksPerUse < asks) window_size_ = std::min<uint64_t>(asks / uses, object_count);
}

std::span<const uint32_t> PresentFields::of(uint32_t object) {
  if (window_size_ == 0) return numbers_;
  if (starts_.empty() || object - window_first_ >= starts_.size() - 1) list_window(object);
  const uint32_t* const start = &starts_[object - window_first_];
  return {numbers_.data() + start[0], start[1] - start[0]};
}

void PresentFields::list_window(uint32_t first) {
  const uint32_t end = first + std::min(window_size_, object_count_ - first);
  Buffer<uint64_t> uses;  // an object, and then a field
  for (uint32_t number = 0; number < fields_.size(); ++number) {
    const Partition* const field = fields_[number];
    for (uint32_t object = first; object < end; ++object) {
      if (field != nullptr) {
        const uint32_t element = field->start(object);
        object = element == field->size() ? end : field->parent_of(element);
        if (object >= end) break;
      }
      uses.push_back((uint64_t{object - first} << 32) | number);
    }
  }
  std::ranges::sort(uses);
  numbers_ = Buffer<uint32_t>(uses.size());
  starts_ = Buffer<uint32_t>(end - first + 1, 0);
  for (size_t i = 0; i < uses.size(); ++i) {
    numbers_[i] = static_cast<uint32_t>(uses[i]);
    ++starts_[(uses[i] >> 32) + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  window_first_ = first;
}

}  // namespace tensornest
