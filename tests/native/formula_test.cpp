#include "expression_support.h"

namespace tensornest::test::expressions {
namespace {

Formula number(int64_t value) { return literal(int64s({value})); }

Session numbers_session() {
  return Session(R"({"i":-128,"u":200,"f":0.5,"s":"b","t":true} {"i":6,"u":0,"s":"a","t":false}
                    {"u":3,"f":-2,"s":"c"})",
                 {{.name = "i", .dtype = DType::kInt8}, {.name = "u", .dtype = DType::kUint8}});
}

TEST_CASE("a formula widens its operands, and an absent one gives an absent result") {
  Session s = numbers_session();
  const auto computed = [&](const Formula& formula) { return s.run(compute(s.in, "n", formula)); };
  const auto [i, u, f, t] =
      std::array{field(at("i")), field(at("u")), field(at("f")), field(at("t"))};
  CHECK(computed(term(Kind::kAdd, i, u)) == "n [0,1] int16 [72,6]");
  CHECK(computed(term(Kind::kAdd, i, number(1))) == "n [0,1] int8 [-127,7]");
  CHECK(computed(term(Kind::kSub, i, number(1000))) == "n [0,1] int64 [-1128,-994]");
  CHECK(computed(term(Kind::kMul, i, f)) == "n [0] float64 [-64]");
  CHECK(computed(term(Kind::kDiv, u, number(8))) == "n [0,1,2] float64 [25,0,0.375]");
  CHECK(computed(term(Kind::kAtMost, u, number(5))) == "n [0,1,2] uint8 [5,0,3]");
  CHECK(computed(term(Kind::kAtLeast, f, number(0))) == "n [0,2] float64 [0.5,0]");
  CHECK(computed(term(Kind::kOrElse, f, i)) == "n [0,1,2] float64 [0.5,6,-2]");
  CHECK(computed(term(Kind::kOrElse, i, number(9))) == "n [0,1,2] int8 [-128,6,9]");
  CHECK(computed(term(Kind::kNeg, f)) == "n [0,2] float64 [-0.5,2]");
  CHECK(computed(term(Kind::kAbs, f)) == "n [0,2] float64 [0.5,2]");
  CHECK(computed(term(Kind::kLog1p, term(Kind::kMul, i, number(0)))) == "n [0,1] float64 [0,0]");
  CHECK(computed(term(Kind::kCast, f, {}, DType::kInt32)) == "n [0,2] int32 [0,-2]");
  CHECK(computed(term(Kind::kNot, t)) == "n [0,1] bool [false,true]");
  CHECK(computed(term(Kind::kAnd, t, term(Kind::kLt, i, u))) == "n [0,1] bool [true,false]");
  CHECK(computed(term(Kind::kOr, t, term(Kind::kGe, i, u))) == "n [0,1] bool [true,true]");
  CHECK(computed(term(Kind::kLe, field(at("s")), literal(texts({"b"})))) ==
        "n [0,1,2] bool [true,true,false]");
  CHECK(computed(number(4)) == "n [0,1,2] int64 [4,4,4]");
}

TEST_CASE("a formula's error names the operand, or the value and its record") {
  Session s = numbers_session();
  const auto refusal = [&](const Formula& formula) {
    return error_of([&] { s.run(compute(s.in, "n", formula)); });
  };
  const auto [i, u, text, t] =
      std::array{field(at("i")), field(at("u")), field(at("s")), field(at("t"))};
  CHECK(refusal(term(Kind::kAdd, t, i)) ==
        "INVALID_ARGUMENT: add needs numbers, but t is bool; cast it");
  CHECK(refusal(term(Kind::kEq, text, i)) ==
        "INVALID_ARGUMENT: eq cannot mix s, which is string, with i, which is int8");
  CHECK(refusal(term(Kind::kCast, text, {}, DType::kInt8)) ==
        "INVALID_ARGUMENT: s is string, which does not convert to int8");
  CHECK(refusal(term(Kind::kMul, u, number(2))) ==
        "INVALID_ARGUMENT: 200 * 2 in record 0 does not fit uint8");
  CHECK(refusal(term(Kind::kAbs, i)) ==
        "INVALID_ARGUMENT: abs of -128 in record 0 does not fit int8");
  CHECK(refusal(term(Kind::kDiv, i, u))
            .starts_with("INVALID_ARGUMENT: 6 / 0 in record 1 divides an integer by zero"));
  CHECK(refusal(field(at("ii"))).find("the nearest are i") != std::string::npos);
}

TEST_CASE("a formula brings an ancestor's values down, and pairs up sibling lists") {
  Session s(R"({"k":10,"a":[{"x":1},{},{"x":2}],"v":[1,null,3],"w":[4,5,6],"z":[1]}
               {"a":[{"x":5}],"v":[7],"w":[8],"z":[1]})");
  const auto sum = [](const PathQuery& a, const PathQuery& b) {
    return term(Kind::kAdd, field(a), field(b));
  };
  CHECK(s.run(compute(s.in, "n", sum(at("k"), at("a", "x"))), at("a", "n")) ==
        "a* [0,0,0,1]\na.n [0,2] int64 [11,12]");
  CHECK(s.run(compute(s.in, "n", sum(at("v"), at("w")))) ==
        "n* [0,0,0,1] valid bool [true,false,true,true] int64 [5,0,9,15]");
  CHECK(error_of([&] {
          s.run(compute(s.in, "n", sum(at("w"), at("z"))));
        }).starts_with("INVALID_ARGUMENT: w has 3 and z has 1 in record 0"));
  CHECK(s.run(filter(s.in, at("v"), compared(at("v"), Kind::kNe, 3), "n")) ==
        "n* [0,1] int64 [1,7]");
  CHECK(s.run(filter_records(s.in, compared(at("k"), Kind::kEq, 10)), at("w")) ==
        "w* [0,0,0] int64 [4,5,6]");
  CHECK(s.run(sort_by(s.in, at("w"), term(Kind::kNeg, field(at("w"))), "n", false)) ==
        "n* [0,0,0,1] int64 [6,5,4,8]");
}

TEST_CASE("a reduction skips nulls, and only a sum has a value for an empty list") {
  Session s(R"({"i":[3,null,-1],"f":[0.5,2],"s":["b","a"],"big":[9223372036854775807,1],"k":1}
               {"i":[]} {"i":[4],"f":[NaN,1]})");
  const auto reduced = [&](const char* name, Reduction reduction) {
    return s.run(reduce(s.in, at(name), reduction, "n"));
  };
  CHECK(reduced("i", Reduction::kSum) == "n [0,1,2] int64 [2,0,4]");
  CHECK(reduced("i", Reduction::kMean) == "n [0,2] float64 [1,4]");
  CHECK(reduced("i", Reduction::kMin) == "n [0,2] int64 [-1,4]");
  CHECK(reduced("f", Reduction::kMax) == "n [0,2] float64 [2,NaN]");
  CHECK(reduced("f", Reduction::kMean) == "n [0,2] float64 [1.25,NaN]");
  CHECK(reduced("s", Reduction::kMin) == R"(n [0] string ["a"])");
  CHECK(error_of([&] { reduced("big", Reduction::kSum); }) ==
        "INVALID_ARGUMENT: the sum in record 0 does not fit int64");
  CHECK(error_of([&] { reduced("k", Reduction::kSum); }) == "INVALID_ARGUMENT: k is not a list");
}

TEST_CASE("map_values and map_ragged give a callback tensors, and check its answer") {
  Session s(kOrders);
  const Mapping in_items{.parent = at("item"),
                         .paths = {at("qty")},
                         .name = "n",
                         .dtype = DType::kInt64,
                         .call = kCallback};
  const auto answering = [&](const Tensors& answer) {
    s.callback = [&, answer](const Value& argument) {
      s.seen = show(std::get<Tensors>(argument));
      return answer;
    };
  };
  answering({int64s({7, 8, 9})});
  CHECK(s.run(map_values(s.in, in_items), at("item", "n")) ==
        "item* [0,0,2]\nitem.n [0,1,2] int64 [7,8,9]");
  CHECK(s.seen == "int64 [2,5,1]");
  answering({counting({3})});
  CHECK(error_of([&] { s.run(map_values(s.in, in_items), at("item", "n")); }) ==
        "INVALID_ARGUMENT: the result is int32, but dtype says int64");

  Mapping in_orders{
      .paths = {at("item", "qty")}, .name = "n", .dtype = DType::kInt64, .call = kCallback};
  in_orders.fill = int64s({0}).reshaped({});
  answering({int64s({1, 2, 3}), int64s({0, 2, 2, 3})});
  CHECK(s.run(map_ragged(s.in, in_orders)) == "n* [0,0,2] int64 [1,2,3]");
  CHECK(s.seen == "uint32 1; int64 [2,5,1]; int64 [0,2,2,3]");
  in_orders.repeated = false;
  CHECK(error_of([&] { s.run(map_ragged(s.in, in_orders)); }) ==
        "INVALID_ARGUMENT: the result has 2 values in row 0, but repeated is false");
  in_orders.checks = false;
  Session unchecked(kOrders);
  unchecked.callback = s.callback;
  CHECK(unchecked.run(map_ragged(unchecked.in, in_orders)) == "n [0,2] int64 [1,3]");
  answering({int64s({1}), int64s({0, 1})});
  CHECK(error_of([&] { s.run(map_ragged(s.in, in_orders)); }) ==
        "INVALID_ARGUMENT: the result has 1 rows, but the arguments have 3");
}

TEST_CASE("map_prensor adds the fields of as many records as it was given") {
  Session s(kOrders);
  Prensor answer = from_json(R"({"n":[1,2]} {} {"n":[3]})");
  s.callback = [&](const Value& argument) {
    s.seen = show(as_prensor(*std::get<ColumnPtr>(argument)));
    return as_column(answer);
  };
  const Expression mapped =
      map_prensor(s.in, at("item"), {{at("qty")}}, answer.schema(), kCallback);
  CHECK(s.run(mapped, at("item", "n")) == "item* [0,0,2]\nitem.n* [0,0,2] int64 [1,2,3]");
  CHECK(s.seen == "3 records\nqty [0,1,2] int64 [2,5,1]");
  answer = from_json(R"({"n":[1]})");
  CHECK(error_of([&] { s.run(mapped, at("item", "n")); }) ==
        "INVALID_ARGUMENT: the result has 1 records, but the argument has 3");
}

TEST_CASE("a lookup gives each key the table's nest, with a list for each axis") {
  Session s(kOrders);
  const TableForm form{{DType::kInt32},
                       {{{"count"}, DType::kInt32, {}}, {{"pair"}, DType::kInt32, {2}}}};
  s.callback = [&](const Value& keys) {
    s.seen = show(std::get<Tensors>(keys));
    return Tensors{counting({2}, 5), counting({2, 2})};
  };
  CHECK(s.run(lookup(s.in, at("id"), form, kCallback, "n")) ==
        "n [0,2]\nn.count [0,1] int32 [5,6]\nn.pair* [0,0,1,1] int32 [0,1,2,3]");
  CHECK(s.seen == "int32 [70,72]");
  CHECK(error_of([&] { lookup(s.in, at("ship", "zip"), form, kCallback, "n"); }) ==
        "INVALID_ARGUMENT: ship.zip is string, but the table's keys are int32");
}

TEST_CASE("a plan asks its source only for the fields that an output needs") {
  Session s(kOrders);
  const Evaluator evaluator(s.program({promote(s.in, at("item", "qty"), "n")}, {at("n")}));
  std::string paths;
  for (const Graph::Import& import : evaluator.needed_imports(kSource.handler)) {
    paths += path_to_text(import.path) + " ";
  }
  CHECK(paths == "item item.qty ");
}

}  // namespace
}  // namespace tensornest::test::expressions
