#include <algorithm>
#include <utility>

#include "base/bytes.h"
#include "tensor_array/tensor_array.h"

namespace tensornest {
namespace {

void extend(Room& room, std::span<char> bytes) {
  if (!room.empty() && room.back().data + room.back().size == bytes.data()) {
    room.back().size += bytes.size();
  } else {
    room.push_back({bytes.data(), bytes.size()});
  }
}

std::string name_value(std::optional<int64_t> index) {
  return index ? interpolate("the value for index {}", *index) : "each row of the value";
}

void fail_on_duplicate(std::span<const int64_t> indices) {
  std::vector<uint64_t> sorted(indices.begin(), indices.end());
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    fail(Code::kInvalidArgument, "index {} is given twice, but a slot is written once",
         static_cast<int64_t>(*twice));
  }
}

}  // namespace

TensorArray::TensorArray(Options options) : options_(std::move(options)) {
  checked_mul(options_.size, sizeof(Slot));
  slots_.resize(options_.size);
  if (options_.element_shape) {
    element_count(Shape(options_.element_shape->size(), 1));
    known_shape_ = rule_for(*options_.element_shape).known;
  }
}

// Gets all the memory that it needs before it changes a slot.
template <class Index, class ShapeAt>
void TensorArray::store(uint32_t count, Index index_at, ShapeAt shape_at, bool is_one_shape,
                        const Incoming& values) {
  Room own_room;
  Room& room = values.room != nullptr ? *values.room : own_room;
  room.clear();
  if (is_text(dtype())) pages_.close();

  // One write is the hot case, and allocates no list.
  Row only;
  std::vector<Row> several(count > 1 ? count : 0);
  Row* const rows = count > 1 ? several.data() : &only;
  size_t new_size = size();
  try {
    for (uint32_t k = 0, first = 0; k < count; first += rows[k++].page->value_size) {
      const auto index = static_cast<size_t>(index_at(k));
      const Shape& shape = shape_at(k);
      const uint32_t wanted = is_one_shape ? count - k : 1;
      new_size = std::max(new_size, index + 1);
      if (is_text(dtype())) {
        rows[k] = pages_.allocate_text(*values.tensor, first, shape, wanted);
        continue;
      }
      // Overwriting in place keeps a few old values from holding on to many pages.
      const Row* const old = index < size() ? &slots_[index].row : nullptr;
      const bool fits_old = old != nullptr && old->page && old->page->shape == shape;
      rows[k] = fits_old ? *old : pages_.allocate(dtype(), shape, wanted);
      extend(room, rows[k].bytes());
    }
    slots_.resize(new_size);
  } catch (...) {
    std::fill_n(rows, count, Row());
    pages_.free_if_unused();
    throw;
  }

  for (uint32_t k = 0; k < count; ++k) slots_[index_at(k)] = {std::move(rows[k]), State::kWritten};
  pages_.free_if_unused();
  const char* source = values.tensor != nullptr ? values.tensor->bytes().data() : nullptr;
  for (const auto [target, size] : own_room) {
    copy_bytes(target, source, size);
    source += size;
  }
}

void TensorArray::write(int64_t index, const Incoming& value) {
  check_index(index);
  check_dtype(value, index);
  check_shape(value.shape, index);
  check_unused(index);
  std::optional<ShapeRule> rule = infer_from(value.shape);
  store(
      1, [&](uint32_t) { return index; }, [&](uint32_t) -> auto& { return value.shape; }, true,
      value);
  adopt(std::move(rule));
}

char* TensorArray::write_known(int64_t index) {
  if (index < 0 || index >= size() || slots_[index].state != State::kUnwritten) [[unlikely]] {
    Room room;
    write(index, {dtype(), *known_shape_, room});
  } else {
    slots_[index] = {pages_.allocate(dtype(), *known_shape_, 1), State::kWritten};
  }
  return slots_[index].row.bytes().data();
}

void TensorArray::scatter(std::span<const int64_t> indices, const Incoming& values) {
  check_rows(values);
  if (indices.size() != values.shape[0]) {
    fail(Code::kInvalidArgument, "there are {} indices, but the value of shape {} has {} rows",
         indices.size(), to_text(values.shape), values.shape[0]);
  }
  if (!options_.overwrite) fail_on_duplicate(indices);
  store_rows(values.shape[0], [&](uint32_t k) { return indices[k]; }, values);
}

void TensorArray::unstack(const Incoming& values) {
  check_rows(values);
  if (values.shape[0] > 0) check_index(values.shape[0] - 1);
  store_rows(values.shape[0], [](uint32_t k) { return k; }, values);
}

void TensorArray::split(const Incoming& values, std::span<const int64_t> lengths) {
  check_rows(values);
  const uint32_t count = checked_size(lengths.size());
  if (count < size() || (count > size() && !options_.dynamic_size)) {
    fail(Code::kInvalidArgument, "there are {} lengths, but the array has size {}", count, size());
  }
  uint64_t total = 0;
  for (uint32_t k = 0; k < count; ++k) {
    if (lengths[k] < 0) fail(Code::kInvalidArgument, "lengths[{}] is {}, below 0", k, lengths[k]);
    total += std::min<uint64_t>(lengths[k], kMaxSize + 1);
  }
  if (total != values.shape[0]) {
    fail(Code::kInvalidArgument, "the lengths add up to {}, but the value of shape {} has {} rows",
         total, to_text(values.shape), values.shape[0]);
  }

  Shape shape = values.shape;
  const auto shape_at = [&](uint32_t k) -> const Shape& {
    shape[0] = static_cast<uint32_t>(lengths[k]);
    return shape;
  };
  for (uint32_t k = 0; k < count; ++k) {
    check_shape(shape_at(k), k);
    check_unused(k);
  }
  const bool is_one_shape =
      count > 0 && std::ranges::count(lengths, lengths[0]) == std::ssize(lengths);
  std::optional<ShapeRule> rule = count > 0 ? infer_from(shape, !is_one_shape) : std::nullopt;
  store(count, [](uint32_t k) { return k; }, shape_at, is_one_shape, values);
  adopt(std::move(rule));
}

void TensorArray::check_dtype(const Incoming& value, std::optional<int64_t> index) const {
  if (value.dtype == dtype()) return;
  fail(Code::kInvalidArgument, "{} is {}, but the array holds {}", name_value(index), value.dtype,
       dtype());
}

void TensorArray::check_rows(const Incoming& values) const {
  check_dtype(values, std::nullopt);
  if (values.shape.empty()) {
    fail(Code::kInvalidArgument, "the value is a scalar, so it has no rows to share out");
  }
}

void TensorArray::check_shape(const Shape& shape, std::optional<int64_t> index) const {
  if (!options_.element_shape || is_compatible(*options_.element_shape, shape)) return;
  fail(Code::kInvalidArgument, "{} has shape {}, but the array's elements have shape {}{}",
       name_value(index), to_text(shape), to_text(*options_.element_shape),
       has_inferred_ ? "; for elements of different shapes, set inferShape: false" : "");
}

void TensorArray::check_index(int64_t index) const {
  if (index < 0 || (index >= size() && !options_.dynamic_size)) {
    fail(Code::kOutOfRange, "index {} is outside an array of size {}{}", index, size(),
         index < 0 ? "" : "; set dynamicSize to let it grow");
  }
  if (static_cast<uint64_t>(index) >= kMaxSize / sizeof(Slot)) {
    fail(Code::kResourceExhausted, "index {} is past the {} slots that the 4 GiB heap can hold",
         index, kMaxSize / sizeof(Slot));
  }
}

void TensorArray::check_unused(int64_t index) const {
  const State state = index < size() ? slots_[index].state : State::kUnwritten;
  if (state == State::kUnwritten || options_.overwrite) return;
  fail(Code::kInvalidArgument,
       "Could not write to TensorArray index {} because it has already been {}. Set overwrite to "
       "allow that.",
       index, state == State::kWritten ? "written to" : "read");
}

void TensorArray::store_rows(uint32_t count, IndexAt index_at, const Incoming& values) {
  const Shape shape(values.shape.begin() + 1, values.shape.end());
  for (uint32_t k = 0; k < count; ++k) check_index(index_at(k));
  check_shape(shape, std::nullopt);
  for (uint32_t k = 0; k < count; ++k) check_unused(index_at(k));
  std::optional<ShapeRule> rule = infer_from(shape);
  store(count, index_at, [&](uint32_t) -> auto& { return shape; }, true, values);
  adopt(std::move(rule));
}

TensorArray::ShapeRule TensorArray::rule_for(PartialShape sizes) {
  Shape known;
  for (const std::optional<uint32_t> size : sizes) {
    if (!size) return {.sizes = std::move(sizes)};
    known.push_back(*size);
  }
  return {std::move(sizes), std::move(known)};
}

std::optional<TensorArray::ShapeRule> TensorArray::infer_from(const Shape& shape,
                                                              bool is_length_free) const {
  if (!options_.infer_shape || has_inferred_ || known_shape_) return std::nullopt;
  PartialShape sizes(shape.begin(), shape.end());
  if (is_length_free) sizes[0].reset();
  return rule_for(std::move(sizes));
}

void TensorArray::adopt(std::optional<ShapeRule> rule) noexcept {
  if (!rule) return;
  options_.element_shape = std::move(rule->sizes);
  known_shape_ = std::move(rule->known);
  has_inferred_ = true;
}

}  // namespace tensornest
