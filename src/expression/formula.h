#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "expression/operand.h"

namespace tensornest::expression {

struct Term {
  // The order is part of the boundary with TypeScript.
  // clang-format off
  enum class Kind : uint8_t {
    kField, kLiteral,
    kAdd, kSub, kMul, kDiv, kAtMost, kAtLeast,  // in the order of Operator
    kEq, kNe, kLt, kLe,                         // in the order of Relation
    kGt, kGe, kAnd, kOr, kOrElse,
    kNot, kNeg, kAbs, kLog1p, kCast,
  };
  // clang-format on

  Kind kind;
  // The positions of earlier terms.
  uint32_t a = 0;
  uint32_t b = 0;
  PathQuery path;
  std::optional<Tensor> literal;  // a scalar
  // A cast's. A literal without one is a plain JS value.
  std::optional<DType> dtype;
};

// The last term is the result. A flat list needs no recursion, and lets a term be used many times.
using Formula = std::vector<Term>;

// Checks paths and types, and adds the steps.
Operand evaluate(const Formula& formula, const Expression& in);
Operand cast(Graph& graph, const Operand& operand, DType dtype);

}  // namespace tensornest::expression
