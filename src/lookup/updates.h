#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "lookup/key_map.h"

namespace tensornest {

// The updates of a table that have begun and not ended: which keys they hold, in what order, and
// whether something else has written those keys since.
class Updates {
 public:
  using Ticket = uint64_t;

  struct Begun {
    Ticket ticket;
    // The latest earlier update of each key, if any. Those must end before this one reads.
    std::vector<Ticket> awaited;
  };

  Updates(const KeyType& type, uint64_t seed);

  // Throws if a key repeats.
  Begun begin(const Keys& keys);
  // Returns the number of its keys, or 0 if it had ended.
  uint32_t end(Ticket ticket) noexcept;

  bool is_open(Ticket ticket) const noexcept { return open_.contains(ticket); }
  const Keys& keys(Ticket ticket) const { return open_.at(ticket); }
  // The positions of the keys that were written since the update began.
  Buffer<uint32_t> conflicts(Ticket ticket) const;
  bool holds(const KeyMap& table, uint32_t row) const noexcept {
    return held_.has_key_of(table, row);
  }

  void note_write(const Keys& keys) noexcept;
  void note_write_of_all() noexcept { cleared_before_ = next_ticket_; }

 private:
  // A row's payload. Tickets rise, so one number tells which holders a write came after.
  struct Hold {
    uint32_t holders = 0;
    Ticket latest = 0;
    Ticket written_before = 0;
  };

  Hold hold_at(uint32_t row) const noexcept;
  void set_hold(uint32_t row, const Hold& hold) noexcept;
  // Calls `visit(row)` for each of `keys` that is held.
  template <class Visitor>
  void for_each_held(const Keys& keys, Visitor visit) noexcept;

  KeyMap held_;
  std::map<Ticket, Keys> open_;
  Ticket next_ticket_ = 1;
  Ticket cleared_before_ = 0;
};

}  // namespace tensornest
