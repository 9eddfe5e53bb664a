// The core's targets under libFuzzer. Usage: fuzzer --target=NAME [libFuzzer's flags]
#include <future>
#include <thread>

#include "base/thread_pool.h"
#include "targets/fuzz.h"

namespace {

const tensornest::fuzz::Target* chosen = nullptr;

// Readers cut their input into blocks only for several threads. While the pool is busy they parse
// those blocks on their own thread, so every run of an input takes the same path.
void occupy_pool() {
  static std::promise<void> started;
  tensornest::set_thread_count(2);
  std::thread([] {
    tensornest::parallel_for(2, [](size_t index, size_t /*thread*/) {
      if (index > 0) return;
      started.set_value();
      std::promise<void> never;
      never.get_future().wait();
    });
  }).detach();
  started.get_future().wait();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's own
// As in wasm, a forged size gets no memory and RESOURCE_EXHAUSTED; here that takes less time.
extern "C" const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=24:quarantine_size_mb=32:"
         "malloc_context_size=2";
}

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const auto& target : tensornest::fuzz::kTargets) {
    if (*argc > 1 && (*argv)[1] == "--target=" + std::string(target.name)) chosen = &target;
  }
  tensornest::fuzz::require(chosen != nullptr, "the first argument is --target=NAME");
  occupy_pool();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->run(tensornest::fuzz::Input({reinterpret_cast<const char*>(data), size}));
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
