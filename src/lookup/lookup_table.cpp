#include "lookup/lookup_table.h"

#include <algorithm>
#include <utility>

#include "base/thread_pool.h"

namespace tensornest {
namespace {

// Calls `task(first, rows)` on the pool, for stretches whose rows fit the cache together.
template <class Task>
void in_stretches(std::span<uint32_t> rows, size_t value_bytes, Task task) {
  constexpr size_t kStretch = 128;
  const uint64_t bytes = rows.size() * (KeyMap::kSearchBytes + value_bytes);
  parallel_ranges(rows.size(), bytes, [&](size_t begin, size_t end) {
    for (size_t first = begin; first < end; first += kStretch) {
      task(first, rows.subspan(first, std::min(kStretch, end - first)));
    }
  });
}

}  // namespace

LookupTable::LookupTable(const Options& options)
    : layout_(options.defaults, options.batch_axes),
      map_(options.key_type, layout_.bytes(), options.hash_seed),
      reserved_(options.key_type, options.empty_key, options.deleted_key, options.hash_seed),
      updates_(options.key_type, options.hash_seed),
      max_entries_(options.max_entries.value_or(kMaxSize)) {
  in_place("capacity", [&] { map_.reserve(options.capacity); });
  if (options.max_entries) recency_.emplace();
}

LookupTable::~LookupTable() { release_text(); }

LookupTable::Values LookupTable::lookup(const Tensor& keys, Batching batching) {
  return read(accept(keys), batching);
}

LookupTable::Values LookupTable::read(const Keys& keys, Batching batching) {
  ValueReader reader(layout_, map_, keys.shape(), batching);
  Buffer<uint32_t> rows(keys.size());
  in_stretches(rows, layout_.bytes(), [&](size_t first, std::span<uint32_t> some) {
    map_.find(keys, first, some);
    reader.read(first, some);
  });
  Values values = std::move(reader).finish(rows);
  if (recency_) {
    for (const uint32_t row : rows) {
      if (row != kNoRow) recency_->use(row);
    }
  }
  return values;
}

Tensor LookupTable::has(const Tensor& keys) const {
  const Keys accepted = accept(keys);
  Tensor found(DType::kBool, accepted.shape());
  std::ranges::transform(map_.find(accepted), found.mutable_values<bool>().begin(),
                         [](uint32_t row) { return row != kNoRow; });
  return found;
}

Buffer<uint32_t> LookupTable::claim(const Keys& keys) {
  if (recency_) recency_->reserve_more(keys.size());
  Buffer<uint32_t> rows = map_.claim(keys);
  if (recency_) {
    recency_->extend_to(size());
    for (const uint32_t row : rows) recency_->use(row);
  }
  return rows;
}

void LookupTable::insert(const Tensor& keys, std::span<const Tensor> values, Batching batching) {
  const Keys accepted = accept(keys);
  ValueWriter writer(layout_, values, accepted.shape(), batching);
  const uint32_t old_size = size();
  writer.write(map_, claim(accepted), old_size);
  updates_.note_write(accepted);
  evict(std::min(accepted.size(), max_entries_));
}

void LookupTable::remove(const Tensor& keys) {
  const Keys accepted = accept(keys);
  Buffer<uint32_t> rows = map_.find(accepted);
  // From the last row down, so that no row is renumbered before its turn.
  std::ranges::sort(rows);
  std::ranges::reverse(rows);
  uint32_t previous = kNoRow;
  for (const uint32_t row : rows) {
    if (std::exchange(previous, row) != row) erase(row);
  }
  updates_.note_write(accepted);
}

void LookupTable::clear() {
  if (recency_) recency_ = Recency();
  release_text();
  map_.clear();
  updates_.note_write_of_all();
}

void LookupTable::erase(uint32_t row) noexcept {
  if (layout_.has_text()) layout_.release(map_.payload(row));
  if (recency_) recency_->erase(row);
  map_.erase(row);
}

void LookupTable::evict(uint32_t spared) noexcept {
  if (!recency_) return;
  uint32_t row = recency_->oldest();
  for (uint32_t left = size(); size() > max_entries_ && left > spared;) {
    if (recency_->is_among_held(row)) {
      row = recency_->oldest_unseen();
      left = size() - recency_->passed_count();
      continue;
    }
    const uint32_t next = recency_->newer(row);
    const bool is_held = updates_.holds(map_, row);
    is_held ? recency_->pass_over(row) : erase(row);
    if (is_held || next != size()) row = next;  // or else `next` has just moved into `row`
    --left;
  }
}

void LookupTable::release_text() const noexcept {
  if (!layout_.has_text()) return;
  for (uint32_t row = 0; row < size(); ++row) layout_.release(map_.payload(row));
}

LookupTable::Entries LookupTable::entries(std::optional<uint32_t> from, uint32_t count,
                                          Batching batching) const {
  Buffer<uint32_t> rows(count);
  uint32_t next = from.value_or(recency_ ? recency_->oldest() : 0);
  for (uint32_t& row : rows) {
    row = next;
    next = recency_ ? recency_->newer(row) : row + 1;
  }
  ValueReader reader(layout_, map_, {count}, batching);
  in_stretches(rows, layout_.bytes(),
               [&](size_t first, std::span<uint32_t> some) { reader.read(first, some); });
  return {map_.keys_of(rows), std::move(reader).finish(rows), next};
}

Updates::Begun LookupTable::begin_update(const Tensor& keys) {
  return updates_.begin(accept(keys));
}

LookupTable::Values LookupTable::read_update(Ticket ticket) { return read(updates_.keys(ticket)); }

Tensor LookupTable::write_update(Ticket ticket, std::span<const Tensor> values) {
  const Keys& keys = updates_.keys(ticket);
  ValueWriter writer(layout_, values, keys.shape(), Batching::kAtBatchAxis);
  const Buffer<uint32_t> conflicts = updates_.conflicts(ticket);
  Tensor reported = Tensor::vector<uint32_t>(DType::kUint32, conflicts);

  Buffer<uint32_t> rows(keys.size(), 0);
  for (const uint32_t position : conflicts) rows[position] = kNoRow;
  Buffer<uint32_t> kept;
  for (uint32_t i = 0; i < rows.size(); ++i) {
    if (rows[i] != kNoRow) kept.push_back(i);
  }
  const uint32_t old_size = size();
  const Buffer<uint32_t> claimed = claim(keys.take(kept));
  for (size_t i = 0; i < kept.size(); ++i) rows[kept[i]] = claimed[i];
  writer.write(map_, rows, old_size);
  return reported;
}

void LookupTable::end_update(Ticket ticket) noexcept {
  if (recency_ && recency_->passed_count() > 0 && updates_.is_open(ticket)) {
    const Keys& keys = updates_.keys(ticket);
    for (size_t i = 0; i < keys.size(); ++i) {
      uint32_t row = kNoRow;
      map_.find(keys, i, {&row, 1});
      if (row != kNoRow) recency_->release(row);
    }
  }
  evict(std::min(updates_.end(ticket), max_entries_));
}

}  // namespace tensornest
