#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "expression/columns.h"
#include "expression/evaluator.h"
#include "expression/operations.h"
#include "support.h"
#include "tensor/arithmetic.h"

namespace tensornest::test::expressions {

using namespace expression;
using Kind = Term::Kind;

inline constexpr Call kSource{0, 0};
inline constexpr Call kCallback{1, 1};

template <class... Steps>
PathQuery at(Steps... steps) {
  return {.steps = {steps...}};
}

// Some records, and a graph that starts from them.
struct Session {
  Prensor records;
  Graph graph;
  Expression in = source(graph, records.schema(), kSource);
  std::function<Value(const Value&)> callback;
  std::string seen;  // for a callback to show its argument
  int calls = 0;

  explicit Session(Prensor given) : records(std::move(given)) {}
  explicit Session(std::string_view text, const Schema& schema = {})
      : Session(from_json(text, schema)) {}

  std::shared_ptr<const Program> program(const std::vector<Expression>& outputs,
                                         const std::vector<PathQuery>& paths) {
    std::vector<Ref<ColumnPtr>> columns;
    columns.reserve(outputs.size());
    for (const Expression& output : outputs) {
      columns.push_back(export_objects(graph, project(output, paths).root));
    }
    return std::make_shared<Program>(graph, columns);
  }

  // Runs all of the outputs, and gives the first.
  Prensor calculate(std::shared_ptr<const Program> steps) {
    Evaluator evaluator(std::move(steps));
    while (const std::optional<uint32_t> handler = evaluator.run()) {
      calls += handler == kCallback.handler ? 1 : 0;
      evaluator.answer(handler == kSource.handler ? as_column(records)
                                                  : callback(evaluator.argument()));
    }
    return evaluator.output(0);
  }

  std::string run(const std::vector<Expression>& outputs, const std::vector<PathQuery>& paths) {
    return without_count(show(calculate(program(outputs, paths))));
  }
  std::string run(const Expression& output, const PathQuery& path = at("n", "*")) {
    return run(std::vector{output}, {path});
  }
};

inline Value with_doubled_values(const Value& sparse) {
  Tensors parts = std::get<Tensors>(sparse);
  parts[1] = calculate(Operator::kAdd, parts[1], parts[1]);
  return parts;
}

inline Formula field(const PathQuery& path) { return {{.kind = Kind::kField, .path = path}}; }
inline Formula literal(const Tensor& one) {
  return {{.kind = Kind::kLiteral, .literal = one.reshaped({})}};
}

// The terms of `a`, those of `b`, and one that takes both results.
inline Formula term(Kind kind, Formula a, const Formula& b = {}, std::optional<DType> dtype = {}) {
  const auto shift = static_cast<uint32_t>(a.size());
  for (Term each : b) {
    each.a += shift;
    each.b += shift;
    a.push_back(each);
  }
  a.push_back({.kind = kind, .a = shift - 1, .b = checked_size(a.size() - 1), .dtype = dtype});
  return a;
}

inline Formula compared(const PathQuery& path, Kind kind, int64_t number) {
  return term(kind, field(path), literal(int64s({number})));
}

}  // namespace tensornest::test::expressions
