#pragma once

#include <utility>

namespace tensornest {

template <class Signature>
class FunctionRef;

// A borrowed callable, for parameters: it allocates nothing and must not outlive its target.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Function>
  FunctionRef(const Function& function) noexcept
      : target_(&function), invoke_([](const void* target, Args... args) -> Result {
          return (*static_cast<const Function*>(target))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return invoke_(target_, std::forward<Args>(args)...); }

 private:
  const void* target_;
  Result (*invoke_)(const void*, Args...);
};

}  // namespace tensornest
