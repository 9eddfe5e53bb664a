#include "lookup/remote_table.h"

namespace tensornest {

RemoteTable::RemoteTable(const LookupTable::Options& options, Naming naming)
    : layout_(options.defaults, options.batch_axes),
      reserved_(options.key_type, options.empty_key, options.deleted_key, options.hash_seed),
      updates_(options.key_type, options.hash_seed),
      naming_(std::move(naming)) {}

Tensor RemoteTable::pack_update(Ticket ticket, const KeyRoute& route,
                                std::span<const Tensor> values, Stamp stamp,
                                const Tensor& read) const {
  auto expected = Buffer<Stamp>::copy_of(read.values<Stamp>());
  // No row has this stamp, so the server reports these keys along with the others that lost.
  for (const uint32_t position : updates_.conflicts(ticket)) expected[position] ^= ~Stamp{0};
  return pack_rows(layout_, route, values, stamp, expected);
}

}  // namespace tensornest
