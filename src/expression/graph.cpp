#include "expression/graph.h"

namespace tensornest::expression {

StepId Graph::add_step(std::string_view key, Step step) {
  std::string identity;
  for (const StepId input : step.inputs) identity += to_text(input) + ',';
  identity.append(1, ':').append(key);
  const auto [known, is_new] = ids_.try_emplace(std::move(identity), checked_size(steps_.size()));
  if (is_new) {
    step.operation = labels_.size() - 1;
    steps_.push_back(std::move(step));
  }
  return known->second;
}

std::string key_of(const Tensor& tensor) {
  return describe(tensor).append(tensor.bytes().begin(), tensor.bytes().end());
}

}  // namespace tensornest::expression
