#include <emscripten/bind.h>

#include <memory>

#include "base/hash.h"
#include "codec.h"
#include "endpoint.h"
#include "lookup/chaining.h"
#include "lookup/lookup_table.h"
#include "lookup/remote_table.h"

// A ticket crosses as a double, which holds it exactly.
namespace tensornest::bindings::lookup_calls {
namespace {

using Ticket = LookupTable::Ticket;

std::vector<Tensor> read_values() { return request().list(&Request::tensor); }

LookupTable::Options read_options(Request& in) {
  return {.key_type = {in.choice<DType>(), in.shape()},
          .defaults = read_nest(in),
          .batch_axes = in.list(&Request::word),
          .empty_key = in.optional(&Request::tensor),
          .deleted_key = in.optional(&Request::tensor),
          .capacity = in.word(),
          .max_entries = in.optional(&Request::word),
          .hash_seed = in.uint64()};
}

std::unique_ptr<LookupTable> create() {
  return std::make_unique<LookupTable>(read_options(request()));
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

template <class Table>
double begin_update(Table& self) {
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

template <class Table>
void end_update(Table& self, double ticket) {
  self.end_update(static_cast<Ticket>(ticket));
}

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

std::unique_ptr<RemoteTable> create_remote() {
  Request& in = request();
  const LookupTable::Options options = read_options(in);
  return std::make_unique<RemoteTable>(options, Naming{in.string(), in.string(), in.flag()});
}

KeyRoute read_route(Request& in) { return {in.shape(), in.tensor(), in.tensor()}; }

void plan_route(const RemoteTable& self) {
  const auto [route, names] = self.route(request().tensor());
  reply().put(route.keys_shape);
  reply().put(route.order);
  reply().put(route.ends);
  reply().put(names);
}

void unpack(const RemoteTable& self, bool with_stamps) {
  const KeyRoute route = read_route(request());
  const Tensor rows = request().tensor();
  reply().put(unpack_rows(self.layout(), route, rows));
  if (with_stamps) reply().put(stamps_of_rows(route, rows));
}

void pack(const RemoteTable& self) {
  const KeyRoute route = read_route(request());
  const std::vector<Tensor> values = read_values();
  reply().put(pack_rows(self.layout(), route, values, request().uint64()));
}

void pack_update(const RemoteTable& self, double ticket) {
  const KeyRoute route = read_route(request());
  const std::vector<Tensor> values = read_values();
  const Stamp stamp = request().uint64();
  reply().put(
      self.pack_update(static_cast<Ticket>(ticket), route, values, stamp, request().tensor()));
}

void note_write(RemoteTable& self) { self.note_write(request().tensor()); }

void note_clear(RemoteTable& self) { self.note_clear(); }

template <auto kInterpret>
void interpret_answers() {
  const KeyRoute route = read_route(request());
  reply().put(kInterpret(route, request().tensor()));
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
      .function("beginUpdate", endpoint<begin_update<LookupTable>>)
      .function("readUpdate", endpoint<read_update>)
      .function("writeUpdate", endpoint<write_update>)
      .function("endUpdate", &end_update<LookupTable>)
      .function("checkWindow", endpoint<check_window>)
      .function("startStates", endpoint<start_states>)
      .function("endWindow", endpoint<end_window>);
  emscripten::class_<RemoteTable>("RemoteTable")
      .function("route", endpoint<plan_route>)
      .function("unpack", endpoint<unpack>)
      .function("pack", endpoint<pack>)
      .function("noteWrite", endpoint<note_write>)
      .function("noteClear", &note_clear)
      .function("beginUpdate", endpoint<begin_update<RemoteTable>>)
      .function("packUpdate", endpoint<pack_update>)
      .function("endUpdate", &end_update<RemoteTable>);
  emscripten::class_<Checksum>("Checksum").function("add", endpoint<add_to_checksum>);
  emscripten::function("createLookupTable", endpoint<create>);
  emscripten::function("createRemoteTable", endpoint<create_remote>);
  emscripten::function("answersByKey", endpoint<interpret_answers<answers_by_key>>);
  emscripten::function("refusedKeys", endpoint<interpret_answers<refused_keys>>);
  emscripten::function("startChecksum", endpoint<start_checksum>);
}

}  // namespace tensornest::bindings::lookup_calls
