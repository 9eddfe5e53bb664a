#include "expression/fields/elementwise.h"
#include "expression/fields/times.h"
#include "expression/operations/entries.h"
#include "expression/operations/home.h"
#include "rows/matcher.h"

namespace tensornest::expression {
namespace {

enum class JoinKind : uint8_t { kLeft, kInner, kSemi, kAnti };
constexpr auto kJoinKinds = std::to_array<std::string_view>({"left", "inner", "semi", "anti"});

// The keys of one side, and then any value to match as of.
struct JoinSide {
  std::vector<Formula> formulas;
  std::vector<Operand> operands;

  JoinSide(const OperationCall& call, const Expression& records, const std::string& side)
      : formulas(call.formulas(side + "On")) {
    for (const Formula& as_of : call.formulas(side + "AsOf")) formulas.push_back(as_of);
    for (const Formula& formula : formulas) operands.push_back(formula.evaluate(records));
  }

  // Leaves to each operand the places that have them all, and returns their values.
  std::vector<StepId> line_up(const Expression& records) {
    std::vector<Operand*> all;
    all.reserve(operands.size());
    for (Operand& operand : operands) all.push_back(&operand);
    align(*records.graph, all);
    for (Operand& operand : operands) operand = in_places(records, operand);
    intersect(*records.graph, all);
    std::vector<StepId> columns;
    columns.reserve(operands.size());
    for (const Operand& operand : operands) columns.push_back(operand.values.id);
    return columns;
  }
};

void check_key_counts(const OperationCall& call) {
  const auto count = [&](std::string_view name) { return call.inputs(name).size(); };
  if (count("leftOn") != count("rightOn")) {
    fail(Code::kInvalidArgument, "on has {} keys on the left, but {} on the right", count("leftOn"),
         count("rightOn"));
  }
  if (count("leftAsOf") > 1 || count("leftAsOf") != count("rightAsOf")) {
    fail(Code::kInvalidArgument, "asOf takes one key for each side");
  }
  if (count("leftOn") + count("leftAsOf") == 0)
    fail(Code::kInvalidArgument, "give on, asOf or both");
  if (count("leftAsOf") > 0 && call.get_or("many", false)) {
    fail(Code::kInvalidArgument, "asOf takes one match, so it cannot have many");
  }
}

void make_comparable(Graph& graph, Operand& ours, Operand& theirs, bool is_as_of) {
  const auto type_of = [](const Operand& key) {
    return key.time ? to_text(*key.time) : to_text(key.dtype);
  };
  const auto kind_of = [](const Operand& key) {
    return key.time ? 3 : is_text(key.dtype) ? 2 : int{key.dtype == DType::kBool};
  };
  if (kind_of(ours) != kind_of(theirs) || ours.is_json != theirs.is_json) {
    fail(Code::kInvalidArgument, "{} is {} here, but {} is {} in other; convert one of them",
         ours.name, type_of(ours), theirs.name, type_of(theirs));
  }
  expect_comparable("join", ours, theirs);
  to_common_unit(graph, ours, theirs);
  if (!is_as_of) return;
  if (is_text(ours.dtype)) expect_time("asOf", ours);
  if (is_float(ours.dtype) != is_float(theirs.dtype) ||
      (ours.dtype == DType::kUint64) != (theirs.dtype == DType::kUint64)) {
    const bool has_float = is_float(ours.dtype) || is_float(theirs.dtype);
    for (Operand* side : {&ours, &theirs}) {
      *side = cast(graph, *side, has_float ? DType::kFloat64 : DType::kInt64);
    }
  }
}

MatcherPtr matcher_of(const Partition& present, bool has_as_of, uint64_t seed, Inputs columns) {
  return std::make_shared<Matcher>(Matcher::Columns{columns.tensors(), has_as_of}, present, seed);
}

// The values are the numbers of the other records, as uint32.
Partitioned matches_of(const MatcherPtr& matcher, bool has_as_of, uint32_t most, Inputs columns) {
  const auto [rows, records] = matcher->find({columns.tensors(), has_as_of}, most);
  return {rows, Tensor::vector<uint32_t>(DType::kUint32, records)};
}

Partition single_matches(const Partitioned& matches, const Trail& trail, Inputs keys) {
  const Partition& rows = matches.rows;
  const std::optional<uint32_t> row = rows.first_with_many();
  if (!row) return rows;
  std::string key;
  for (const Tensor& part : keys.tensors())
    key += (key.empty() ? "" : ", ") + element_to_text(part, *row);
  const uint32_t* const records = &matches.values.values<uint32_t>()[rows.start(*row)];
  trail.refuse(*row, "the key " + key,
               interpolate(" matches both record {} and record {} of other; "
                           "set many for a list of the matches, or use asOf",
                           records[0], records[1]));
}

// Keeps the places of the last axis that own something in `kept`.
Expression keeping(const Expression& in, const Axes& axes, Ref<Partition> kept) {
  Graph& graph = *in.graph;
  const Place place = root_of(in).below({axes.back().owner});
  return with_change(in, place,
                     keep_elements(graph, place.field(), place.field().list_depth() - 1, kept));
}

Expression join(const OperationCall& call) {
  Graph& graph = call.graph();
  check_key_counts(call);
  const Expression& other = call.records("other");
  const bool has_as_of = !call.inputs("leftAsOf").empty();
  JoinSide ours(call, call.records(), "left");
  History* const history = std::exchange(graph.stream().history, nullptr);  // theirs are no stream
  JoinSide theirs = in_place("other", [&] {
    JoinSide side(call, other, "right");
    for (const Operand& key : side.operands) for_each_object(graph, key, root_of(other));
    return side;
  });
  graph.stream().history = history;
  for (size_t i = 0; i < ours.operands.size(); ++i) {
    make_comparable(graph, ours.operands[i], theirs.operands[i],
                    has_as_of && i + 1 == ours.operands.size());
  }

  const std::vector<StepId> their_keys = theirs.line_up(other);
  const std::vector<StepId> our_keys = ours.line_up(call.records());
  const Operand& places = ours.operands[0];
  const Ref<MatcherPtr> matcher =
      graph.add(matcher_of, *theirs.operands[0].present, has_as_of, graph.hash_seed(), their_keys);
  const auto kind = call.choice<JoinKind>("how");
  const bool adds_match = kind == JoinKind::kLeft || kind == JoinKind::kInner;
  // Without `many`, a second match is wanted only to name it in the error.
  const uint32_t most = !adds_match ? 1 : call.get_or("many", false) ? Matcher::kAll : 2;
  const Ref<Partitioned> matches = graph.add(matches_of, matcher, has_as_of, most, our_keys);

  Expression out = call.records();
  Ref<Partition> found = rows_of(graph, matches);
  if (adds_match) {
    if (call.find<std::string>("name") == nullptr) {
      fail(Code::kInvalidArgument, "give name, for the field that is to hold the match");
    }
    const auto as_picks = [](const Partitioned& all) {
      return Picks(Buffer<uint32_t>::copy_of(all.values.values<uint32_t>()));
    };
    Field matched = pick(graph, other.root, 1, graph.add(as_picks, matches));
    if (call.get_or("many", false)) {
      matched.levels = {found, each_element(graph, found)};
    } else {
      matched.levels = {graph.add(single_matches, matches, trail_of(graph, places), our_keys)};
    }
    out = adding_near(call, ours.formulas, with_results(graph, places, std::move(matched)));
  }
  if (kind == JoinKind::kLeft) return out;
  found = then(graph, *places.present, found);
  const Ref<Partition> kept = where_filled(graph, found, kind != JoinKind::kAnti);
  // Beside a list of keys, the matches are a list of their own, which must stay as long.
  if (kind == JoinKind::kInner && !places.axes.empty() && places.axes.back().is_of_leaf) {
    Axes of_matches = places.axes;
    of_matches.back().owner.back() = call.name();
    out = keeping(out, of_matches, kept);
  }
  return places.axes.empty() ? call.keeping(out, kept) : keeping(out, places.axes, kept);
}

void join_needs(const NeedsCall& call) {
  for (const std::string_view name : {"leftOn", "leftAsOf"}) {
    call.reads_formula(name);
    if (call.find<std::string>("name") != nullptr) call.adds_near_formula(name);
  }
  call.reads_formula_of_other("rightOn");
  call.reads_formula_of_other("rightAsOf");
}

constexpr Parameter join_keys(std::string_view name) {
  return {name, Parameter::Kind::kKeys, Parameter::Use::kOptional};
}

constexpr auto kJoinEntries = std::to_array<Entry>({
    {.name = "join",
     .doc = "Puts the matching record of `other` beside the key, as the object `name`.",
     .parameters = {kRecords,
                    {"other", Parameter::Kind::kRecords},
                    join_keys("leftOn"),
                    join_keys("rightOn"),
                    join_keys("leftAsOf"),
                    join_keys("rightAsOf"),
                    {"name", Parameter::Kind::kName, Parameter::Use::kOptional},
                    {"how", Parameter::Kind::kChoice, Parameter::Use::kOptional, kJoinKinds},
                    {"many", Parameter::Kind::kFlag, Parameter::Use::kOptional}},
     .operation = join,
     .needs = join_needs,
     .has_own_method = true},
});

}  // namespace

constinit const std::span<const Entry> kJoinOperations = kJoinEntries;

}  // namespace tensornest::expression
