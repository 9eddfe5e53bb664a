#include "lookup/values.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/bytes.h"
#include "base/thread_pool.h"

namespace tensornest {
namespace {

size_t stored_bytes(DType dtype) {
  return is_text(dtype) ? sizeof(TextCell) : element_bytes(dtype);
}

// Calls `use(width)`, with a constant for the widths that are one load and one store.
template <class Use>
void with_width(size_t width, Use use) noexcept {
  if (width == 4) return use(std::integral_constant<size_t, 4>());
  if (width == 8) return use(std::integral_constant<size_t, 8>());
  use(width);
}

}  // namespace

ValueLayout::ValueLayout(const Nest<Tensor>& defaults, std::span<const uint32_t> batch_axes) {
  for (size_t i = 0; i < defaults.leaves.size(); ++i) {
    const Tensor& leaf = defaults.leaves[i];
    if (batch_axes[i] > leaf.shape().size()) {
      fail(Code::kInvalidArgument, "{}: batchAxis is {}, but a value of shape {} allows at most {}",
           defaults.paths[i], batch_axes[i], to_text(leaf.shape()), leaf.shape().size());
    }
    const size_t bytes = checked_mul(leaf.size(), stored_bytes(leaf.dtype()));
    leaves_.push_back({defaults.paths[i], leaf, batch_axes[i], bytes_, bytes});
    bytes_ = checked_add(bytes_, bytes);
    has_text_ = has_text_ || is_text(leaf.dtype());
  }
}

Shape ValueLayout::Leaf::shape_for(const Shape& keys_shape, Batching batching) const {
  Shape shape = fallback.shape();
  const uint32_t axis = batching == Batching::kFirst ? 0 : batch_axis;
  shape.insert(shape.begin() + axis, keys_shape.begin(), keys_shape.end());
  return shape;
}

size_t ValueLayout::Leaf::run_count(Batching batching) const noexcept {
  size_t count = 1;
  if (batching == Batching::kFirst || bytes == 0) return count;
  for (uint32_t axis = 0; axis < batch_axis; ++axis) count *= fallback.shape()[axis];
  return count;
}

void ValueLayout::release(const char* payload) const noexcept {
  for (const Leaf& leaf : leaves_) {
    if (!is_text(leaf.fallback.dtype())) continue;
    for (size_t at = 0; at < leaf.bytes; at += sizeof(TextCell)) {
      simd::load<TextCell>(payload + leaf.offset + at).release();
    }
  }
}

void ValueLayout::check(std::span<const Tensor> values, const Shape& keys_shape,
                        Batching batching) const {
  if (values.size() != leaves_.size()) {
    fail(Code::kInvalidArgument, "got {} leaves, expected {}", values.size(), leaves_.size());
  }
  for (size_t i = 0; i < values.size(); ++i) {
    const Leaf& leaf = leaves_[i];
    const Shape wanted = leaf.shape_for(keys_shape, batching);
    // An empty JS array has no other axes to show.
    const bool fits =
        values[i].shape() == wanted || (values[i].shape() == Shape{0} && keys_shape == Shape{0});
    if (values[i].dtype() != leaf.fallback.dtype() || !fits) {
      fail(Code::kInvalidArgument,
           "{} is {}, expected {} {}: a value of shape {} with {} at axis {}", leaf.path,
           describe(values[i]), leaf.fallback.dtype(), to_text(wanted),
           to_text(leaf.fallback.shape()), to_text(keys_shape),
           batching == Batching::kFirst ? 0 : leaf.batch_axis);
    }
  }
}

ValueReader::ValueReader(const ValueLayout& layout, const Payloads& payloads, Shape keys_shape,
                         Batching batching)
    : layout_(layout),
      payloads_(payloads),
      keys_shape_(std::move(keys_shape)),
      key_count_(element_count(keys_shape_)),
      batching_(batching) {
  for (const auto& leaf : layout.leaves()) {
    const DType dtype = leaf.fallback.dtype();
    values_.push_back(is_text(dtype) ? leaf.fallback
                                     : Tensor(dtype, leaf.shape_for(keys_shape_, batching)));
  }
}

void ValueReader::read(size_t first, std::span<const uint32_t> rows) noexcept {
  if (layout_.bytes() > kCacheLine) {
    for (const uint32_t row : rows) {
      if (row != kNoRow) touch_bytes(payloads_.payload(row), layout_.bytes());
    }
  }
  for (size_t i = 0; i < values_.size(); ++i) {
    const auto& leaf = layout_.leaves()[i];
    if (is_text(leaf.fallback.dtype())) continue;
    const size_t run_count = leaf.run_count(batching_);
    with_width(leaf.bytes / run_count, [&](auto width) {
      for (size_t run = 0; run < run_count; ++run) {
        char* target = values_[i].mutable_bytes().data() + (((run * key_count_) + first) * width);
        const char* const fallback = leaf.fallback.bytes().data() + (run * width);
        const size_t offset = leaf.offset + (run * width);
        for (const uint32_t row : rows) {
          copy_bytes(target, row == kNoRow ? fallback : payloads_.payload(row) + offset, width);
          target += width;
        }
      }
    });
  }
}

std::vector<Tensor> ValueReader::finish(std::span<const uint32_t> rows) && {
  for (size_t i = 0; i < values_.size(); ++i) {
    const auto& leaf = layout_.leaves()[i];
    const DType dtype = leaf.fallback.dtype();
    if (!is_text(dtype)) continue;
    const size_t run_size = leaf.fallback.size() / leaf.run_count(batching_);
    values_[i] = make_text_tensor(dtype, leaf.shape_for(keys_shape_, batching_), [&](size_t at) {
      const uint32_t row = rows[at / run_size % key_count_];
      const size_t element = (at / run_size / key_count_ * run_size) + (at % run_size);
      if (row == kNoRow) return leaf.fallback.text(element);
      return TextCell::text_at(payloads_.payload(row) + leaf.offset + (element * sizeof(TextCell)));
    });
  }
  return std::move(values_);
}

ValueWriter::ValueWriter(const ValueLayout& layout, std::span<const Tensor> values,
                         const Shape& keys_shape, Batching batching)
    : layout_(layout), values_(values), batching_(batching) {
  layout.check(values, keys_shape, batching);
  for (const Tensor& value : values) {
    if (!is_text(value.dtype())) continue;
    const char* const end = value.bytes().data() + value.bytes().size();
    text_.cells.reserve_more(value.size());
    for (size_t i = 0; i < value.size(); ++i) {
      text_.cells.push_back(TextCell::of(value.text(i), end).owned());
    }
  }
}

ValueWriter::OwnedCells::~OwnedCells() {
  for (const TextCell& cell : cells) cell.release();
}

void ValueWriter::write(Payloads& payloads, std::span<const uint32_t> rows,
                        uint32_t first_new_row) noexcept {
  if (layout_.has_text()) {
    for (uint32_t row = first_new_row; row < payloads.size(); ++row) {
      set_bytes(payloads.payload(row), 0, layout_.bytes());
    }
  }
  // Threads share out the rows, not the keys, so that a repeated key's values are written in order.
  // Fewer than 4 MB are still in the caller's cache, and another thread only slowed them down.
  const uint64_t weight = uint64_t{rows.size()} * layout_.bytes() / 4;
  const uint32_t shares = std::bit_floor(std::min(thread_count(), worthwhile_tasks(weight)));
  parallel_for(shares, [&](size_t share, size_t) { write_share(payloads, rows, share, shares); });
}

void ValueWriter::write_share(Payloads& payloads, std::span<const uint32_t> rows, uint32_t share,
                              uint32_t share_count) noexcept {
  constexpr uint32_t kNeighbours = 16;  // rows that go to one thread, which keeps cache lines apart
  const auto each_run = [&](const ValueLayout::Leaf& leaf, auto width, auto move) {
    const size_t run_count = leaf.run_count(batching_);
    for (size_t key = 0; key < rows.size(); ++key) {
      if (rows[key] == kNoRow || (rows[key] / kNeighbours & (share_count - 1)) != share) continue;
      char* const stored = payloads.payload(rows[key]) + leaf.offset;
      for (size_t run = 0; run < run_count; ++run) {
        move(stored + (run * width), ((run * rows.size()) + key) * width);
      }
    }
  };
  auto* cells = reinterpret_cast<char*>(text_.cells.data());
  for (size_t i = 0; i < values_.size(); ++i) {
    const auto& leaf = layout_.leaves()[i];
    const size_t run_bytes = leaf.bytes / leaf.run_count(batching_);
    if (is_text(leaf.fallback.dtype())) {
      each_run(leaf, run_bytes, [&](char* stored, size_t at) {
        std::swap_ranges(stored, stored + run_bytes, cells + at);
      });
      cells += values_[i].size() * sizeof(TextCell);
      continue;
    }
    with_width(run_bytes, [&, source = values_[i].bytes().data()](auto width) {
      each_run(leaf, width,
               [=](char* stored, size_t at) { copy_bytes(stored, source + at, width); });
    });
  }
}

}  // namespace tensornest
