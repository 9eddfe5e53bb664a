#include "expression/graph.h"

namespace tensornest::expression {

std::string Graph::identity_of(std::string_view key, const Step& step) {
  std::string identity;
  for (const StepId input : step.inputs) identity += to_text(input) + ',';
  return identity.append(1, ':').append(key);
}

StepId Graph::add_step(std::string_view key, Step step) {
  const auto [known, is_new] =
      ids_.try_emplace(identity_of(key, step), checked_size(steps_.size()));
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
