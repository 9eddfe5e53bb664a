#include "prensor/dense.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/bytes.h"
#include "base/thread_pool.h"
#include "prensor/dense_layout.h"
#include "prensor/run_writer.h"
#include "tensor/convert.h"
#include "tensor/take.h"

namespace tensornest {
namespace {

using padding::Layout;
using padding::Records;
using padding::Run;

using padding::RunWriter;
using Runs = std::span<Run>;
constexpr size_t kRunsAtOnce = 64;

// Fills `values`, which has an element for each cell, with `fill` and then through
// `copy(runs, writer)`, which may change where the runs begin. Their cells count from the start of
// the writer's target.
void write_cells(const Layout& layout, const Tensor& fill, Tensor& values,
                 std::optional<Tensor>& mask, FunctionRef<void(Runs, const RunWriter&)> copy) {
  if (values.size() == 0) return;
  const size_t rows = layout.shape()[0];
  const size_t row_cells = values.size() / rows;
  const size_t row_bytes = values.bytes().size() / rows;
  const Tensor absent = Tensor::zeros(DType::kBool, {});
  // With no axis, the values of consecutive records make one run.
  const size_t longest = layout.shape().size() > 1 ? layout.shape().back() : rows;

  const auto write_rows = [&](size_t begin, size_t count, Buffer<Layout::Place>& lists,
                              Buffer<Layout::Place>& spare) {
    const RunWriter cells(values.mutable_bytes().subspan(begin * row_bytes, count * row_bytes),
                          fill, longest);
    const std::span<char> marks =
        mask ? mask->mutable_bytes().subspan(begin * row_cells, count * row_cells)
             : std::span<char>();
    const RunWriter marker(marks, absent, longest);
    std::array<Run, kRunsAtOnce> runs;
    size_t ready = 0;
    const auto flush = [&] {
      const Runs batch(runs.data(), std::exchange(ready, 0));
      if (batch.empty()) return;
      if (mask) marker.mark(batch);
      copy(batch, cells);
    };
    if (layout.ends_in_lists()) {
      layout.find_lists(begin, begin + count, lists, spare);
      for (size_t i = 0; i < lists.size(); i += runs.size()) {
        ready = layout.write_list_runs({&lists[i], std::min(runs.size(), lists.size() - i)},
                                       runs.data());
        flush();
      }
      return;
    }
    layout.for_each_value_run(begin, begin + count, [&](Run run) {
      run.cell -= begin * row_cells;
      runs[ready] = run;
      ready += run.size() > 0 ? 1 : 0;
      if (ready == runs.size()) flush();
    });
    flush();
  };
  // A block is filled and then written while it is still in the cache.
  const size_t block = ceil_div(size_t{32} << 10, row_bytes);
  parallel_ranges(rows, values.bytes().size(), [&](size_t begin, size_t end) {
    Buffer<Layout::Place> lists;
    Buffer<Layout::Place> spare;
    for (; begin < end; begin += block)
      write_rows(begin, std::min(block, end - begin), lists, spare);
  });
}

// The rows of a shuffled batch lie all over memory. Their cache lines are listed first, so that no
// end of a run is mispredicted while the misses are in flight.
void touch_runs(Runs runs, const char* values, size_t width) noexcept {
  constexpr size_t kMostLines = 12;  // the processor's own prefetching takes over from there
  std::array<uint32_t, kRunsAtOnce * kMostLines> offsets;
  size_t count = 0;
  for (const Run run : runs) {
    const uint32_t first = run.begin * width;
    const uint32_t last = (run.size() * width) - 1;
    for (uint32_t i = 0; i < kMostLines; ++i) {
      offsets[count + i] = first + std::min<uint32_t>(i * kCacheLine, last);
    }
    count += std::min((last / kCacheLine) + 2, kMostLines);
  }
  for (size_t i = 0; i < count; ++i) touch(values + offsets[i]);
}

Tensor pad_numbers(const Leaf& leaf, const Layout& layout, const Tensor& fill,
                   std::optional<Tensor>& mask) {
  const Converter converter = converter_for(leaf, fill.dtype());
  Tensor values(fill.dtype(), layout.shape());
  const char* const source = leaf.values.bytes().data();
  const size_t source_bytes = element_bytes(leaf.values.dtype());
  const size_t target_bytes = element_bytes(fill.dtype());

  // Short runs are converted at once: in place if they lie close together, along with what was cut
  // between them, and otherwise after being packed end to end.
  const auto copy_together = [&](Runs runs, const RunWriter& cells) {
    constexpr size_t kMostValues = 512;
    constexpr size_t kShortBytes = RunWriter::kLongestStep;
    alignas(uint64_t) std::array<char, (kMostValues * sizeof(uint64_t)) + kShortBytes> packed;
    alignas(uint64_t) std::array<char, sizeof(packed)> converted;
    const uint32_t first = runs.front().begin;
    size_t count = runs.back().end - first;
    const bool is_in_place =
        layout.is_in_order() && count <= kMostValues * sizeof(uint64_t) / target_bytes;
    if (!is_in_place) {
      count = 0;
      for (const Run run : runs) count += run.size();
      if (count > kMostValues) return false;
      for (char* out = packed.data(); const Run run : runs) {
        const size_t at = run.begin * source_bytes;
        const size_t size = run.size() * source_bytes;
        const bool is_short = size <= kShortBytes && leaf.values.bytes().size() - at >= kShortBytes;
        is_short ? copy_bytes(out, source + at, kShortBytes) : copy_bytes(out, source + at, size);
        out += size;
      }
    }
    if (converter(is_in_place ? source + (first * source_bytes) : packed.data(), converted.data(),
                  count) < count) {
      return false;
    }
    for (uint32_t next = 0; Run& run : runs) {
      const uint32_t at = is_in_place ? run.begin - first : std::exchange(next, next + run.size());
      run = {at, at + run.size(), run.cell};
    }
    cells.copy(runs, converted);
    return true;
  };
  constexpr size_t kMostCachedBytes = 256 << 10;
  const bool is_far_apart = !layout.is_in_order() && leaf.values.bytes().size() > kMostCachedBytes;
  write_cells(layout, fill, values, mask, [&](Runs runs, const RunWriter& cells) {
    if (is_far_apart) touch_runs(runs, source, source_bytes);
    if (fill.dtype() == leaf.values.dtype()) {
      cells.copy(runs, leaf.values.bytes());
      return;
    }
    if (copy_together(runs, cells)) return;
    for (const Run run : runs) {
      const size_t done =
          converter(source + (run.begin * source_bytes), cells.at(run.cell), run.size());
      if (done < run.size()) fail_misfit(leaf, run.begin + done, fill.dtype());
    }
  });
  return values;
}

// For text, and for values with axes of their own: pads row numbers, then takes those rows.
Tensor pad_rows(const Leaf& leaf, const Layout& layout, const Tensor& fill,
                std::optional<Tensor>& mask) {
  Tensor rows(DType::kUint32, layout.shape());
  const Tensor no_row = Tensor::vector(DType::kUint32, std::span(&kNoRow, 1));
  write_cells(layout, no_row, rows, mask, [&](Runs runs, const RunWriter& cells) {
    for (const Run run : runs) {
      auto* const first = reinterpret_cast<uint32_t*>(cells.at(run.cell));
      std::iota(first, first + run.size(), run.begin);
    }
  });
  Shape shape = layout.shape();
  shape.insert(shape.end(), leaf.values.shape().begin() + 1, leaf.values.shape().end());
  return take_rows(values_as(leaf, fill.dtype()), rows.values<uint32_t>(), &fill)
      .reshaped(std::move(shape));
}

// For a few records with one value each, laying them out would be most of the cost.
bool is_small_and_dense(const Leaf& leaf, const DenseOptions& options) noexcept {
  constexpr size_t kMostRecords = 256;
  const auto is_list = [](const Leaf::Step& step) { return step.role == Leaf::Role::kList; };
  return leaf.record_count <= kMostRecords && leaf.values.shape().size() == 1 &&
         leaf.values.size() == leaf.record_count && std::ranges::none_of(leaf.steps, is_list) &&
         !options.fill && !options.shape && !options.max_length && !options.pad_to_multiple_of &&
         !options.mask_dtype;
}

}  // namespace

Dense to_dense(const Leaf& leaf, const DenseOptions& options, Records records) {
  if (!records && is_small_and_dense(leaf, options)) {
    return {values_as(leaf, options.dtype.value_or(leaf.values.dtype()))};
  }
  const Layout layout(leaf, options, records);
  const DType dtype = options.dtype.value_or(leaf.values.dtype());
  const Tensor fill = fill_as(options.fill, dtype);
  // A size past the limit is refused before the mask is allocated.
  element_count(layout.shape(), is_text(dtype) ? sizeof(uint32_t) : element_bytes(dtype));

  std::optional<Tensor> mask;
  if (options.mask_dtype) mask.emplace(DType::kBool, layout.shape());
  const bool is_numbers = !is_text(leaf.values.dtype()) && leaf.values.shape().size() == 1;
  Tensor values = (is_numbers ? pad_numbers : pad_rows)(leaf, layout, fill, mask);
  if (mask) mask = convert(*mask, *options.mask_dtype);
  return {std::move(values), std::move(mask)};
}

}  // namespace tensornest
