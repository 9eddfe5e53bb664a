#include "base/buffer.h"

namespace tensornest {

void* reallocate(void* memory, size_t bytes) {
  // Never null, even when empty, so that memcpy may take any buffer.
  void* const moved = std::realloc(memory, std::max<size_t>(bytes, 1));
  if (moved == nullptr) {
    fail(Code::kResourceExhausted, "out of memory: {} more bytes do not fit the 4 GiB heap", bytes);
  }
  return moved;
}

}  // namespace tensornest
