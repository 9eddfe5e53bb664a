#ifdef TENSORNEST_FINDINGS  // not in wasm, which has no files

#include <filesystem>
#include <fstream>
#include <iterator>

#include "json_read.h"
#include "support.h"

// Only the fuzzer has the reader's second build.
tensornest::fuzz::Outcome tensornest::fuzz::read_json_plainly(Input choices, std::string_view text,
                                                              size_t block_bytes,
                                                              size_t chunk_bytes) {
  return read_json(choices, text, block_bytes, chunk_bytes);
}

namespace tensornest::test {

// A target aborts at a fault.
TEST_CASE("the inputs with which fuzzing found faults find none") {
  const Threads threads(2);
  size_t count = 0;
  for (const fuzz::Target& target : fuzz::kTargets) {
    const auto folder = std::filesystem::path(TENSORNEST_FINDINGS) / target.name;
    if (!exists(folder)) continue;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      CAPTURE(entry.path());
      std::ifstream file(entry.path(), std::ios::binary);
      target.run(fuzz::Input(std::string(std::istreambuf_iterator(file), {})));
      ++count;
    }
  }
  CHECK(count > 0);
}

}  // namespace tensornest::test

#endif
