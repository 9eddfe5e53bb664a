#include <emscripten/bind.h>
#include <malloc.h>

#include "allocator.h"
#include "base/thread_pool.h"
#include "endpoint.h"

namespace tensornest::bindings {

Request& request() {
  static Request current;
  return current;
}

Reply& reply() {
  static Reply current;
  return current;
}

void reply_with_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    reply().set_error(error.code(), error.what(), error.record());
  } catch (const std::exception&) {
    // The standard library throws only when it cannot get memory, or a thread.
    reply().set_error(Code::kResourceExhausted, "out of memory: the 4 GiB heap is full");
  }
}

namespace {

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

uintptr_t begin_request(size_t word_count) { return address_of(request().begin(word_count)); }

// Returns the address of two addresses: where to write the bytes, and the offsets.
uintptr_t stage_tensor(uint32_t dtype, uint32_t size, size_t text_bytes) {
  static std::array<const void*, 2> targets;
  const Tensor& tensor = request().stage(static_cast<DType>(dtype), size, text_bytes);
  targets = {tensor.bytes().data(), tensor.offsets().data()};
  return address_of(&targets);
}

uintptr_t reply_address() { return address_of(reply().data()); }

void end_call() {
  request().clear();
  reply().clear();
}

size_t used_bytes() {
  release_warm_readers();
  release_spare_blocks();
  return mallinfo().uordblks;
}

}  // namespace

EMSCRIPTEN_BINDINGS(runtime) {
  reply();  // its room for an error is allocated while there is memory
  emscripten::function("beginRequest", endpoint<begin_request>);
  emscripten::function("stageTensor", endpoint<stage_tensor>);
  emscripten::function("replyAddress", &reply_address);
  emscripten::function("endCall", &end_call);
  emscripten::function("setThreadCount", endpoint<set_thread_count>);
  emscripten::function("usedBytes", &used_bytes);
}

}  // namespace tensornest::bindings
