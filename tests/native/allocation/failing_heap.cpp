#include "failing_heap.h"

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace tensornest::test {
namespace {

std::atomic<int64_t> successes_left = INT64_MAX;
std::atomic<bool> fault_lasts = false;
std::atomic<int64_t> block_count = 0;

bool refuses() noexcept {
  const int64_t left = successes_left--;
  return left == 0 || (left < 0 && fault_lasts);
}

void* counted(void* block) noexcept {
  if (block != nullptr) ++block_count;
  return block;
}

}  // namespace

HeapFault::HeapFault(int64_t successes, Span span) noexcept {
  fault_lasts = span == Span::kLasting;
  successes_left = successes;
}

HeapFault::~HeapFault() { successes_left = INT64_MAX; }

bool HeapFault::has_struck() noexcept { return successes_left < 0; }

int64_t live_blocks() noexcept { return block_count; }

// The linker's --wrap sends the calls of our own objects here, so the core needs no hook.
// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
extern "C" {

void* __real_malloc(size_t bytes);
void* __real_calloc(size_t count, size_t bytes);
void* __real_realloc(void* block, size_t bytes);
void __real_free(void* block);

void* __wrap_malloc(size_t bytes) { return refuses() ? nullptr : counted(__real_malloc(bytes)); }

void* __wrap_calloc(size_t count, size_t bytes) {
  return refuses() ? nullptr : counted(__real_calloc(count, bytes));
}

void* __wrap_realloc(void* block, size_t bytes) {
  if (block == nullptr) return __wrap_malloc(bytes);
  return refuses() ? nullptr : __real_realloc(block, bytes);
}

void __wrap_free(void* block) {
  if (block != nullptr) --block_count;
  __real_free(block);
}
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

}  // namespace tensornest::test

// Each form is replaced, since ASan's own do not call one another.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes);
}
void* operator new(size_t bytes) {
  void* const block = operator new(bytes, std::nothrow);
  return block != nullptr ? block : throw std::bad_alloc();
}
void* operator new(size_t bytes, std::align_val_t alignment) {
  using namespace tensornest::test;
  void* const block =
      refuses() ? nullptr : counted(std::aligned_alloc(static_cast<size_t>(alignment), bytes));
  return block != nullptr ? block : throw std::bad_alloc();
}
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { std::free(block); }
void operator delete(void* block, size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}
void* operator new[](size_t bytes) { return operator new(bytes); }
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { std::free(block); }
void operator delete[](void* block) noexcept { std::free(block); }
void operator delete[](void* block, size_t /*bytes*/) noexcept { std::free(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
