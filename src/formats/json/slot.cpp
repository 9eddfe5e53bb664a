#include "formats/json/slot.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "tensor/convert.h"

namespace tensornest::json {
namespace {

constexpr size_t kMaxProbes = 4;
// Only a huge record brings more, and a copy of its text might not fit the heap.
constexpr size_t kMostCopiedText = 16 << 20;

// Reads up to 7 bytes past the end.
uint32_t hash_of(std::string_view key) noexcept {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  uint64_t hash = key.size();
  for (size_t i = 0; i < key.size(); i += 8) {
    const size_t unused_bits = 8 * (8 - std::min<size_t>(key.size() - i, 8));
    const uint64_t word = simd::load<uint64_t>(key.data() + i) & (UINT64_MAX >> unused_bits);
    hash = (hash ^ word) * kOdd;
    hash ^= hash >> 32;
  }
  return static_cast<uint32_t>((hash * kOdd) >> 32);
}

Traits accepted_by(DType dtype) {
  if (dtype == DType::kBool) return bit(Trait::kBool);
  if (dtype == DType::kBytes) return bit(Trait::kString) | bit(Trait::kBytes);
  return dtype == DType::kString ? bit(Trait::kString) : kNumberLanes;
}

void apply_declaration(Slot& slot, const FieldSchema& declared) {
  Traits accepted = kLaneTraits & ~bit(Trait::kList);
  if (slot.list_depth < declared.list_depth) {
    accepted = bit(Trait::kList);
  } else if (declared.has_fields) {
    accepted = bit(Trait::kObject);
  } else if (declared.dtype) {
    accepted = accepted_by(*declared.dtype);
    slot.dtype = declared.dtype;
    if (declared.is_json) slot.mode = Slot::Mode::kJsonText;
  }
  slot.refused = kLaneTraits & ~accepted;
  if (slot.dtype && !is_float(*slot.dtype)) slot.whole_numbers_below = 0;
  if (!slot.dtype || !is_integer(*slot.dtype)) return;
  visit_dtype(*slot.dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      // A double past 2^53 may already have been rounded.
      slot.lowest = std::max(static_cast<double>(std::numeric_limits<T>::min()), -0x1p53);
      slot.highest = std::min(static_cast<double>(std::numeric_limits<T>::max()), 0x1p53);
      slot.whole_numbers_below = static_cast<uint32_t>(std::min(slot.highest + 1, 0x1p31));
    }
  });
}

}  // namespace

void Lane::grow() {
  const size_t capacity = checked_add(size_, std::max<size_t>(size_, 4));
  words_.set_capacity(capacity);
  positions_.set_capacity(capacity);
  words_.advance(capacity - size_);
  positions_.advance(capacity - size_);
}

void Lane::truncate(uint32_t position) noexcept {
  if (position == 0) size_ = 0;
  while (size_ > 0 && positions_[size_ - 1] >= position) --size_;
  text_.truncate(total());
}

Piece Lane::take_piece(Trait trait, DType dtype, uint32_t position_count) {
  Piece piece{.positions = Partition::from_present({positions_.data(), size_}, position_count)};
  if (trait == Trait::kObject) return piece;

  const std::span<const uint64_t> words(words_.data(), size_);
  const auto narrow = [&]<class T>(std::span<T> target) {
    std::ranges::transform(words, target.begin(),
                           [](uint64_t word) { return static_cast<T>(word); });
  };
  if (is_text(dtype)) {
    Buffer<uint32_t> offsets(size_ + 1);
    offsets[0] = 0;
    narrow(std::span<uint32_t>(offsets).subspan(1));
    Buffer<char> text =
        text_.size() > kMostCopiedText ? std::exchange(text_, {}) : Buffer<char>::copy_of(text_);
    piece.values = Tensor::adopt(dtype, std::move(text), std::move(offsets));
    return piece;
  }
  Tensor& values = piece.values.emplace(dtype, Shape{size_});
  if (trait == Trait::kList) {
    narrow(values.mutable_values<uint32_t>());
  } else if (trait == Trait::kBool) {
    narrow(values.mutable_values<uint8_t>());
  } else {
    // Each value was checked against a declared dtype as it was parsed.
    Converter(natural_dtype(trait), dtype)(words.data(), values.mutable_bytes().data(), size_);
  }
  return piece;
}

Slot* FieldIndex::find(std::string_view key) const noexcept {
  if (table_.empty()) return nullptr;
  const uint32_t hash = hash_of(key);
  for (size_t probe = 0; probe < kMaxProbes; ++probe) {
    Slot* const field = table_[(hash + probe) & (table_.size() - 1)];
    if (field == nullptr || (field->name_hash == hash && field->name == key)) return field;
  }
  const auto found = by_name_.find(key);
  return found == by_name_.end() ? nullptr : found->second.get();
}

Slot& FieldIndex::add(std::unique_ptr<Slot> field) {
  Slot& added = *field;
  if (4 * (by_name_.size() + 1) > table_.size()) {
    table_.assign(std::max<size_t>(32, 2 * table_.size()), nullptr);
    for (const auto& [name, known] : by_name_) remember(*known);
  }
  by_name_.emplace(added.name, std::move(field));
  remember(added);
  return added;
}

void FieldIndex::remember(Slot& field) noexcept {
  for (size_t probe = 0; probe < kMaxProbes; ++probe) {
    Slot*& entry = table_[(field.name_hash + probe) & (table_.size() - 1)];
    if (entry == nullptr) {
      entry = &field;
      return;
    }
  }
}

void Slot::Members::note_miss(uint32_t object_count) {
  // Each key misses once before it is learned, and one that is seen only once gains nothing.
  const uint64_t least = 64 + (4 * uint64_t{fields.size()});
  if (++misses < least || is_in_any_order) return;
  if (misses < uint64_t{object_count} * std::clamp<size_t>(fields.size(), 2, 32) / 4) return;
  if (by_text.empty()) by_text.make_room(fields.size());
  is_in_any_order = true;
}

Slot::Slot(const Rule& records) : keeps_null_fields(records.keeps_null_fields), rule(&records) {}

Slot::Slot(Slot& owner, std::optional<std::string_view> field_name)
    : parent(&owner),
      is_element(!field_name),
      keeps_null_fields(owner.keeps_null_fields),
      depth(owner.depth + 1),
      rule(owner.rule) {
  if (is_element) {
    list_depth = owner.list_depth + 1;
  } else {
    name = *field_name;
    name_hash = hash_of(*field_name);
    if (owner.rule != nullptr) {
      rule = owner.rule->find(name);
      if (rule == nullptr && !owner.rule->keeps_all_fields) mode = Mode::kSkip;
      // A field that `paths` names is known even if it is always null.
      if (rule != nullptr) null_traits = bit(Trait::kNull);
    }
    if (keeps_null_fields && mode != Mode::kSkip) null_traits = bit(Trait::kNull);
  }
  if (rule != nullptr && rule->declared != nullptr) apply_declaration(*this, *rule->declared);
}

uint32_t Slot::position_count() const noexcept {
  if (parent == nullptr) return lanes[index_of(Trait::kObject)]->size();
  return is_element ? parent->lane(Trait::kList).total() : parent->lane(Trait::kObject).size();
}

Path Slot::path() const {
  Path steps = parent == nullptr ? Path() : parent->path();
  if (parent != nullptr && !is_element) steps.push_back(name);
  return steps;
}

}  // namespace tensornest::json
