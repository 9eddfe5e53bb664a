#pragma once

#include <span>
#include <utility>

#include "lookup/lookup_table.h"
#include "lookup/stored_rows.h"

namespace tensornest {

// What a process keeps of a table whose rows are on servers: its form, and its own open updates.
// JS sends the commands.
class RemoteTable {
 public:
  using Ticket = Updates::Ticket;

  // `capacity` and `max_entries` do not apply.
  RemoteTable(const LookupTable::Options& options, Naming naming);

  const ValueLayout& layout() const noexcept { return layout_; }

  NamedRoute route(const Tensor& keys) const { return route_keys(reserved_.accept(keys), naming_); }

  // The servers cannot refuse an update that still awaits its turn, so it learns of writes here.
  void note_write(const Tensor& keys) { updates_.note_write(reserved_.accept(keys)); }
  void note_clear() noexcept { updates_.note_write_of_all(); }

  Updates::Begun begin_update(const Tensor& keys) { return updates_.begin(reserved_.accept(keys)); }
  // Like pack_rows, where `read` has the stamps that the update read.
  Tensor pack_update(Ticket ticket, const KeyRoute& route, std::span<const Tensor> values,
                     Stamp stamp, const Tensor& read) const;
  void end_update(Ticket ticket) noexcept { updates_.end(ticket); }

 private:
  ValueLayout layout_;
  ReservedKeys reserved_;
  Updates updates_;
  Naming naming_;
};

}  // namespace tensornest
