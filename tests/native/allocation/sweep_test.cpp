// Each kind of flaw, made on purpose, to show that a sweep finds it.
#include "sweep.h"

#include <vector>

#include "base/buffer.h"

namespace tensornest::test::sweeps {
namespace {

// One grows through operator new, and the other through realloc.
struct Pair {
  std::vector<int> first;
  Buffer<int> second;
};

std::string sweep_pair(void (*change)(Pair&)) {
  return sweep_change(
      [] { return std::make_unique<Pair>(); }, change,
      [](const Pair& pair) { return interpolate("{} {}", pair.first.size(), pair.second.size()); });
}

TEST_CASE("a sweep finds a container that is half changed") {
  CHECK(sweep_pair([](Pair& pair) {
          pair.first.push_back(1);
          pair.second.push_back(1);
        }) == "when allocation 2 fails: afterwards: 1 0\nexpected: 0 0");
  CHECK(sweep_pair([](Pair& pair) {
          pair.second.push_back(1);
          pair.first.push_back(1);
        }) == "when allocation 2 fails: afterwards: 0 1\nexpected: 0 0");
  CHECK(sweep_pair([](Pair& pair) {
          pair.second.reserve_more(1);
          pair.first.push_back(1);
          pair.second.push_back(1);
        }) == kNoFlaw);
}

TEST_CASE("a sweep finds a leak, and a failure that is swallowed") {
  static void* block = nullptr;
  CHECK(sweep_pair([](Pair& pair) {
          block = reallocate(nullptr, 1);
          pair.first.push_back(1);
          std::free(block);
        }) == "when allocation 2 fails: 1 blocks leak");
  std::free(block);
  CHECK(sweep_pair([](Pair& pair) { error_of([&] { pair.second.push_back(1); }); }) ==
        "when allocation 1 fails: afterwards: 0 0\nexpected: 0 1");
}

}  // namespace
}  // namespace tensornest::test::sweeps
