// Chains of operations over JSON records, with callbacks that may answer wrongly.
#include <cmath>

#include "expression/columns.h"
#include "expression/evaluator.h"
#include "expression/operations.h"
#include "formats/json/reader.h"
#include "fuzz.h"

namespace tensornest::fuzz {
namespace {

using namespace expression;

// clang-format off
enum class Operation : uint8_t {
  kPromote, kBroadcast, kPromoteAndBroadcast, kSize, kHas, kIndex, kRecordIndex,
  kFilter, kFilterRecords, kFilterByChild, kFilterBySibling, kSlice, kReroot, kProject, kLimitDepth,
  kCompute, kBucketize, kReduce, kSortBy, kGroupBy, kLookup,
  kMapValues, kMapSparse, kMapRagged, kMapPrensor,
};
// clang-format on

constexpr Call kSource{0, 0};

void list_paths(const Field& objects, Path& path, std::vector<Path>& paths) {
  for (const auto& [name, field] : objects.children) {
    path.push_back(name);
    paths.push_back(path);
    list_paths(*field, path, paths);
    path.pop_back();
  }
}

std::vector<Path> paths_below(const Field& objects) {
  Path path;
  std::vector<Path> paths;
  list_paths(objects, path, paths);
  return paths;
}

// Keeps to the arguments that npm/src/expression lets through. Paths exist, but may be unfit.
class Chain {
 public:
  Chain(Input& in, const Prensor& records)
      : in_(in), from_(source(graph_, records.schema(), kSource)) {
    answers_.emplace_back([&](const Evaluator&) { return as_column(records); });
  }

  // An operation that is refused leaves the chain as it was.
  void extend() {
    name_ += '_';
    attempt([&] {
      from_ = apply(in_.up_to(Operation::kMapPrensor), path_below(from_.root));
      return std::string();
    });
  }

  Prensor calculate() {
    const Ref<ColumnPtr> output = export_objects(graph_, from_.root);
    Evaluator evaluator(graph_, {output});
    while (const auto handler = evaluator.run()) evaluator.answer(answers_[*handler](evaluator));
    Prensor result = evaluator.output(0);
    require(result.schema() == schema_of(from_.root), "a result has the schema that was promised");
    return result;
  }

  PathQuery path_below(const Field& objects) {
    const std::vector<Path> paths = paths_below(objects);
    // From the end, where the latest results are.
    const uint32_t choice = in_.below(paths.size() + 1);
    return {choice < paths.size() ? paths.rbegin()[choice] : Path()};
  }

 private:
  using Answer = std::function<Value(const Evaluator&)>;

  Expression apply(Operation operation, const PathQuery& path) {
    using enum Operation;
    const Place place = root_of(from_).below(path);
    switch (operation) {
      case kPromote:
        return promote(from_, path, name_);
      case kBroadcast:
        return broadcast(from_, path, child_of(place.parent()), name_);
      case kPromoteAndBroadcast:
        return promote_and_broadcast(from_, std::array{std::pair{name_, path_below(from_.root)}},
                                     path);
      case kSize:
        return size(from_, path, name_);
      case kHas:
        return has(from_, path, name_);
      case kIndex:
        return expression::index(from_, path, name_, in_.flag());
      case kRecordIndex:
        return record_index(from_, name_);
      case kFilter:
        return filter(from_, path, formula(), name_);
      case kFilterRecords:
        return filter_records(from_, formula());
      case kFilterByChild:
        return filter_by_child(from_, path, child_of(place), name_);
      case kFilterBySibling:
        return filter_by_sibling(from_, path, child_of(place.parent()), name_);
      case kSlice: {
        const int64_t begin = integer();
        return slice(from_, path, name_, begin, integer());
      }
      case kReroot:
        return reroot(from_, path);
      case kProject: {
        std::array paths = {path, path_below(from_.root)};
        paths[1].steps.emplace_back("*");
        return project(from_, paths);
      }
      case kLimitDepth:
        return limit_depth(from_, in_.below(4));
      case kCompute:
        return compute(from_, name_, formula());
      case kBucketize:
        return bucketize(from_, path, Tensor::vector<double>(DType::kFloat64, {{-1, 0.5, 3}}),
                         name_);
      case kReduce:
        return reduce(from_, path, in_.up_to(Reduction::kMax), name_);
      case kSortBy: {
        using Key = std::variant<PathQuery, Formula>;
        const Key key = in_.flag() ? Key(formula()) : Key(path_below(place.field()));
        return sort_by(from_, path, key, name_, in_.flag());
      }
      case kGroupBy:
        return group_by(from_, path, name_, in_.byte());
      case kLookup:
        return look_up(path);
      case kMapValues:
        return map_values(from_, mapping(place, [](Tensors parts) { return Tensors{parts[0]}; }));
      case kMapSparse:
        return map_sparse(from_, mapping(place, [](Tensors parts) {
                            return Tensors{parts[0], parts[1], parts[2]};
                          }));
      case kMapRagged:
        return map_ragged(from_, mapping(place, [](Tensors parts) {
                            const uint32_t splits = parts[0].values<uint32_t>()[0];
                            return Tensors(parts.begin() + 1, parts.begin() + 2 + splits);
                          }));
      case kMapPrensor:
        break;
    }
    const PathQuery below = path_below(place.field());
    const Schema schema = make_schema(in_);
    return map_prensor(from_, path, {&below, 1}, schema,
                       call([](const Evaluator& at) { return at.argument(); }));
  }

  std::string child_of(const Place& place) {
    const auto& children = place.field().children;
    return children.empty() ? "" : children[in_.below(children.size())].name;
  }

  int64_t integer() {
    const auto small = static_cast<int8_t>(in_.byte());
    constexpr int64_t kLargestSafe = (int64_t{1} << 53) - 1;
    return small > 120 ? kLargestSafe >> (127 - small) * 7 : small < -120 ? -kLargestSafe : small;
  }

  Tensor literal() {
    switch (in_.below(5)) {
      case 0:
        return Tensor::scalar(DType::kInt64, integer());
      case 1:
        return Tensor::scalar(DType::kFloat64, in_.pick({0.5, -0.0, 1e300, std::nan("")}));
      case 2:
        return Tensor::scalar(DType::kUint64, UINT64_MAX);
      default:
        return Tensor::zeros(in_.up_to(DType::kBytes), {});
    }
  }

  Formula formula() {
    Formula terms;
    for (uint32_t count = 1 + in_.below(6); terms.size() < count;) {
      Term term{.kind = terms.empty() ? Term::Kind::kField : in_.up_to(Term::Kind::kCast)};
      if (term.kind == Term::Kind::kField) {
        term.path = path_below(from_.root);
      } else if (term.kind == Term::Kind::kLiteral) {
        term.literal = literal();
        if (in_.flag()) term.dtype = term.literal->dtype();
      } else {
        term.a = terms.size() - 1 - in_.below(terms.size());
        term.b = terms.size() - 1 - in_.below(terms.size());
        if (term.kind == Term::Kind::kCast) term.dtype = in_.up_to(DType::kBytes);
      }
      terms.push_back(std::move(term));
    }
    return terms;
  }

  Call call(Answer answer) {
    const uint32_t handler = answers_.size();
    answers_.push_back(std::move(answer));
    return {handler, handler};
  }

  Expression look_up(const PathQuery& path) {
    const uint32_t length = in_.below(3);
    const TableForm table{{in_.pick({DType::kInt32, DType::kUint64, DType::kString})},
                          {{{"a"}, DType::kString, {}}, {{"b", "c"}, DType::kInt8, {length, 2}}}};
    const auto answer = [=](const Evaluator& at) {
      const uint32_t count = std::get<Tensors>(at.argument())[0].size();
      return Tensors{Tensor::zeros(DType::kString, {count}),
                     Tensor::zeros(DType::kInt8, {count, length, 2})};
    };
    return lookup(from_, path, table, call(answer), name_);
  }

  // Its callback gives back the first argument, perhaps with one wrong index or value.
  Mapping mapping(const Place& parent, Tensors (*first_of)(Tensors)) {
    Mapping made{.parent = {parent.path}, .paths = {path_below(parent.field())}, .name = name_};
    made.dtype = parent.below(made.paths[0]).field().dtype;
    const uint8_t flags = in_.byte();
    made.checks = (flags & 1) != 0;
    if ((flags & 2) != 0) made.repeated = (flags & 4) != 0;
    if ((flags & 8) != 0) made.fill = literal();
    if ((flags & 16) != 0) made.paths.push_back(path_below(parent.field()));
    const auto damage = (flags & 32) != 0 ? std::optional(integer()) : std::nullopt;
    made.call = call([=, place = in_.byte()](const Evaluator& at) {
      Tensors parts = first_of(std::get<Tensors>(at.argument()));
      Tensor& part = parts[place % parts.size()];
      if (damage && part.dtype() == DType::kInt64 && part.size() > 0) {
        part = Tensor::vector(DType::kInt64, part.values<int64_t>()).reshaped(part.shape());
        part.mutable_values<int64_t>()[place / parts.size() % part.size()] = *damage;
      }
      return parts;
    });
    return made;
  }

  Input& in_;
  Graph graph_;
  Expression from_;
  std::vector<Answer> answers_;
  std::string name_;
};

}  // namespace

// A piece of choices, and the records.
void fuzz_expression(Input in) {
  Input choices(in.piece());
  const std::string_view text = in.rest();
  attempt([&] {
    const Prensor records = json::read(text, {.skip_errors = true}).prensor;
    const std::string before = audit(records);
    Chain chain(choices, records);
    for (int left = 6; left > 0 && !choices.empty(); --left) chain.extend();
    const Outcome outcome = attempt([&] { return audit(chain.calculate()); });
    require_same(audit(records), before, "a calculation leaves its source as it was");
    return outcome.text;
  });
}

}  // namespace tensornest::fuzz
