#pragma once

#include <memory>
#include <new>
#include <optional>
#include <string>

#include "../support.h"
#include "failing_heap.h"

// A sweep fails the first allocation of a call, then the second, and so on until the call needs no
// more; each of them once, and then for good. It gives the first flaw that it finds.
namespace tensornest::test {

inline constexpr std::string_view kNoFlaw;

// Runs the call that is swept, and returns whether it ran out of memory.
using Attempt = FunctionRef<bool(FunctionRef<void()> call)>;

// `trial` makes one attempt, and returns any flaw.
std::string sweep(FunctionRef<std::string(Attempt)> trial);

// Unless the two are equal, a flaw.
std::string difference(std::string_view when, const std::string& found, const std::string& wanted);

// A change that fails must leave the container as it was, and able to take that change. `make`
// gives a pointer to a new container, and `describe` may use it up.
template <class Make, class Change, class Describe>
std::string sweep_change(Make make, Change change, Describe describe) {
  const std::string before = describe(*make());
  const auto changed = make();
  change(*changed);
  const std::string after = describe(*changed);
  if (after == before) return "the change does not show";

  std::string flaw = sweep([&](Attempt attempt) {
    const auto container = make();
    const bool failed = attempt([&] { change(*container); });
    return difference("afterwards", describe(*container), failed ? before : after);
  });
  if (!flaw.empty()) return flaw;
  return sweep([&](Attempt attempt) {
    const auto container = make();
    if (attempt([&] { change(*container); })) change(*container);
    return difference("after another try", describe(*container), after);
  });
}

// Work that changes nothing must fail, or else give its usual result.
template <class Work, class Describe>
std::string sweep_work(Work work, Describe describe) {
  const std::string usual = describe(work());
  const std::string flaw = sweep([&](Attempt attempt) {
    std::optional<decltype(work())> result;
    if (attempt([&] { result.emplace(work()); })) return std::string();
    return difference("the result", describe(*result), usual);
  });
  return flaw.empty() ? difference("in the end", describe(work()), usual) : flaw;
}

template <class Work>
std::string sweep_work(Work work) {
  return sweep_work(work, [](const auto& result) { return show(result); });
}

}  // namespace tensornest::test
