#include <emscripten/bind.h>

#include <array>
#include <memory>

#include "codec.h"
#include "endpoint.h"
#include "formats/json/reader.h"

namespace tensornest::bindings::json_calls {
namespace {

std::unique_ptr<json::Reader> open() {
  Request& in = request();
  return std::make_unique<json::Reader>(json::Options{
      .schema = read_schema(in),
      .paths = in.optional([](Request& paths) { return paths.list(read_path_query); }),
      .outlines = in.optional([](Request& paths) { return paths.list(read_path); }),
      .root = in.optional(read_path_query),
      .skip_errors = in.flag(),
      .from_objects = in.flag(),
      .surveys = in.flag()});
}

void reserve(json::Reader& self, size_t available, size_t phase) {
  const std::span<char> room = self.reserve(available, phase);
  reply().put_address(room.data());
  reply().put(room.size());
}

void commit(json::Reader& self, size_t count) { self.commit(count); }

void end_input(json::Reader& self) { self.end_input(); }

double record_count(const json::Reader& self) { return static_cast<double>(self.record_count()); }

std::unique_ptr<Prensor> finish(json::Reader& self) {
  json::Result result = self.finish();
  reply().put(result.warnings);
  return std::make_unique<Prensor>(std::move(result.prensor));
}

// For the few sets of options that JS has lately used, in its slots.
std::array<std::unique_ptr<json::Reader>, 4> warm_readers;

void forget_options(uint32_t slot) { warm_readers[slot].reset(); }

bool keeps_options(uint32_t slot) { return warm_readers[slot] != nullptr; }

// The request has the text and then, unless they are kept, the options.
std::unique_ptr<Prensor> read_small(uint32_t slot) {
  const Tensor text = request().tensor();
  std::unique_ptr<json::Reader> reader = std::move(warm_readers[slot]);  // a throw destroys it
  if (!reader) reader = open();
  reader->write({text.bytes().data(), text.size()});
  std::unique_ptr<Prensor> records = finish(*reader);
  warm_readers[slot] = std::move(reader);
  return records;
}

}  // namespace

EMSCRIPTEN_BINDINGS(json) {
  emscripten::class_<json::Reader>("JsonReader")
      .function("reserve", endpoint<reserve>)
      .function("commit", endpoint<commit>)
      .function("endInput", endpoint<end_input>)
      .function("recordCount", &record_count)
      .function("finish", endpoint<finish>);
  emscripten::function("openJsonReader", endpoint<open>);
  emscripten::function("readSmallJson", endpoint<read_small>);
  emscripten::function("keepsJsonOptions", &keeps_options);
  emscripten::function("forgetJsonOptions", &forget_options);
}

}  // namespace tensornest::bindings::json_calls

void tensornest::bindings::release_warm_readers() noexcept { json_calls::warm_readers = {}; }
