#include "tensor_array/tensor_array.h"

#include <emscripten/bind.h>

#include <memory>

#include "codec.h"
#include "endpoint.h"
#include "tensor/convert.h"

// An index arrives as a double, which JS has checked to be a safe integer.
namespace tensornest::bindings::tensor_array_calls {
namespace {

std::unique_ptr<TensorArray> create() {
  Request& in = request();
  return std::make_unique<TensorArray>(
      TensorArray::Options{.dtype = in.choice<DType>(),
                           .size = in.word(),
                           .dynamic_size = in.flag(),
                           .clear_after_read = in.flag(),
                           .infer_shape = in.flag(),
                           .element_shape = in.optional(read_partial_shape),
                           .zero_fill = in.flag(),
                           .overwrite = in.flag()});
}

// Text is staged as usual. Of numbers only the shape comes, and the reply says where JS is to
// copy them. The reply is short enough to need no memory, since the slots have changed by then.
void store(const TensorArray& self, FunctionRef<void(const Incoming&)> operation) {
  const auto dtype = request().choice<DType>();
  Room& room = request().room();
  if (is_text(dtype)) {
    operation(request().tensor());
  } else {
    const Shape shape = request().shape();
    operation({dtype, shape, room});
  }
  reply().put_address(room.data());
  reply().put(room.size());
  reply().put(self.known_shape());
}

Tensor read_integers(std::string_view what) {
  const Tensor given = request().tensor();
  if (given.shape().size() != 1) {
    fail(Code::kInvalidArgument, "{} must be a vector, but is {}", what, describe(given));
  }
  return as_integers(given, what);
}

void write_value(TensorArray& self, double index) {
  store(self, [&](const Incoming& value) { self.write(static_cast<int64_t>(index), value); });
}

// For numbers of the known shape, with no request and no reply: returns where they go.
uintptr_t write_known(TensorArray& self, double index) {
  return reinterpret_cast<uintptr_t>(self.write_known(static_cast<int64_t>(index)));
}

void scatter(TensorArray& self) {
  const Tensor indices = read_integers("indices");
  store(self, [&](const Incoming& values) { self.scatter(indices.values<int64_t>(), values); });
}

void unstack(TensorArray& self) {
  store(self, [&](const Incoming& values) { self.unstack(values); });
}

void split(TensorArray& self) {
  const Tensor lengths = read_integers("lengths");
  store(self, [&](const Incoming& values) { self.split(values, lengths.values<int64_t>()); });
}

uint32_t size(const TensorArray& self) { return self.size(); }

void peek(const TensorArray& self, double index) {
  reply().put(self.peek(static_cast<int64_t>(index)));
}

void mark_read(TensorArray& self, uint32_t index) { self.mark_read(index); }

void gather(const TensorArray& self) {
  const Tensor indices = read_integers("indices");
  reply().put(self.gather(indices.values<int64_t>()));
}

void stack(const TensorArray& self) { reply().put(self.stack()); }

void concat(const TensorArray& self) { reply().put(self.concat()); }

}  // namespace

EMSCRIPTEN_BINDINGS(tensor_array) {
  emscripten::class_<TensorArray>("TensorArray")
      .function("size", &size)
      .function("write", endpoint<write_value>)
      .function("writeKnown", endpoint<write_known>)
      .function("scatter", endpoint<scatter>)
      .function("unstack", endpoint<unstack>)
      .function("split", endpoint<split>)
      .function("peek", endpoint<peek>)
      .function("markRead", &mark_read)
      .function("gather", endpoint<gather>)
      .function("stack", endpoint<stack>)
      .function("concat", endpoint<concat>);
  emscripten::function("createTensorArray", endpoint<create>);
}

}  // namespace tensornest::bindings::tensor_array_calls
