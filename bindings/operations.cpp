#include <emscripten/bind.h>

#include "codec.h"
#include "endpoint.h"
#include "tensor/arithmetic.h"
#include "tensor/rearrange.h"

namespace tensornest::bindings::operations_calls {
namespace {

// A request holds the tensors, then the other arguments.

void tile_tensor() {
  const Tensor tensor = request().tensor();
  reply().put(tile(tensor, request().shape()));
}

void slice_tensor() {
  const Tensor tensor = request().tensor();
  const Shape begins = request().shape();
  reply().put(slice(tensor, begins, read_partial_shape(request())));
}

void transpose_tensor() {
  const Tensor tensor = request().tensor();
  reply().put(transpose(tensor, request().optional(&Request::shape)));
}

void move_to_front(int32_t axis) { reply().put(move_axis_to_front(request().tensor(), axis)); }

void gather_tensor(int32_t axis) {
  const Tensor tensor = request().tensor();
  reply().put(gather(tensor, request().tensor(), axis));
}

void concat_tensors(int32_t axis) { reply().put(concat(request().list(&Request::tensor), axis)); }

void stack_tensors(int32_t axis) { reply().put(stack(request().list(&Request::tensor), axis)); }

void where_tensors() {
  const Tensor a = request().tensor();
  const Tensor b = request().tensor();
  reply().put(where(request().tensor(), a, b));
}

void cast_tensor(uint32_t dtype) {
  reply().put(cast(request().tensor(), static_cast<DType>(dtype)));
}

void calculate_tensors(uint32_t op) {
  const Tensor a = request().tensor();
  reply().put(calculate(static_cast<Operator>(op), a, request().tensor()));
}

}  // namespace

EMSCRIPTEN_BINDINGS(operations) {
  emscripten::function("tile", endpoint<tile_tensor>);
  emscripten::function("slice", endpoint<slice_tensor>);
  emscripten::function("transpose", endpoint<transpose_tensor>);
  emscripten::function("moveAxisToFront", endpoint<move_to_front>);
  emscripten::function("gather", endpoint<gather_tensor>);
  emscripten::function("concat", endpoint<concat_tensors>);
  emscripten::function("stack", endpoint<stack_tensors>);
  emscripten::function("where", endpoint<where_tensors>);
  emscripten::function("cast", endpoint<cast_tensor>);
  emscripten::function("calculate", endpoint<calculate_tensors>);
}

}  // namespace tensornest::bindings::operations_calls
