#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "expression/graph.h"

namespace tensornest::expression {

// Runs the steps that some outputs need, each once, and frees each value after its last use. It
// stops at each call and returns, so a callback runs with no frame of ours on the stack: it may
// throw, await, or start another calculation. After a throw, an evaluator is only fit to destroy.
class Evaluator {
 public:
  // The steps that an operation added, and how many of them an output needs.
  struct Work {
    uint32_t added = 0;
    uint32_t needed = 0;
  };

  Evaluator(Graph graph, std::vector<Ref<ColumnPtr>> outputs);

  // The handler of the next call, or nothing when the outputs are ready.
  std::optional<uint32_t> run();
  // Of that call, if it has one.
  const Value& argument() const noexcept;
  void answer(Value value);
  Prensor output(size_t index) const;

  // These two describe the plan, before it runs.
  // One for each call of begin_operation.
  std::vector<Work> work() const;
  // The fields needed from the answer to a call, parents first.
  std::vector<Graph::Import> needed_imports(uint32_t handler) const;

 private:
  Graph graph_;
  std::vector<Ref<ColumnPtr>> outputs_;
  std::vector<uint32_t> uses_left_;
  std::vector<Value> values_;
  StepId next_ = 0;
};

}  // namespace tensornest::expression
