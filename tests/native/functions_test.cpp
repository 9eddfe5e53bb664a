// Each family of functions through the registry. The API's tests compare them with models at
// random.
#include "expression_support.h"
#include "formats/json/write.h"

namespace tensornest::test::expressions {
namespace {

// What each record has as the field "n", in JSON, with spaces between.
std::string field_n_of(Session& s, Input query) {
  const Prensor result = s.calculate(s.compiled({query}, {at("n", "*")}).program);
  Buffer<char> text;
  for (uint32_t record = 0; record < result.size(); ++record) {
    if (record > 0) text.push_back(' ');
    json::append_json(text, result.fields().entries()[0], record);
  }
  return {text.data(), text.size()};
}

struct Formulas : Session {
  using Session::Session;

  Input operator[](const char* name) { return field(at(name)); }
  Input text(const std::string& value) { return literal(texts({value})); }
  std::string operator()(Input formula) { return field_n_of(*this, compute(in, formula)); }
  std::string operator()(Input self, const char* function, std::vector<Argument> arguments = {}) {
    return (*this)(call(self, function, std::move(arguments)));
  }
};

TEST_CASE("functions of text count code points") {
  Formulas f(R"({"s":" Éa🙂 b ","k":-7} {"s":"ΑΣ,ß"} {"s":""} {})");
  const Input s = f["s"];
  CHECK(f(s, "length") == "7 4 0 null");
  CHECK(f(s, "lower") == R"(" éa🙂 b " "ας,ß" "" null)");
  CHECK(f(s, "upper") == R"(" ÉA🙂 B " "ΑΣ,SS" "" null)");
  CHECK(f(s, "trim") == R"("Éa🙂 b" "ΑΣ,ß" "" null)");
  CHECK(f(s, "substring", {{"begin", int64_t{4}}, {"end", int64_t{2}}}) == R"("a🙂" ",ß" "" null)");
  CHECK(f(s, "contains", {{"text", f.text("🙂")}}) == "true false false null");
  CHECK(f(s, "startsWith", {{"text", f.text("Α")}}) == "false true false null");
  CHECK(f(s, "endsWith", {{"text", f.text("")}}) == "true true true null");
  CHECK(f(s, "replaceAll", {{"text", f.text(" ")}, {"by", f.text("$&")}}) ==
        R"("$&Éa🙂$&b$&" "ΑΣ,ß" "" null)");
  CHECK(f(s, "concat", {{"others", std::vector{f["k"], f.text("!")}}}) ==
        R"(" Éa🙂 b -7!" null null null)");
  CHECK(f(s, "split") == R"(["Éa🙂","b"] ["ΑΣ,ß"] [] [])");
  CHECK(f(s, "split", {{"separator", ","}}) == R"([" Éa🙂 b "] ["ΑΣ","ß"] [""] [])");
  check_refusal("lower needs strings", [&] { f(f["k"], "lower"); });
}

TEST_CASE("hashes are TensorFlow's, and a cross of two lists has every pair") {
  Formulas f(R"({"s":"Hello","a":["p","q"],"b":[1,2]} {"s":"TensorFlow","b":[1]} {"s":"2.x"})");
  CHECK(f(f["s"], "hashBucket", {{"count", int64_t{3}}}) == "0 2 2");
  const auto crossed = [](Formulas& each) {
    return each(each.plan.add(
        "cross", {{"formulas", std::vector{each["a"], each["b"]}}, {"count", int64_t{1} << 30}}));
  };
  Formulas pairs(R"({"a":"p","b":1} {"a":"p","b":2} {"a":"q","b":1} {"a":"q","b":2})");
  std::string all = crossed(pairs);
  std::ranges::replace(all, ' ', ',');
  CHECK(crossed(f) == "[" + all + "] [] []");
}

TEST_CASE("conditions treat an absent value as the manual says") {
  Formulas f(R"({"x":1.5,"s":"a"} {"x":NaN,"s":"b"} {})");
  const Input x = f["x"];
  CHECK(f(x, "isPresent") == "true true false");
  CHECK(f(x, "isNaN") == "false true null");
  CHECK(f(f["s"], "isIn", {{"values", texts({"b", "c"})}}) == "false true null");
  const Input is_large = f.pair(x, "gt", f.number(1));
  const auto when = [&](std::vector<Argument> more) {
    more.insert(more.end(), {{"condition", is_large}, {"then", f["s"]}});
    return f(f.plan.add("when", std::move(more)));
  };
  CHECK(when({{"otherwise", f.text("no")}}) == R"("a" "no" "no")");
  CHECK(when({}) == R"("a" null null)");
}

TEST_CASE("powers, remainders and rounding are exact for integers") {
  Formulas f(R"({"i":-7,"x":2.5} {"i":3,"x":-0.125})");
  const Input i = f["i"];
  const Input x = f["x"];
  CHECK(f(f.pair(i, "mod", f.number(4))) == "1 3");
  CHECK(f(f.pair(x, "mod", f.number(-2))) == "-1.5 -0.125");
  CHECK(f(f.pair(i, "pow", f.number(21))) == "-558545864083284007 10460353203");
  CHECK(f(f.pair(x, "pow", f.number(2))) == "6.25 0.015625");
  CHECK(f(x, "round") == "2.0 -0.0");
  CHECK(f(x, "round", {{"digits", int64_t{2}}}) == "2.5 -0.12");
  CHECK(f(x, "floor") == "2.0 -1.0");
  CHECK(f(i, "sign") == "-1 1");
  check_refusal("does not fit int64", [&] { f(f.pair(i, "pow", f.number(23))); });
}

TEST_CASE("times are read, taken apart, floored and compared in their zone") {
  Formulas f(R"({"t":"2024-02-29 23:45:10","d":"01/03/2024"} {"t":"1969-12-31T18:30:00Z"} {})");
  const Input t = f.call(f["t"], "parseTime", {{"timeZone", "+05:30"}});
  CHECK(f(t, "year") == "2024 1970 null");
  CHECK(f(t, "year", {{"timeZone", "UTC"}}) == "2024 1969 null");
  CHECK(f(t, "month") == "2 1 null");
  CHECK(f(t, "day") == "29 1 null");
  CHECK(f(t, "dayOfYear") == "60 1 null");
  CHECK(f(t, "weekday") == "4 4 null");
  CHECK(f(t, "hour") == "23 0 null");
  CHECK(f(t, "minute") == "45 0 null");
  CHECK(f(t, "second") == "10 0 null");
  CHECK(f(f.call(t, "floorTime", {{"unit", "week"}}), "day") == "26 29 null");
  CHECK(f(f.call(t, "floorTime", {{"unit", "1q"}}), "dayOfYear") == "1 1 null");
  const Input hour = f.call(t, "floorTime", {{"unit", "hour"}});
  CHECK(f(t, "since", {{"other", hour}, {"unit", "second"}}) == "2710.0 0.0 null");
  CHECK(f(f.pair(t, "lt", f.text("1970-01-01 00:00:01"))) == "false true null");

  const Input day = f.call(f["d"], "parseTime", {{"format", "%d/%m/%Y"}});
  CHECK(f(f.pair(t, "max", day), "month") == "3 null null");
  CHECK(f(f["d"], "parseTime", {{"onError", "absent"}}) == "null null null");
  check_refusal("format", [&] { f(f["d"], "parseTime"); });
  check_refusal("parseTime", [&] { f(f["t"], "hour"); });
}

TEST_CASE("windows go by their series and its order, and leave the records as they are") {
  Formulas f(R"({"k":"a","t":3,"x":4} {"k":"b","t":1,"x":9} {"k":"a","t":1,"x":2}
                {"k":"a","t":2} {"k":"a","t":4,"x":4})");
  const auto window = [&](const char* function, std::vector<Argument> arguments = {}) {
    return f(f.call(f["x"], function, std::move(arguments)), "over",
             {{"by", std::vector{f["k"]}}, {"orderBy", std::vector{f["t"]}}});
  };
  CHECK(window("lag") == "null null null 2 4");
  CHECK(window("lead", {{"n", int64_t{2}}}) == "null null 4 4 null");
  CHECK(window("diff", {{"n", int64_t{2}}}) == "2 null null null null");
  CHECK(window("cumulative", {{"reduction", "sum"}}) == "6 9 2 null 10");
  CHECK(window("aggregate", {{"reduction", "max"}}) == "4 9 4 4 4");
  CHECK(window("rank") == "2.5 1.0 1.0 null 2.5");
  CHECK(f(f["t"], "ewm", {{"alpha", 0.5}}) == "3.0 2.0 1.5 1.75 2.875");
}

TEST_CASE("functions that learn apply the values that they are given") {
  Formulas f(R"({"x":10} {"x":30} {})");
  const Input x = f["x"];
  CHECK(f(x, "standardize", {{"mean", 20.0}, {"scale", 5.0}}) == "-2.0 2.0 null");
  CHECK(f(x, "minMax", {{"min", 10.0}, {"max", 20.0}}) == "0.0 2.0 null");
  const Tensor bounds = vector_of(DType::kFloat64, {5.0, 30.0});
  CHECK(f(x, "quantileBuckets", {{"count", int64_t{3}}, {"bounds", bounds}}) == "1 2 null");
  CHECK(f(x, "fillMissing", {{"strategy", "mode"}, {"value", int64s({7}).reshaped({})}}) ==
        "10 30 7");
}

TEST_CASE("parseJSON takes what has the form of its schema, and leaves the rest absent") {
  Formulas f(R"({"s":"[{\"a\":1},{\"a\":\"x\"}]"} {"s":"7"} {"s":"[oops"})");
  const auto parsed = [&](const FieldSchema& form) {
    return f(f["s"], "parseJSON", {{"schema", Schema{form}}});
  };
  CHECK(parsed({.name = "value", .dtype = DType::kInt8}) == "null 7 null");
  CHECK(parsed({.name = "value",
                .list_depth = 1,
                .has_fields = true,
                .fields = {{.name = "a", .dtype = DType::kInt8}}}) == R"([{"a":1},{}] [] [])");
}

TEST_CASE("a join takes one match, all of them, the latest, or only asks for one") {
  Formulas f(
      R"({"k":1,"q":1,"n":"a"} {"k":1,"q":2.5,"n":"b"} {"k":2,"q":1,"n":"c"} {"k":3,"q":0})");
  const auto joined = [&](Input records, const char* ours, std::vector<Argument> more) {
    more.insert(
        more.end(),
        {{"other", f.in}, {"leftOn", std::vector{f[ours]}}, {"rightOn", std::vector{f["k"]}}});
    return f.call(records, "join", std::move(more));
  };
  const Input unnamed = f.call(f.in, "drop", {{"paths", std::vector{at("n")}}});
  const auto names = [&](std::vector<Argument> more) {
    more.push_back({"name", "m"});
    return field_n_of(f, f.add(joined(unnamed, "q", std::move(more)), "promote", at("m", "n")));
  };
  CHECK(names({{"many", true}}) == R"(["a","b"] [] ["a","b"] [])");
  CHECK(names({{"many", true}, {"how", "inner"}}) == R"(["a","b"] ["a","b"])");
  CHECK(names({{"leftAsOf", std::vector{f.pair(f["k"], "add", f.number(1))}},
               {"rightAsOf", std::vector{f["q"]}}}) == R"("a" null "b" null)");
  CHECK(field_n_of(f, joined(f.in, "q", {{"how", "semi"}})) == R"("a" "c")");
  CHECK(field_n_of(f, joined(f.in, "q", {{"how", "anti"}})) == R"("b" null)");
  check_refusal("matches both record 0 and record 1", [&] { names({}); });
}

}  // namespace
}  // namespace tensornest::test::expressions
