#include "prensor/blocks.h"

#include <utility>

#include "base/bytes.h"

namespace tensornest {
namespace {

// Consecutive parents or elements in one block.
struct BlockRun {
  uint32_t block;
  uint32_t begin;
  uint32_t end;
};

using BlockColumns = std::span<const Column* const>;

// Moves each run from its parents to their elements.
Partition take_level(BlockColumns columns, size_t level, std::span<BlockRun> runs,
                     uint32_t parent_count) {
  const bool is_list = level < columns[0]->lists.size();
  const auto partition_of = [&](const Column* column) -> const Partition& {
    return is_list ? column->lists[level] : column->present;
  };
  if (std::ranges::all_of(columns, &Partition::is_identity, partition_of)) {
    return Partition::identity(parent_count);
  }
  // The runs of a shuffled batch lie far apart. With no branch on a length, their misses overlap.
  Buffer<BlockRun> parents = Buffer<BlockRun>::copy_of(runs);
  for (auto& [block, begin, end] : runs) {
    const Partition& partition = partition_of(columns[block]);
    begin = partition.start(begin);
    end = partition.start(end);
  }
  constexpr uint32_t kLanes = 8;
  Buffer<uint32_t> offsets(checked_add(parent_count, kLanes));
  offsets.truncate(parent_count + 1);
  uint32_t* out = offsets.data();
  uint32_t total = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    const auto [block, begin, end] = parents[i];
    const Partition& partition = partition_of(columns[block]);
    // A short run writes a whole step, whose excess the next overwrites.
    const bool is_short = end - begin <= kLanes && partition.parent_count() - begin >= kLanes;
    partition.with_start(
        [=, first = begin, count = end - begin, shift = total - runs[i].begin](auto start) {
          if (is_short) {
            for (uint32_t k = 0; k < kLanes; ++k) out[k] = shift + start(first + k);
          } else {
            for (uint32_t k = 0; k < count; ++k) out[k] = shift + start(first + k);
          }
        });
    out += end - begin;
    total = checked_add(total, runs[i].end - runs[i].begin);
  }
  *out = total;
  return !is_list && total == parent_count ? Partition::identity(total)
                                           : Partition::from_offsets(std::move(offsets));
}

// Moves each run from its values to their bytes.
Tensor take_block_values(BlockColumns columns, std::span<BlockRun> runs) {
  const DType dtype = columns[0]->values->dtype();
  const size_t width = element_bytes(dtype);
  Buffer<std::span<const char>> sources(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) sources[i] = columns[i]->values->bytes();
  Buffer<uint32_t> offsets(is_text(dtype) ? 1 : 0, 0);
  size_t total = 0;
  for (auto& [block, begin, end] : runs) {
    if (is_text(dtype)) {
      const std::span<const uint32_t> starts = columns[block]->values->offsets();
      for (uint32_t i = begin; i < end; ++i)
        offsets.push_back(total + starts[i + 1] - starts[begin]);
      begin = starts[begin];
      end = starts[end];
    } else {
      begin *= width;
      end *= width;
    }
    total = checked_add(total, end - begin);
    if (begin == end) continue;
    touch(&sources[block][begin]);
    touch(&sources[block][end - 1]);
  }

  // A short run is one step, whose excess the next overwrites.
  constexpr size_t kStep = 8 * simd::kWidth;
  Buffer<char> bytes(checked_add(total, kStep));
  bytes.truncate(total);
  for (char* out = bytes.data(); const auto [block, begin, end] : runs) {
    const std::span<const char> rest = sources[block].subspan(begin);
    if (end - begin <= kStep && rest.size() >= kStep) {
      copy_fixed<kStep>(out, rest.data());
    } else {
      copy_bytes(out, rest.data(), end - begin);
    }
    out += end - begin;
  }
  return Tensor::adopt(dtype, std::move(bytes), std::move(offsets));
}

Fields take_block_fields(std::span<const Fields* const> blocks, std::span<const BlockRun> objects,
                         uint32_t object_count) {
  std::vector<Fields::Entry> entries;
  std::vector<const Column*> columns(blocks.size());
  std::vector<const Fields*> inner(blocks.size());
  for (const auto& [name, model] : blocks[0]->entries()) {
    for (size_t i = 0; i < blocks.size(); ++i) {
      const std::span<const Fields::Entry> own = blocks[i]->entries();
      const size_t place = entries.size();
      columns[i] = place < own.size() && own[place].name == name ? own[place].column.get()
                                                                 : blocks[i]->find(name);
      if (columns[i] == nullptr || !columns[i]->has_form_of(*model)) {
        fail(Code::kDataLoss, "{} changes its type from one block to another",
             path_to_text({&name, 1}));
      }
      inner[i] = &columns[i]->fields;
    }
    Column taken{.kind = model->kind, .json_reason = model->json_reason, .time = model->time};
    Buffer<BlockRun> runs = Buffer<BlockRun>::copy_of(objects);
    uint32_t count = object_count;
    while (taken.lists.size() < model->lists.size()) {
      count = taken.lists.emplace_back(take_level(columns, taken.lists.size(), runs, count)).size();
    }
    taken.present = take_level(columns, taken.lists.size(), runs, count);
    if (model->values) taken.values = take_block_values(columns, runs);
    taken.fields = take_block_fields(inner, runs, taken.present.size());
    entries.push_back({name, std::make_shared<Column>(std::move(taken))});
  }
  return Fields(std::move(entries));
}

}  // namespace

Prensor take_from_blocks(std::span<const RecordBlock> blocks, std::span<const uint32_t> records) {
  Buffer<BlockRun> runs;
  for (uint32_t block = 0; const uint32_t record : records) {
    while (block + 1 < blocks.size() && blocks[block + 1].first <= record) ++block;
    const uint32_t row = record - blocks[block].first;
    if (runs.empty() || runs.back().block != block || runs.back().end != row)
      runs.push_back({block, row, row});
    ++runs.back().end;
  }
  std::vector<const Fields*> fields;
  for (const RecordBlock& block : blocks) fields.push_back(&block.records->fields());
  const uint32_t count = checked_size(records.size());
  return {count, take_block_fields(fields, runs, count)};
}

}  // namespace tensornest
