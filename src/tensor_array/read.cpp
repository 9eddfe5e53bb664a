#include <algorithm>
#include <utility>

#include "tensor_array/tensor_array.h"

namespace tensornest {
namespace {

void append(Pieces& pieces, const Row& row) {
  pieces.append(row.page->elements, row.first, row.page->value_size);
}

[[noreturn]] void fail_unlike(int64_t index, const Shape& shape, int64_t first_index,
                              const Shape& first_shape, std::string_view verb) {
  fail(Code::kInvalidArgument, "index {} has shape {} and index {} has shape {}, so they do not {}",
       first_index, to_text(first_shape), index, to_text(shape), verb);
}

[[noreturn]] void fail_without_shape(const std::optional<PartialShape>& element_shape) {
  fail(Code::kUnimplemented,
       "with no elements, the result's shape must come from elementShape, which is {}",
       element_shape ? to_text(*element_shape) : "not given");
}

}  // namespace

const Row& TensorArray::row_at(int64_t index, Row& zeros) const {
  if (index < 0 || index >= size()) {
    fail(Code::kOutOfRange, "index {} is outside an array of size {}", index, size());
  }
  const auto& [row, state] = slots_[index];
  if (state == State::kWritten) return row;
  if (state == State::kCleared) {
    fail(Code::kInvalidArgument,
         "Could not read from TensorArray index {} because an earlier read cleared it. Set "
         "clearAfterRead: false to keep it.",
         index);
  }
  if (!options_.zero_fill || !known_shape_) {
    fail(Code::kInvalidArgument,
         "Could not read from TensorArray index {} because it has not yet been written to.{}",
         index,
         options_.zero_fill ? " zeroFill needs a whole elementShape, or a first write." : "");
  }
  if (!zeros.page) {
    const uint32_t count = element_count(*known_shape_);
    zeros.page = SharedPage::make(
        [&] { return Page{*known_shape_, count, Tensor::zeros(dtype(), {count})}; });
  }
  return zeros;
}

// Before any zeros are made for a result that cannot fit.
void TensorArray::check_room_for(uint32_t count) const {
  if (!options_.zero_fill || !known_shape_) return;
  checked_mul(count,
              uint64_t{element_count(*known_shape_)} * std::max<size_t>(element_bytes(dtype()), 1));
}

Pieces TensorArray::peek(int64_t index) const {
  Row zeros;
  const Row& row = row_at(index, zeros);
  Pieces pieces{dtype(), row.page->shape};
  append(pieces, row);
  return pieces;
}

void TensorArray::mark_read(uint32_t index) noexcept {
  Slot& slot = slots_[index];
  if (options_.clear_after_read) slot = {.state = State::kCleared};
  if (slot.state == State::kUnwritten) slot.state = State::kReadAsZeros;
  pages_.free_if_unused();
}

Tensor TensorArray::read(int64_t index) {
  Tensor value = peek(index).join();
  mark_read(static_cast<uint32_t>(index));
  return value;
}

Pieces TensorArray::gather(std::span<const int64_t> indices) const {
  return stack_rows(checked_size(indices.size()), [&](uint32_t k) { return indices[k]; });
}

Pieces TensorArray::stack() const {
  return stack_rows(size(), [](uint32_t k) { return k; });
}

Pieces TensorArray::stack_rows(uint32_t count, IndexAt index_at) const {
  if (count == 0 && !known_shape_) fail_without_shape(options_.element_shape);
  check_room_for(count);
  Row zeros;
  const Shape& shape = count == 0 ? *known_shape_ : row_at(index_at(0), zeros).page->shape;
  Pieces pieces{dtype(), {count}};
  pieces.shape.insert(pieces.shape.end(), shape.begin(), shape.end());
  for (uint32_t k = 0; k < count; ++k) {
    const Row& row = row_at(index_at(k), zeros);
    if (!known_shape_ && row.page->shape != shape)
      fail_unlike(index_at(k), row.page->shape, index_at(0), shape, "stack");
    append(pieces, row);
  }
  element_count(pieces.shape, std::max<size_t>(element_bytes(dtype()), 1));
  return pieces;
}

std::optional<Shape> TensorArray::empty_concat_shape() const {
  if (!options_.element_shape) return std::nullopt;
  PartialShape sizes = *options_.element_shape;
  if (!sizes.empty()) sizes[0] = 0;
  return rule_for(std::move(sizes)).known;
}

Pieces TensorArray::concat() const {
  check_room_for(size());
  Row zeros;
  const std::optional<Shape> first =
      size() > 0 ? row_at(0, zeros).page->shape : empty_concat_shape();
  if (!first) fail_without_shape(options_.element_shape);
  if (first->empty()) {
    fail(Code::kInvalidArgument, "the elements are scalars, which have no axis to join; use stack");
  }

  Pieces pieces{dtype(), *first};
  pieces.shape[0] = 0;
  for (uint32_t index = 0; index < size(); ++index) {
    const Row& row = row_at(index, zeros);
    const Shape& shape = row.page->shape;
    if (shape.empty() ||
        !std::ranges::equal(std::span(shape).subspan(1), std::span(*first).subspan(1))) {
      fail_unlike(index, shape, 0, *first, "concatenate");
    }
    pieces.shape[0] = checked_add(pieces.shape[0], shape[0]);
    append(pieces, row);
  }
  element_count(pieces.shape, std::max<size_t>(element_bytes(dtype()), 1));
  return pieces;
}

}  // namespace tensornest
