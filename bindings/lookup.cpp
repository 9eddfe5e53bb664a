#include <emscripten/bind.h>

#include <memory>

#include "base/hash.h"
#include "codec.h"
#include "endpoint.h"
#include "lookup/chaining.h"
#include "lookup/lookup_table.h"

// A ticket crosses as a double, which holds it exactly.
namespace tensornest::bindings::lookup_calls {
namespace {

using Ticket = LookupTable::Ticket;

std::vector<Tensor> read_values() { return request().list(&Request::tensor); }

std::unique_ptr<LookupTable> create() {
  Request& in = request();
  return std::make_unique<LookupTable>(
      LookupTable::Options{.key_type = {in.choice<DType>(), read_shape(in)},
                           .defaults = read_nest(in),
                           .batch_axes = read_shape(in),
                           .empty_key = in.optional(&Request::tensor),
                           .deleted_key = in.optional(&Request::tensor),
                           .capacity = in.word(),
                           .max_entries = in.optional(&Request::word),
                           .hash_seed = in.uint64()});
}

uint32_t size(const LookupTable& self) { return self.size(); }

void look_up(LookupTable& self) { reply().put(self.lookup(request().tensor())); }

void has(const LookupTable& self) { reply().put(self.has(request().tensor())); }

void insert(LookupTable& self) {
  const Tensor keys = request().tensor();
  const std::vector<Tensor> values = read_values();
  self.insert(keys, values, request().choice<Batching>());
}

void remove(LookupTable& self) { self.remove(request().tensor()); }

void clear(LookupTable& self) { self.clear(); }

void entries(const LookupTable& self, uint32_t count) {
  const std::optional<uint32_t> from = request().optional(&Request::word);
  const auto [keys, values, next] = self.entries(from, count, request().choice<Batching>());
  reply().put(keys);
  reply().put(values);
  reply().put(next);
}

double begin_update(LookupTable& self) {
  const auto [ticket, awaited] = self.begin_update(request().tensor());
  try {
    reply().put(awaited.size());
    for (const Ticket earlier : awaited) reply().put_uint64(earlier);
  } catch (...) {
    self.end_update(ticket);
    throw;
  }
  return static_cast<double>(ticket);
}

void read_update(LookupTable& self, double ticket) {
  reply().put(self.read_update(static_cast<Ticket>(ticket)));
}

void write_update(LookupTable& self, double ticket) {
  reply().put(self.write_update(static_cast<Ticket>(ticket), read_values()));
}

void end_update(LookupTable& self, double ticket) { self.end_update(static_cast<Ticket>(ticket)); }

Chaining read_chaining(Request& in) {
  return {.interval = static_cast<int64_t>(in.uint64()),
          .start_time = static_cast<int64_t>(in.uint64())};
}

void check_window(const LookupTable& self) {
  const Tensor times = checked_times(request().tensor());
  if (request().flag()) self.layout().check(read_values(), {times.shape()[0]}, Batching::kFirst);
}

void start_states(LookupTable& self) {
  const Chaining chaining = read_chaining(request());
  reply().put(chaining.start_states(self, request().tensor()));
}

// Without a chaining, nothing is stored.
void end_window(LookupTable& self) {
  const std::optional<Chaining> chaining = request().optional(read_chaining);
  const Tensor times = request().tensor();
  const std::vector<Tensor> states = read_values();
  reply().put(end_state(self, times, states));
  if (chaining) chaining->store(self, times, states);
}

std::unique_ptr<Checksum> start_checksum() { return std::make_unique<Checksum>(); }

void add_to_checksum(Checksum& self) {
  const Tensor part = request().tensor();
  self.add({part.bytes().data(), part.bytes().size()});
  reply().put_uint64(self.value());
}

}  // namespace

EMSCRIPTEN_BINDINGS(lookup) {
  emscripten::class_<LookupTable>("LookupTable")
      .function("size", &size)
      .function("lookup", endpoint<look_up>)
      .function("has", endpoint<has>)
      .function("insert", endpoint<insert>)
      .function("remove", endpoint<remove>)
      .function("clear", endpoint<clear>)
      .function("entries", endpoint<entries>)
      .function("beginUpdate", endpoint<begin_update>)
      .function("readUpdate", endpoint<read_update>)
      .function("writeUpdate", endpoint<write_update>)
      .function("endUpdate", &end_update)
      .function("checkWindow", endpoint<check_window>)
      .function("startStates", endpoint<start_states>)
      .function("endWindow", endpoint<end_window>);
  emscripten::class_<Checksum>("Checksum").function("add", endpoint<add_to_checksum>);
  emscripten::function("createLookupTable", endpoint<create>);
  emscripten::function("startChecksum", endpoint<start_checksum>);
}

}  // namespace tensornest::bindings::lookup_calls
