#include "sweep.h"

namespace tensornest::test {

std::string sweep(FunctionRef<std::string(Attempt)> trial) {
  for (const HeapFault::Span span : {HeapFault::Span::kOnce, HeapFault::Span::kLasting}) {
    bool has_struck = true;
    for (int64_t successes = 0; has_struck; ++successes) {
      const int64_t blocks_before = live_blocks();
      std::string flaw = trial([&](FunctionRef<void()> call) {
        const HeapFault fault(successes, span);
        bool failed = true;
        try {
          call();
          failed = false;
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): `failed` says so
        } catch (const Error& error) {
          if (error.code() != Code::kResourceExhausted || !HeapFault::has_struck()) throw;
        }
        has_struck = HeapFault::has_struck();
        return failed;
      });
      if (const int64_t leaked = live_blocks() - blocks_before; flaw.empty() && leaked != 0) {
        flaw = interpolate("{} blocks leak", leaked);
      }
      if (flaw.empty() && !has_struck && successes == 0) return "the call allocates nothing";
      if (flaw.empty()) continue;
      return interpolate("when allocation {} fails{}: {}", successes + 1,
                         span == HeapFault::Span::kLasting ? " for good" : "", flaw);
    }
  }
  return "";
}

std::string difference(std::string_view when, const std::string& found, const std::string& wanted) {
  return found == wanted ? "" : interpolate("{}: {}\nexpected: {}", when, found, wanted);
}

}  // namespace tensornest::test
