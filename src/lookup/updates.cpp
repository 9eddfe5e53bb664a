#include "lookup/updates.h"

#include <algorithm>
#include <cstring>
#include <functional>

namespace tensornest {
namespace {

// By sorting, since a mark for each row would cost as much as all the open updates have keys.
void refuse_repeats(const Keys& keys, std::span<const uint32_t> rows) {
  if (std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end()) return;
  Buffer<uint64_t> sorted(rows.size());
  for (uint32_t i = 0; i < rows.size(); ++i) sorted[i] = (uint64_t{rows[i]} << 32) | i;
  std::ranges::sort(sorted);
  uint32_t repeat = kNoRow;
  uint32_t earlier = 0;
  for (size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] >> 32 != sorted[i - 1] >> 32 || static_cast<uint32_t>(sorted[i]) > repeat)
      continue;
    repeat = static_cast<uint32_t>(sorted[i]);
    earlier = static_cast<uint32_t>(sorted[i - 1]);
  }
  if (repeat == kNoRow) return;
  fail(Code::kInvalidArgument, "{} repeats the one{}; an update takes each key once",
       keys.describe(repeat), place_to_text(earlier, keys.shape()));
}

}  // namespace

Updates::Updates(const KeyType& type, uint64_t seed) : held_(type, sizeof(Hold), seed) {}

Updates::Hold Updates::hold_at(uint32_t row) const noexcept {
  return simd::load<Hold>(held_.payload(row));
}

void Updates::set_hold(uint32_t row, const Hold& hold) noexcept {
  std::memcpy(held_.payload(row), &hold, sizeof(hold));
}

// One key at a time, since a visit may renumber the rows.
template <class Visitor>
void Updates::for_each_held(const Keys& keys, Visitor visit) noexcept {
  for (size_t i = 0; i < keys.size() && held_.size() > 0; ++i) {
    uint32_t row = kNoRow;
    held_.find(keys, i, {&row, 1});
    if (row != kNoRow) visit(row);
  }
}

Updates::Begun Updates::begin(const Keys& keys) {
  const uint32_t old_size = held_.size();
  const Buffer<uint32_t> rows = held_.claim(keys);
  Begun begun{.ticket = next_ticket_};
  try {
    refuse_repeats(keys, rows);
    for (const uint32_t row : rows) {
      if (row < old_size) begun.awaited.push_back(hold_at(row).latest);
    }
    open_.emplace(begun.ticket, keys);
  } catch (...) {
    while (held_.size() > old_size) held_.erase(held_.size() - 1);
    throw;
  }
  ++next_ticket_;
  for (const uint32_t row : rows) {
    const Hold hold = row < old_size ? hold_at(row) : Hold{};
    set_hold(row, {hold.holders + 1, begun.ticket, hold.written_before});
  }
  std::ranges::sort(begun.awaited);
  begun.awaited.erase(std::ranges::unique(begun.awaited).begin(), begun.awaited.end());
  return begun;
}

uint32_t Updates::end(Ticket ticket) noexcept {
  const auto open = open_.find(ticket);
  if (open == open_.end()) return 0;
  const uint32_t key_count = open->second.size();
  for_each_held(open->second, [&](uint32_t row) {
    Hold hold = hold_at(row);
    if (--hold.holders == 0) {
      held_.erase(row);
    } else {
      set_hold(row, hold);
    }
  });
  open_.erase(open);
  if (open_.empty()) held_.clear();
  return key_count;
}

Buffer<uint32_t> Updates::conflicts(Ticket ticket) const {
  const Buffer<uint32_t> rows = held_.find(keys(ticket));
  Buffer<uint32_t> positions;
  for (uint32_t i = 0; i < rows.size(); ++i) {
    if (ticket < std::max(cleared_before_, hold_at(rows[i]).written_before)) positions.push_back(i);
  }
  return positions;
}

void Updates::note_write(const Keys& keys) noexcept {
  for_each_held(keys, [&](uint32_t row) {
    Hold hold = hold_at(row);
    hold.written_before = next_ticket_;
    set_hold(row, hold);
  });
}

}  // namespace tensornest
