#include "expression/evaluator.h"

#include <memory>
#include <utility>

namespace tensornest::expression {

Program::Program(Graph steps, std::vector<Ref<ColumnPtr>> results)
    : graph(std::move(steps)), outputs(std::move(results)), uses(graph.steps().size()) {
  for (const Ref<ColumnPtr> output : outputs) ++uses[output.id];
  for (size_t id = uses.size(); id-- > 0;) {
    if (uses[id] == 0) continue;
    for (const StepId input : graph.steps()[id].inputs) ++uses[input];
  }
}

std::optional<uint32_t> Evaluator::run() {
  std::vector<const Value*> inputs;
  while (next_ < values_.size()) {
    const Graph::Step& step = graph().steps()[next_];
    if (uses_left_[next_] == 0) {
      ++next_;
      continue;
    }
    if (step.handler) return step.handler;
    inputs.clear();
    for (const StepId input : step.inputs) inputs.push_back(&values_[input]);
    const std::string& label = graph().labels()[step.operation];
    const auto run_kernel = [&] { return step.kernel(inputs); };
    answer(label.empty() ? run_kernel() : in_place(label, run_kernel));
  }
  return std::nullopt;
}

const Value& Evaluator::argument() const noexcept {
  static const Value kNone;
  const std::vector<StepId>& inputs = graph().steps()[next_].inputs;
  return inputs.empty() ? kNone : values_[inputs[0]];
}

void Evaluator::answer(Value value) {
  // Assigning a variant takes twice as long, and this one is empty.
  std::construct_at(&values_[next_], std::move(value));
  for (const StepId input : graph().steps()[next_++].inputs) {
    if (--uses_left_[input] == 0) values_[input].emplace<std::monostate>();
  }
}

Prensor Evaluator::output(size_t index) const {
  return as_prensor(*std::get<ColumnPtr>(values_[program_->outputs[index].id]));
}

std::vector<Evaluator::Work> Evaluator::work() const {
  std::vector<Work> work(graph().labels().size() - 1);
  for (size_t id = 0; id < uses_left_.size(); ++id) {
    const Graph::Step& step = graph().steps()[id];
    if (step.is_free || step.operation == 0) continue;
    ++work[step.operation - 1].added;
    if (uses_left_[id] > 0) ++work[step.operation - 1].needed;
  }
  return work;
}

std::vector<Graph::Import> Evaluator::needed_imports(uint32_t handler) const {
  std::vector<Graph::Import> needed;
  for (const Graph::Import& import : graph().imports()) {
    if (import.handler == handler && uses_left_[import.step] > 0) needed.push_back(import);
  }
  return needed;
}

}  // namespace tensornest::expression
