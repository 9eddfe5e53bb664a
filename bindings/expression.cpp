#include <emscripten/bind.h>

#include <memory>

#include "codec.h"
#include "endpoint.h"
#include "expression/columns.h"
#include "expression/evaluator.h"
#include "expression/operations.h"
#include "lookup/lookup_table.h"

// An expression is a description that JS keeps: a schema and a list of operations. Its graph lasts
// only for one check or one calculation.
namespace tensornest::bindings::expression_calls {
namespace {

using namespace expression;

// clang-format off
enum class Operation : uint8_t {
  kPromote, kBroadcast, kPromoteAndBroadcast, kSize, kHas, kIndex, kIndexFromEnd, kRecordIndex,
  kFilter, kFilterRecords, kFilterByChild, kFilterBySibling, kSlice, kReroot, kProject, kLimitDepth,
  kCompute, kBucketize, kReduce, kSortBy, kGroupBy, kLookup,
  kMapValues, kMapSparse, kMapRagged, kMapPrensor,
};
// clang-format on

Term read_term(Request& in) {
  return {.kind = in.choice<Term::Kind>(),
          .a = in.word(),
          .b = in.word(),
          .path = in.optional(read_path_query).value_or(PathQuery()),
          .literal = in.optional(&Request::tensor),
          .dtype = in.optional(&Request::choice<DType>)};
}

Call read_call(Request& in) { return {.handler = in.word(), .target = in.word()}; }

TableForm read_table_form(Request& in) {
  const auto read_leaf = [](Request& leaf) {
    return TableForm::Leaf{read_path(leaf), leaf.choice<DType>(), leaf.shape()};
  };
  return {{in.choice<DType>(), in.shape()}, in.list(read_leaf)};
}

// Every operation starts with a path and a name, of which some use only one or neither. No call
// here reads twice among its arguments, whose order is not defined.
Expression apply(const Expression& from, Request& in, bool checks) {
  const auto operation = in.choice<Operation>();
  const PathQuery path = read_path_query(in);
  const std::string name = in.string();
  const auto mapping = [&] {
    return Mapping{.parent = path,
                   .paths = in.list(read_path_query),
                   .name = name,
                   .dtype = in.choice<DType>(),
                   .repeated = in.optional(&Request::flag),
                   .fill = in.optional(&Request::tensor),
                   .call = read_call(in),
                   .checks = checks};
  };
  switch (operation) {
    case Operation::kPromote:
      return promote(from, path, name);
    case Operation::kBroadcast:
      return broadcast(from, path, in.string(), name);
    case Operation::kPromoteAndBroadcast: {
      const auto read_source = [](Request& one) {
        return std::pair{one.string(), read_path_query(one)};
      };
      return promote_and_broadcast(from, in.list(read_source), path);
    }
    case Operation::kSize:
      return size(from, path, name);
    case Operation::kHas:
      return has(from, path, name);
    case Operation::kIndex:
    case Operation::kIndexFromEnd:
      return expression::index(from, path, name, operation == Operation::kIndexFromEnd);
    case Operation::kRecordIndex:
      return record_index(from, name);
    case Operation::kFilter:
      return filter(from, path, in.list(read_term), name);
    case Operation::kFilterRecords:
      return filter_records(from, in.list(read_term));
    case Operation::kFilterByChild:
      return filter_by_child(from, path, in.string(), name);
    case Operation::kFilterBySibling:
      return filter_by_sibling(from, path, in.string(), name);
    case Operation::kSlice: {
      const auto begin = static_cast<int64_t>(in.uint64());
      return slice(from, path, name, begin, static_cast<int64_t>(in.uint64()));
    }
    case Operation::kReroot:
      return reroot(from, path);
    case Operation::kProject:
      return project(from, in.list(read_path_query));
    case Operation::kLimitDepth:
      return limit_depth(from, in.word());
    case Operation::kCompute:
      return compute(from, name, in.list(read_term));
    case Operation::kBucketize:
      return bucketize(from, path, in.tensor(), name);
    case Operation::kReduce:
      return reduce(from, path, in.choice<Reduction>(), name);
    case Operation::kSortBy: {
      using Key = std::variant<PathQuery, Formula>;
      const Key key = in.flag() ? Key(in.list(read_term)) : Key(read_path_query(in));
      return sort_by(from, path, key, name, in.flag());
    }
    case Operation::kGroupBy:
      return group_by(from, path, name, in.uint64());
    case Operation::kLookup: {
      const TableForm table = read_table_form(in);
      return lookup(from, path, table, read_call(in), name);
    }
    case Operation::kMapValues:
      return map_values(from, mapping());
    case Operation::kMapSparse:
      return map_sparse(from, mapping());
    case Operation::kMapRagged:
      return map_ragged(from, mapping());
    case Operation::kMapPrensor:
      break;
  }
  const std::vector<PathQuery> paths = in.list(read_path_query);
  const Schema schema = read_schema(in);
  return map_prensor(from, path, paths, schema, read_call(in));
}

// Replies with the schema that an optional operation makes of a schema.
void check() {
  Graph graph;
  Expression result = source(graph, read_schema(request()), {});
  if (request().flag()) result = apply(result, request(), true);
  write(reply(), schema_of(result.root));
}

std::unique_ptr<Evaluator> plan() {
  Request& in = request();
  Graph graph;
  const bool checks = in.flag();
  auto outputs = in.list([&](Request&) {
    graph.begin_operation("");
    const Schema schema = read_schema(in);
    Expression result = source(graph, schema, read_call(in));
    for (uint32_t left = in.word(); left > 0; --left) {
      const std::string label = in.string();
      graph.begin_operation(label);
      result = in_place(label, [&] { return apply(result, in, checks); });
    }
    graph.begin_operation("");
    write(reply(), schema_of(result.root));
    return export_objects(graph, result.root);
  });
  return std::make_unique<Evaluator>(std::move(graph), std::move(outputs));
}

// The programs of the few expressions that JS has lately calculated more than once.
std::vector<std::shared_ptr<const Program>>& kept_programs() {
  static std::vector<std::shared_ptr<const Program>> programs;
  return programs;
}

void keep(const Evaluator& self, uint32_t slot) {
  if (slot >= kept_programs().size()) kept_programs().resize(slot + 1);
  kept_programs()[slot] = self.program();
}

std::unique_ptr<Evaluator> replan(uint32_t slot) {
  return std::make_unique<Evaluator>(kept_programs()[slot]);
}

// All of a calculation whose only call is for its source.
std::unique_ptr<Prensor> calculate_kept(uint32_t slot, const Prensor& records) {
  Evaluator evaluator(kept_programs()[slot]);
  while (evaluator.run()) evaluator.answer(as_column(records));
  return std::make_unique<Prensor>(evaluator.output(0));
}

void work(const Evaluator& self) {
  const std::vector<Evaluator::Work> operations = self.work();
  reply().put(operations.size());
  for (const auto [added, needed] : operations) {
    reply().put(added);
    reply().put(needed);
  }
}

void imports(const Evaluator& self, uint32_t handler) {
  const std::vector<Graph::Import> needed = self.needed_imports(handler);
  reply().put(needed.size());
  for (const Graph::Import& field : needed) {
    reply().put(field.path);
    reply().put(field.is_object);
  }
}

void run(Evaluator& self) { reply().put(self.run()); }

void tensors(const Evaluator& self) { reply().put(std::get<Tensors>(self.argument())); }

std::unique_ptr<Prensor> records(const Evaluator& self) {
  return std::make_unique<Prensor>(as_prensor(*std::get<ColumnPtr>(self.argument())));
}

void answer_tensors(Evaluator& self) { self.answer(request().list(&Request::tensor)); }

void answer_records(Evaluator& self, const Prensor& answer) { self.answer(as_column(answer)); }

void answer_from_table(Evaluator& self, LookupTable& table) {
  self.answer(table.lookup(std::get<Tensors>(self.argument())[0], Batching::kFirst));
}

std::unique_ptr<Prensor> output(const Evaluator& self, uint32_t index) {
  return std::make_unique<Prensor>(self.output(index));
}

}  // namespace

EMSCRIPTEN_BINDINGS(expression) {
  emscripten::class_<Evaluator>("Evaluator")
      .function("work", endpoint<work>)
      .function("keep", endpoint<keep>)
      .function("imports", endpoint<imports>)
      .function("run", endpoint<run>)
      .function("tensors", endpoint<tensors>)
      .function("records", endpoint<records>)
      .function("answerTensors", endpoint<answer_tensors>)
      .function("answerRecords", endpoint<answer_records>)
      .function("answerFromTable", endpoint<answer_from_table>)
      .function("output", endpoint<output>);
  emscripten::function("checkExpression", endpoint<check>);
  emscripten::function("replanExpression", endpoint<replan>);
  emscripten::function("calculateKept", endpoint<calculate_kept>);
  emscripten::function("planExpressions", endpoint<plan>);
}

}  // namespace tensornest::bindings::expression_calls
