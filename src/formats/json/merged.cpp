#include "formats/json/merged.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/limits.h"
#include "base/thread_pool.h"
#include "tensor/convert.h"

namespace tensornest::json {
namespace {

void copy_shifted(std::span<const uint32_t> offsets, uint32_t shift, uint32_t* out) noexcept {
  for (const uint32_t offset : offsets) *out++ = offset + shift;
}

bool is_all_nan(const Tensor& numbers) noexcept {
  return numbers.dtype() == DType::kFloat64 &&
         std::ranges::all_of(numbers.values<double>(), [](double x) { return std::isnan(x); });
}

}  // namespace

void MergedLane::append(uint32_t first_position, Piece piece) {
  size_ = checked_add(size_, piece.positions.size());
  parts_.push_back({first_position, std::move(piece)});
}

Buffer<uint32_t> MergedLane::positions() const {
  Buffer<uint32_t> positions(size_);
  uint32_t* out = positions.data();
  for (const auto& [first_position, piece] : parts_) {
    piece.positions.write_parents(first_position, out);
    out += piece.positions.size();
  }
  return positions;
}

Partition MergedLane::presence(uint32_t position_count) const {
  return size_ == position_count ? Partition::identity(size_)
                                 : Partition::from_present(positions(), position_count);
}

void MergedLane::drain(size_t total_bytes, FunctionRef<void(size_t, uint32_t)> copy) {
  parallel_ranges(parts_.size(), total_bytes, [&](size_t begin, size_t end) {
    uint32_t first = 0;
    for (size_t i = 0; i < end; ++i) {
      if (i >= begin) copy(i, first);
      first += parts_[i].piece.positions.size();
    }
  });
  parts_.clear();
}

Tensor MergedLane::take_values(DType dtype) {
  if (parts_.size() == 1 && parts_[0].piece.values->dtype() == dtype) {
    return *std::exchange(parts_, {})[0].piece.values;
  }
  if (is_text(dtype)) return take_text(dtype);
  Tensor values(dtype, {size_});
  drain(values.bytes().size(), [&](size_t i, uint32_t first) {
    const Tensor& piece = *parts_[i].piece.values;
    Converter(piece.dtype(), dtype)(piece.bytes().data(),
                                    values.mutable_bytes().data() + (first * element_bytes(dtype)),
                                    piece.size());
  });
  return values;
}

Tensor MergedLane::take_text(DType dtype) {
  std::vector<uint32_t> starts = {0};
  for (const Part& part : parts_) {
    starts.push_back(checked_add(starts.back(), part.piece.values->bytes().size()));
  }
  Tensor text(dtype, {size_}, starts.back());
  text.mutable_offsets()[0] = 0;
  drain(text.bytes().size(), [&](size_t i, uint32_t first) {
    const Tensor& piece = *parts_[i].piece.values;
    std::ranges::copy(piece.bytes(), text.mutable_bytes().data() + starts[i]);
    copy_shifted(piece.offsets().subspan(1), starts[i], text.mutable_offsets().data() + first + 1);
  });
  return text;
}

Partition MergedLane::take_lists() {
  std::vector<uint32_t> starts = {0};
  for (const Part& part : parts_) {
    starts.push_back(starts.back() + part.piece.values->values<uint32_t>().back());
  }
  Buffer<uint32_t> offsets(checked_add(size_, 1));
  offsets[0] = 0;
  drain(offsets.size() * sizeof(uint32_t), [&](size_t i, uint32_t first) {
    copy_shifted(parts_[i].piece.values->values<uint32_t>(), starts[i], &offsets[first + 1]);
  });
  return Partition::from_offsets(std::move(offsets));
}

uint32_t MergedSlot::object_count() const noexcept {
  return has(Trait::kObject) ? lanes.find(Trait::kObject)->second.size() : 0;
}

std::optional<uint64_t> MergedTree::append(Fragment fragment, uint64_t first_line,
                                           bool keeps_values) {
  struct Target {
    MergedSlot* slot = nullptr;  // null for a key that is not worth remembering
    MergedSlot::FieldMap::value_type* field = nullptr;
    uint32_t first_position = 0;
    bool is_skipped = false;
  };
  std::vector<Target> targets(fragment.slots.size());
  for (const Fragment::Sighting& sighting : fragment.sightings) {
    targets[sighting.slot].is_skipped = sighting.trait == Trait::kSkipped;
  }

  // Every first position is taken before any lane grows.
  targets[0] = {.slot = &records_, .first_position = record_count()};
  for (size_t i = 1; i < targets.size(); ++i) {
    auto& [parent_index, name] = fragment.slots[i];
    MergedSlot& parent = *targets[parent_index].slot;
    if (!name) {
      if (!parent.elements) parent.elements = std::make_unique<MergedSlot>();
      targets[i] = {.slot = parent.elements.get(), .first_position = parent.element_count};
      continue;
    }
    if (targets[i].is_skipped && slot_count_ >= kMaxSlotsForKeysOnly) continue;
    const auto [field, is_new] = parent.fields.try_emplace(std::move(*name));
    targets[i] = {&field->second, &*field, parent.object_count()};
    slot_count_ += is_new ? 1 : 0;
  }

  for (auto& [index, trait, line, piece] : fragment.sightings) {
    if (targets[index].slot == nullptr) continue;
    MergedSlot& slot = *targets[index].slot;
    if (targets[index].field != nullptr && (slot.seen & kLaneTraits) == 0) {
      const bool is_new = (piece || trait == Trait::kNull) && !slot.has(Trait::kNull);
      if (is_new && ++field_count_ > kMaxFields) return first_line + line;
      MergedSlot& parent = *targets[fragment.slots[index].parent].slot;
      if (piece) parent.fields_with_values.push_back(targets[index].field);
    }
    if (!slot.has(trait)) slot.first_line[index_of(trait)] = first_line + line;
    slot.seen |= bit(trait);
    if (!piece) continue;
    if (trait == Trait::kNumber && !slot.has(Trait::kNotNaN) && !is_all_nan(*piece->values)) {
      slot.seen |= bit(Trait::kNotNaN);
    }
    if (index == 0) seen_count_ += piece->positions.size();
    MergedLane& lane = slot.lane(trait);
    if (!keeps_values) continue;
    if (trait == Trait::kList) {
      slot.element_count =
          checked_add(slot.element_count, piece->values->values<uint32_t>().back());
    }
    lane.append(targets[index].first_position, std::move(*piece));
  }
  return std::nullopt;
}

}  // namespace tensornest::json
