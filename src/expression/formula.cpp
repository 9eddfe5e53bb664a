#include "expression/formula.h"

#include <algorithm>
#include <array>
#include <utility>

#include "expression/steps.h"
#include "tensor/arithmetic.h"
#include "tensor/compare.h"
#include "tensor/convert.h"

namespace tensornest::expression {
namespace {

using Kind = Term::Kind;

std::string name_of(Kind kind) {
  constexpr std::array kNames = {"field",  "literal", "add", "sub", "mul",   "div", "clip", "clip",
                                 "eq",     "ne",      "lt",  "le",  "gt",    "ge",  "and",  "or",
                                 "orElse", "not",     "neg", "abs", "log1p", "cast"};
  return kNames[static_cast<size_t>(kind)];
}

template <class Enum>
Enum counted_from(Kind first, Kind kind) {
  return static_cast<Enum>(static_cast<int>(kind) - static_cast<int>(first));
}

bool is_number(DType dtype) { return is_integer(dtype) || is_float(dtype); }

void expect_type(bool fits, Kind kind, std::string_view wanted, const Operand& operand) {
  if (fits) return;
  fail(Code::kInvalidArgument, "{} needs {}, but {} is {}{}", name_of(kind), wanted, operand.name,
       operand.dtype, operand.dtype == DType::kBool ? "; cast it" : "");
}

[[noreturn]] void fail_mixed(Kind kind, const Operand& a, const Operand& b) {
  fail(Code::kInvalidArgument, "{} cannot mix {}, which is {}, with {}, which is {}{}",
       name_of(kind), a.name, a.dtype, b.name, b.dtype,
       is_text(a.dtype) || is_text(b.dtype) ? "" : "; cast one of them");
}

// Gives a plain number the dtype of the other operand, if that is a float or holds it.
void adapt(Graph& graph, Operand& number, const Operand& other) {
  if (!number.untyped || other.untyped || !is_number(other.dtype)) return;
  Tensor adapted(other.dtype, {});
  const Converter converter(number.dtype, other.dtype);
  if (converter(number.untyped->bytes().data(), adapted.mutable_bytes().data(), 1) == 0) return;
  number.values = constant(graph, adapted);
  number.dtype = other.dtype;
}

// The smallest dtype of their kind that holds both, or float64 for an integer and a float.
std::optional<DType> widened(DType a, DType b) {
  if (a == b) return a;
  if (!is_number(a) || !is_number(b)) return std::nullopt;
  if (is_float(a) != is_float(b)) return DType::kFloat64;
  if (is_signed_integer(a) == is_signed_integer(b)) return std::max(a, b);
  const size_t bytes = std::max(element_bytes(std::min(a, b)), 2 * element_bytes(std::max(a, b)));
  for (const DType dtype : {DType::kInt16, DType::kInt32, DType::kInt64}) {
    if (element_bytes(dtype) == bytes) return dtype;
  }
  return std::nullopt;
}

DType common_dtype(Graph& graph, Kind kind, Operand& a, Operand& b) {
  adapt(graph, a, b);
  adapt(graph, b, a);
  const std::optional<DType> dtype = widened(a.dtype, b.dtype);
  if (!dtype) fail_mixed(kind, a, b);
  return *dtype;
}

// Where the values of a term on two aligned operands go. The caller sets them.
Operand paired_result(Graph& graph, Operand& a, Operand& b, DType dtype) {
  intersect(graph, a, b);
  Operand result = a.present ? a : b;
  result.dtype = dtype;
  return result;
}

Tensor divide_integers(const Tensor& a, const Tensor& b, const Trail& trail) {
  return map_pairs<double, double, double>(
      a, b, DType::kFloat64,
      [&](size_t i) {
        trail.refuse(i, operation_to_text(Operator::kDivide, a, b, i),
                     " divides an integer by zero; cast it to get Infinity");
      },
      [](double x, double y, double& result) {
        result = x / y;
        return y != 0;
      });
}

Operand combined(Graph& graph, Operator op, Operand a, Operand b, DType dtype) {
  Operand result = paired_result(graph, a, b, dtype);
  const bool divides_integers =
      op == Operator::kDivide && is_integer(a.dtype) && is_integer(b.dtype);
  const auto kernel = [=](const Tensor& x, const Tensor& y, const Trail& trail) {
    if (divides_integers) return divide_integers(x, y, trail);
    return combine(op, x, y, dtype, [&](size_t i) {
      trail.refuse(i, operation_to_text(op, x, y, i), interpolate(" does not fit {}", dtype));
    });
  };
  result.values = graph.add(interpolate("combine {}", static_cast<int>(op)), kernel, a.values,
                            b.values, trail_of(graph, result));
  return result;
}

Operand arithmetic(Graph& graph, Kind kind, Operand a, Operand b) {
  expect_type(is_number(a.dtype), kind, "numbers", a);
  expect_type(is_number(b.dtype), kind, "numbers", b);
  const bool divides_integers = kind == Kind::kDiv && is_integer(a.dtype) && is_integer(b.dtype);
  const DType dtype = divides_integers ? DType::kFloat64 : common_dtype(graph, kind, a, b);
  return combined(graph, counted_from<Operator>(Kind::kAdd, kind), std::move(a), std::move(b),
                  dtype);
}

Operand logic(Graph& graph, Kind kind, Operand a, Operand b) {
  expect_type(a.dtype == DType::kBool, kind, "bools", a);
  expect_type(b.dtype == DType::kBool, kind, "bools", b);
  return combined(graph, kind == Kind::kAnd ? Operator::kMin : Operator::kMax, std::move(a),
                  std::move(b), DType::kBool);
}

Operand comparison(Graph& graph, Kind kind, Operand a, Operand b) {
  if (is_text(a.dtype) != is_text(b.dtype) || is_number(a.dtype) != is_number(b.dtype)) {
    fail_mixed(kind, a, b);
  }
  if (kind == Kind::kGt || kind == Kind::kGe) {
    std::swap(a, b);
    kind = kind == Kind::kGt ? Kind::kLt : Kind::kLe;
  }
  Operand result = paired_result(graph, a, b, DType::kBool);
  const auto relation = counted_from<Relation>(Kind::kEq, kind);
  const auto kernel = [=](const Tensor& x, const Tensor& y) { return compare(relation, x, y); };
  result.values = graph.add(name_of(kind), kernel, a.values, b.values);
  return result;
}

Operand binary(Graph& graph, Kind kind, Operand a, Operand b) {
  align(graph, a, b);
  if (kind <= Kind::kAtLeast) return arithmetic(graph, kind, std::move(a), std::move(b));
  if (kind <= Kind::kGe) return comparison(graph, kind, std::move(a), std::move(b));
  if (kind != Kind::kOrElse) return logic(graph, kind, std::move(a), std::move(b));
  const DType dtype = common_dtype(graph, kind, a, b);
  return unite(graph, cast(graph, a, dtype), cast(graph, b, dtype));
}

// `kernel(values, misfit)` gives the results. `what` is put before a value whose result is too big.
template <class Kernel>
Operand mapped(Graph& graph, Operand operand, DType dtype, const std::string& what, Kernel kernel) {
  const auto run = [=](const Tensor& values, const Trail& trail) {
    return kernel(values, [&](size_t i) {
      trail.refuse(i, what + element_to_text(values, i), interpolate(" does not fit {}", dtype));
    });
  };
  operand.values = graph.add(interpolate("map {} {}", what, dtype), run, operand.values,
                             trail_of(graph, operand));
  operand.dtype = dtype;
  return operand;
}

Operand literal(Graph& graph, const Tensor& scalar, bool is_typed) {
  const bool is_untyped = !is_typed && is_number(scalar.dtype());
  return {.values = constant(graph, scalar),
          .dtype = scalar.dtype(),
          .name = element_to_text(scalar, 0),
          .untyped = is_untyped ? std::optional(scalar) : std::nullopt};
}

Operand unary(Graph& graph, const Term& term, const Operand& a) {
  if (term.kind == Kind::kCast) return cast(graph, a, *term.dtype);
  if (term.kind == Kind::kNot) {
    expect_type(a.dtype == DType::kBool, term.kind, "bools", a);
    const auto flip = [](const Tensor& bools, Misfit misfit) {
      return map_each<uint8_t>(bools, DType::kBool, misfit,
                               [](uint8_t value) -> uint8_t { return value == 0; });
    };
    return mapped(graph, a, a.dtype, "not ", flip);
  }
  expect_type(is_number(a.dtype), term.kind, "numbers", a);
  const std::string what = name_of(term.kind) + " of ";
  if (term.kind != Kind::kLog1p) {
    return mapped(graph, a, a.dtype, what, term.kind == Kind::kNeg ? negate : absolute);
  }
  const DType dtype = is_float(a.dtype) ? a.dtype : DType::kFloat64;
  return mapped(graph, a, dtype, what,
                [=](const Tensor& values, Misfit) { return log_one_plus(values, dtype); });
}

}  // namespace

Operand cast(Graph& graph, const Operand& operand, DType dtype) {
  if (operand.dtype == dtype) return operand;
  if (is_text(operand.dtype) || is_text(dtype)) {
    fail(Code::kInvalidArgument, "{} is {}, which does not convert to {}", operand.name,
         operand.dtype, dtype);
  }
  return mapped(graph, operand, dtype, "", [=](const Tensor& values, Misfit misfit) {
    return tensornest::cast(values, dtype, misfit);
  });
}

Operand evaluate(const Formula& formula, const Expression& in) {
  Graph& graph = *in.graph;
  std::vector<Operand> operands;
  for (const Term& term : formula) {
    if (term.kind == Kind::kField) {
      operands.push_back(operand_at(graph, find_field(in, term.path)));
    } else if (term.kind == Kind::kLiteral) {
      operands.push_back(literal(graph, *term.literal, term.dtype.has_value()));
    } else {
      Operand result = term.kind >= Kind::kNot
                           ? unary(graph, term, operands[term.a])
                           : binary(graph, term.kind, operands[term.a], operands[term.b]);
      result.name = "the result of " + name_of(term.kind);
      result.untyped.reset();
      operands.push_back(std::move(result));
    }
  }
  return operands.back();
}

}  // namespace tensornest::expression
