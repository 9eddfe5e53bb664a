#include "lookup/updates.h"

#include <algorithm>
#include <cstring>

namespace tensornest {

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
    Buffer<uint32_t> position_of(held_.size(), kNoRow);
    for (uint32_t i = 0; i < rows.size(); ++i) {
      if (const uint32_t earlier = std::exchange(position_of[rows[i]], i); earlier != kNoRow) {
        fail(Code::kInvalidArgument, "{} repeats the one{}; an update takes each key once",
             keys.describe(i), place_to_text(earlier, keys.shape()));
      }
      if (rows[i] < old_size) begun.awaited.push_back(hold_at(rows[i]).latest);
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
