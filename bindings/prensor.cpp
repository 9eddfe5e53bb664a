#include "prensor/prensor.h"

#include <emscripten/bind.h>

#include <memory>

#include "codec.h"
#include "endpoint.h"
#include "prensor/blocks.h"
#include "prensor/conform.h"
#include "prensor/join.h"
#include "prensor/node.h"

namespace tensornest::bindings::prensor_calls {
namespace {

std::pair<Path, Node> read_node(Request& in) {
  return {read_path(in),
          {.parent_index = in.tensor(),
           .repeated = in.flag(),
           .values = in.optional(&Request::tensor),
           .valid = in.optional(&Request::tensor),
           .inner_splits = in.list(&Request::tensor)}};
}

std::unique_ptr<Prensor> from_nodes(uint32_t size) {
  return std::make_unique<Prensor>(prensor_from_nodes(size, request().list(read_node)));
}

// Empties the parts, so that each column can be freed once it is copied.
std::unique_ptr<Prensor> join() {
  const auto empty_out = [](Request& in) {
    return std::exchange(const_cast<Prensor&>(in.object<Prensor>()), {0, {}});
  };
  const Prensor records = concat_records(request().list(empty_out));
  return std::make_unique<Prensor>(conform(records, read_schema(request())));
}

void refuse_path() {
  const Path path = read_path(request());
  std::vector<std::string> known;
  for (const Path& each : request().list(read_path)) known.push_back(path_to_text(each));
  fail_unknown_path(path, known, request().string());
}

uint32_t size(const Prensor& self) { return self.size(); }

double byte_size(const Prensor& self) { return static_cast<double>(self.byte_size()); }

std::unique_ptr<Prensor> take() {
  const auto blocks =
      request().list([](Request& in) { return RecordBlock{&in.object<Prensor>(), in.word()}; });
  return std::make_unique<Prensor>(take_from_blocks(blocks, request().tensor().values<uint32_t>()));
}

void schema(const Prensor& self) { write(reply(), self.schema()); }

bool has(const Prensor& self) { return self.has(self.resolve(read_path_query(request()))); }

void node(const Prensor& self) {
  const Node found = node_at(self, self.resolve(read_path_query(request())));
  reply().put(found.parent_index);
  reply().put(found.repeated);
  reply().put(found.values);
  reply().put(found.valid);
  reply().put(found.inner_splits);
}

void feature(const Prensor& self) {
  const Feature wanted = read_feature_spec(request());
  write(reply(), read_feature(leaf_of(self, wanted), wanted));
}

Leaf read_ragged(Request& in) {
  return leaf_from_ragged({.values = in.tensor(), .row_splits = in.list(&Request::tensor)});
}

void ragged_to_dense() {
  const Leaf leaf = read_ragged(request());
  write(reply(), to_dense(leaf, read_dense_options(request())));
}

void sparse_tensor_to_dense() {
  Request& in = request();
  const Sparse sparse{.indices = in.tensor(), .values = in.tensor(), .dense_shape = in.tensor()};
  write(reply(), sparse_to_dense(sparse, read_dense_options(in)));
}

}  // namespace

EMSCRIPTEN_BINDINGS(prensor) {
  emscripten::class_<Prensor>("Prensor")
      .function("address", &object_address<Prensor>)
      .function("size", &size)
      .function("byteSize", &byte_size)
      .function("schema", endpoint<schema>)
      .function("has", endpoint<has>)
      .function("node", endpoint<node>)
      .function("feature", endpoint<feature>);
  emscripten::function("prensorFromNodes", endpoint<from_nodes>);
  emscripten::function("joinPrensors", endpoint<join>);
  emscripten::function("takeFromBlocks", endpoint<take>);
  emscripten::function("refusePath", endpoint<refuse_path>);
  emscripten::function("raggedToDense", endpoint<ragged_to_dense>);
  emscripten::function("sparseToDense", endpoint<sparse_tensor_to_dense>);
}

}  // namespace tensornest::bindings::prensor_calls
