#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "expression/graph.h"

namespace tensornest::expression {

// A graph, and what is known of it before it runs. Many evaluators may share one.
struct Program {
  Program(Graph steps, std::vector<Ref<ColumnPtr>> results);

  Graph graph;
  std::vector<Ref<ColumnPtr>> outputs;
  std::vector<uint32_t> uses;  // of each step, by the outputs and the steps that they need
};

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

  explicit Evaluator(std::shared_ptr<const Program> program)
      : program_(std::move(program)), uses_left_(program_->uses), values_(uses_left_.size()) {}
  Evaluator(Graph graph, std::vector<Ref<ColumnPtr>> outputs)
      : Evaluator(std::make_shared<Program>(std::move(graph), std::move(outputs))) {}

  const std::shared_ptr<const Program>& program() const noexcept { return program_; }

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
  const Graph& graph() const noexcept { return program_->graph; }

  std::shared_ptr<const Program> program_;
  std::vector<uint32_t> uses_left_;
  std::vector<Value> values_;
  StepId next_ = 0;
};

}  // namespace tensornest::expression
