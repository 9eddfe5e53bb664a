#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "expression/value.h"

namespace tensornest::expression {

using StepId = uint32_t;

// The T that a step will give.
template <class T>
struct Ref {
  StepId id;
  bool operator==(const Ref&) const = default;
};

// Work for whoever runs the calculation: a source to read, a callback or a table.
struct Call {
  uint32_t handler;  // tells the caller what to do
  uint32_t target;   // calls with one target and one argument are merged
};

// The steps that expressions are made of. A step gives one buffer of a column, or something on the
// way to one, so the unused parts of a field cost nothing. Its inputs come before it.
class Graph {
 public:
  using Inputs = std::span<const Value* const>;
  using Kernel = std::function<Value(Inputs)>;

  struct Step {
    std::vector<StepId> inputs;
    Kernel kernel;
    std::optional<uint32_t> handler;  // of a call, which has no kernel
    uint32_t operation;
    bool is_free;  // it takes constant time, and a plan does not count it
  };

  // A field that comes from outside.
  struct Import {
    StepId step;
    uint32_t handler;
    Path path;
    bool is_object;
  };

  // The steps from here on belong to an operation, and their errors start with its label.
  void begin_operation(std::string label) { labels_.push_back(std::move(label)); }

  // Steps with one key and the same inputs are one step. So `key` must tell apart all that could
  // change the result.
  template <class Function, class... In>
  auto add(std::string_view key, Function function, Ref<In>... inputs) {
    const auto kernel = [function = std::move(function)](Inputs values) {
      return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) -> Value {
        return std::invoke(function, std::get<In>(*values[kIndex])...);
      }(std::index_sequence_for<In...>());
    };
    return add_many<std::invoke_result_t<Function, const In&...>>(key, {inputs.id...}, kernel);
  }
  template <class Function, class... In>
  auto add_free(std::string_view key, Function function, Ref<In>... inputs) {
    const auto result = add(key, std::move(function), inputs...);
    steps_[result.id].is_free = true;
    return result;
  }
  template <class Result>
  Ref<Result> add_many(std::string_view key, std::vector<StepId> inputs, Kernel kernel) {
    return {add_step(key, {.inputs = std::move(inputs), .kernel = std::move(kernel)})};
  }
  // The caller answers with a Result, which the steps that use it must not trust.
  template <class Result, class... In>
  Ref<Result> add_call(Call call, Ref<In>... argument) {
    return {add_step(interpolate("call {}", call.target),
                     {.inputs = {argument.id...}, .handler = call.handler})};
  }
  // Whether a step with this key gives `ref`.
  template <class T>
  bool is_from(std::string_view key, Ref<T> ref) const {
    const auto known = ids_.find(identity_of(key, steps_[ref.id]));
    return known != ids_.end() && known->second == ref.id;
  }
  void note_import(Import import) { imports_.push_back(std::move(import)); }

  const std::vector<Step>& steps() const noexcept { return steps_; }
  const std::vector<std::string>& labels() const noexcept { return labels_; }
  const std::vector<Import>& imports() const noexcept { return imports_; }

 private:
  static std::string identity_of(std::string_view key, const Step& step);
  StepId add_step(std::string_view key, Step step);

  std::vector<Step> steps_;
  std::unordered_map<std::string, StepId> ids_;
  std::vector<std::string> labels_ = {""};
  std::vector<Import> imports_;
};

// A tensor's dtype and elements, as part of a key.
std::string key_of(const Tensor& tensor);

}  // namespace tensornest::expression
