// Readers and calculations change no container, so they need only fail cleanly.
#include "../columnar_support.h"
#include "../expression_support.h"
#include "../history_support.h"
#include "../proto_support.h"
#include "expression/json_query.h"
#include "formats/csv/reader.h"
#include "formats/csv/write.h"
#include "formats/decoding.h"
#include "formats/json/reader.h"
#include "formats/json/write.h"
#include "formats/record_index.h"
#include "formats/tfrecord/read.h"
#include "formats/tfrecord/write.h"
#include "learning/quantiles.h"
#include "learning/value_counts.h"
#include "prensor/appender.h"
#include "prensor/blocks.h"
#include "prensor/concat.h"
#include "prensor/conform.h"
#include "prensor/feature.h"
#include "prensor/node.h"
#include "prensor/unite.h"
#include "rows/summary.h"
#include "sweep.h"

namespace tensornest::test::readers {
namespace {

Prensor read_framed(proto::ReaderOptions options, std::string_view bytes) {
  options.block_bytes = bytes.size() / 2;
  proto::RecordReader reader(std::move(options));
  reader.write(bytes);
  return reader.finish();
}

TEST_CASE("reading JSON fails cleanly, and never skips a record for want of memory") {
  const Threads threads(GENERATE(1, 2));
  // An escape, a repeated key, a bad line, and a field whose kinds conflict.
  constexpr std::string_view kText = R"({"a":[{"s":"\u00e9"}],"k":1,"k":2}
    {"a":[{"s":]}
    {"k":"x"})";
  const auto describe = [](const json::Result& result) {
    return interpolate("{} {}", show(result.prensor), result.warnings.size());
  };
  const size_t block_bytes = GENERATE(1, 30);
  const auto read = [&] {
    return json::read(kText, {.skip_errors = true, .block_bytes = block_bytes});
  };
  CHECK(sweep_work(read, describe) == kNoFlaw);
  CHECK(sweep_work([&] { return Decoding([&] { return read().prensor; }).finish(); }) == kNoFlaw);
}

TEST_CASE("reading a JSON document by a root, paths and a schema fails cleanly") {
  const json::Options options{
      .schema = {{.name = "n", .dtype = DType::kInt8}}, .paths = {{{{"n"}}}}, .root = {{{"rows"}}}};
  CHECK(sweep_work([&] { return json::read(R"({"rows":[{"n":1,"m":2}]})", options).prensor; }) ==
        kNoFlaw);
}

TEST_CASE("protobuf and TFRecord fail cleanly") {
  const Threads threads(GENERATE(1, 2));
  using namespace records;
  const std::string order =
      delimited(number_field(1, 7) + bytes_field(2, bytes_field(2, "tag")) +
                bytes_field(3, bytes_field(1, "k") + bytes_field(2, number_field(1, 4))));
  const auto options = reading_messages(proto::Framing::kDelimited, order_plan());
  CHECK(sweep_work([&] { return read_framed(options, order + order); }) == kNoFlaw);

  const Prensor examples = from_json(R"({"a":["x"],"s":[[1]]} {"a":["y"]})");
  CHECK(sweep_work([&] { return tfrecord::write_examples(examples, true); }) == kNoFlaw);
  const Tensor file = tfrecord::write_examples(examples, true);
  CHECK(sweep_work([&] { return read_framed(tfrecord::reading_examples({}), view_of(file)); }) ==
        kNoFlaw);
  const auto index_file = [&] {
    RecordIndex index;
    RecordScanner(RecordScanner::Kind::kTFRecord).scan(view_of(file), index);
    return Tensor::vector<uint32_t>(DType::kUint32, index.cut(0, index.size(), 1));
  };
  CHECK(sweep_work(index_file) == kNoFlaw);
}

TEST_CASE("Parquet, Arrow and CSV fail cleanly") {
  CHECK(sweep_work([] { return columnar::read_gifts(3, "\x03\x02"); }) == kNoFlaw);

  const Prensor records = from_json(R"({"a":[{"s":"x"},null]} {"b":true})");
  const auto round_trip = [&] {
    std::vector<arrow::Array> arrays = arrow::export_batch(records);
    columnar::name_arrays(arrays, records.fields());
    return arrow::import_batch(records.size(), arrays);
  };
  CHECK(sweep_work(round_trip) == kNoFlaw);

  const auto read_cells = [] {
    const csv::Options options{.schema = {{.name = "c", .list_depth = 1}}, .skip_errors = true};
    return csv::read("a,b,c\n1,2,[1]\n,,\n2.5,\"x\"\"\"\n1,2,3\n", options).prensor;
  };
  CHECK(sweep_work(read_cells) == kNoFlaw);
}

TEST_CASE("writing JSON and CSV fails cleanly") {
  const Prensor records = from_json(R"({"a":[{"s":"x\n"},null],"f":"=1"} {"x":0.1})");
  const auto write = [&] {
    Buffer<char> text;
    json::append_lines(text, records, 0, SIZE_MAX);
    csv::append_rows(text, records, 0, SIZE_MAX, {});
    return std::string(text.data(), text.size());
  };
  CHECK(sweep_work(write, std::identity()) == kNoFlaw);
}

TEST_CASE("uniting and describing records fails cleanly") {
  const std::vector parts{from_json(R"({"a":[{"v":1}],"s":"x"})"),
                          from_json(R"({"a":[{"v":0.5}]})")};
  CHECK(sweep_work([&] { return unite_records(parts); }) == kNoFlaw);
  CHECK(sweep_work([&] { return summarize(parts[0], 0).back().least.value(); }) == kNoFlaw);
}

TEST_CASE("counting values and finding quantiles fail cleanly") {
  const Tensor values = int64s({3, 1, 3, 2});
  const auto commonest = [&] {
    ValueCounts counts(values.dtype(), 0);
    counts.add(values);
    return counts.commonest(2, 1);
  };
  CHECK(sweep_work(commonest) == kNoFlaw);
  const auto median = [&] {
    Quantiles quantiles;
    for (const double value : {3.0, 1.0, 2.0}) quantiles.add(value);
    quantiles.finish();
    return Tensor::scalar(DType::kFloat64, quantiles.at_rank(1));
  };
  CHECK(sweep_work(median) == kNoFlaw);
}

TEST_CASE("concatenating and converting records fails cleanly") {
  const Prensor records = from_json(R"({"a":[{"v":[1,null]},{}]} {"a":[{"v":[2]}]})");
  const Schema schema{{.name = "absent", .dtype = DType::kString}};
  const std::vector<RecordBlock> blocks = {{&records, 0}, {&records, 2}};
  CHECK(sweep_work([&] { return concat_records({records, conform(records, schema)}); }) == kNoFlaw);
  CHECK(sweep_work([&] { return take_from_blocks(blocks, std::vector{1U, 2U}); }) == kNoFlaw);
  const auto append = [&] {
    RecordAppender appender;
    for (const double share : {0.9, 1.0}) appender.append(records, {&share, 1});
    return std::move(appender).finish();
  };
  CHECK(sweep_work(append) == kNoFlaw);
  const auto rebuild = [&] {
    const std::vector<std::pair<Path, Node>> nodes{{{"a"}, node_at(records, {"a"})},
                                                   {{"a", "v"}, node_at(records, {"a", "v"})}};
    return prensor_from_nodes(2, nodes);
  };
  CHECK(sweep_work(rebuild) == kNoFlaw);
  const auto convert = [&] {
    const Leaf leaf = leaf_at(records, {"a", "v"}, std::nullopt);
    return std::vector{to_dense(leaf, {.dtype = DType::kFloat32}).values,
                       to_ragged(leaf, std::nullopt, int64s({0}).reshaped({})).values,
                       sparse_to_dense(to_sparse(leaf, std::nullopt), {}).values};
  };
  CHECK(sweep_work(convert) == kNoFlaw);
}

TEST_CASE("a calculation fails cleanly, and its program runs again") {
  using namespace expressions;
  Session s(R"({"k":1,"a":[{"x":3},{"x":1},{"x":2}]} {"k":1})");
  s.callback = with_doubled_values;
  Input query =
      s.add(s.in, "filter", at("a"), {{"formula", s.compared(at("a", "x"), "gt", 1)}}, "kept");
  query = s.add(query, "sortBy", at("kept"), {{"key", at("x")}}, "sorted");
  query = s.add(query, "promote", at("sorted", "x"), {}, "xs");
  query = s.add(query, "reduce", at("xs"), {{"reduction", "sum"}}, "sum");
  query = s.call(query, "mapSparse",
                 {{"paths", std::vector{at("sum")}},
                  {"name", "m"},
                  {"dtype", DType::kInt64},
                  {"fn", External{1}}});
  query = s.call(query, "project", {{"paths", std::vector{at("k"), at("m")}}});
  query = s.call(query, "groupBy", {{"keys", std::vector{s.field(at("k"))}}, {"name", "n"}});
  const Program program = s.compiled({query}, {at("*")}).program;
  CHECK(sweep_work([&] { return s.calculate(program); }) == kNoFlaw);
}

TEST_CASE("text, times, windows, a join and a sort fail cleanly") {
  using namespace expressions;
  Session s(R"({"k":"a b","t":"2024-03-10","x":3} {"k":"É","t":"2024-03-09"} {"k":"a b","x":1})");
  const Input time = s.call(s.field(at("t")), "parseTime");
  const Input words = s.call(s.call(s.field(at("k")), "lower"), "split");
  const Input mean = s.call(s.field(at("x")), "rolling", {{"reduction", "mean"}, {"span", "2d"}});
  const std::vector keys{s.field(at("k"))};
  Input query = s.compute(s.in, s.call(words, "hashBucket", {{"count", int64_t{9}}}), "ids");
  query = s.compute(query, s.call(mean, "over", {{"by", keys}, {"orderBy", std::vector{time}}}));
  query =
      s.call(query, "join",
             {{"other", s.in}, {"leftOn", keys}, {"rightOn", keys}, {"name", "m"}, {"many", true}});
  query = s.call(query, "sortRecords", {{"keys", keys}});
  const Program program = s.compiled({query}, {at("*")}).program;
  CHECK(sweep_work([&] { return s.calculate(program); }) == kNoFlaw);
}

TEST_CASE("typing a step fails cleanly, and leaves the type before it whole") {
  using namespace expressions;
  Session s(R"({"a":[{"x":3,"y":1,"z":2}],"b":1,"c":2})");
  s.plan.outputs = {s.in};
  const Field before = type_of(s.plan);
  s.plan.outputs = {s.add(s.in, "size", at("a", "x"))};
  const auto describe = [&](const Field& after) {
    return interpolate("{} {}", int{schema_of(before) == s.records.schema()},
                       after.children.field_count());
  };
  CHECK(sweep_work([&] { return type_of(s.plan, {{s.in.node, &before}}); }, describe) == kNoFlaw);
}

TEST_CASE("making and running a JsonQuery fails cleanly") {
  using namespace expressions;
  Session s(kOrders);
  s.plan.outputs = {s.add(s.in, "promote", at("item", "qty"))};
  const auto run_twice = [&] {
    JsonQuery query(s.plan, {{.path = at("n")}});
    query.run(kOrders);
    return std::vector{std::get<Dense>(query.run(kOrders)[0]).values};
  };
  CHECK(sweep_work(run_twice) == kNoFlaw);
}

TEST_CASE("fitting, and making and running a server, fail cleanly") {
  using namespace pipelines;
  const auto serve = [] {
    Server server(fitted(sample_plan()), {sample_features()});
    server.run_json(R"({"x":4,"city":"\u0061"})", false);
    return std::get<Server::Tensors>(server.run_json(kSamples, false));
  };
  CHECK(sweep_work(serve) == kNoFlaw);
}

TEST_CASE("a call of a stream that runs out of memory moves no state") {
  using namespace pipelines;
  const std::string first = R"({"k":"a","t":1,"x":1} {"k":"b","t":1,"x":2})";
  const Plan plan =
      window_plan(from_json(first), "rolling", {{"reduction", "sum"}, {"size", int64_t{9}}});
  const auto make = [&] {
    auto stream = std::make_unique<TestStream>(plan, History::Options{.max_entries = 2});
    stream->run(first);
    return stream;
  };
  const auto change = [](TestStream& stream) {
    stream.run(R"({"k":"a","t":2,"x":3} {"k":"a key that is too long for its cell","t":1,"x":4})");
  };
  const auto state = [](const TestStream& stream) { return stream.state(); };
  CHECK(sweep_change(make, change, state) == kNoFlaw);

  const auto other = make();
  change(*other);
  const Tensor keys = other->history.keys();
  const Tensor states = other->history.states_of(keys);
  CHECK(sweep_change(
            make, [&](TestStream& stream) { stream.history.put(keys, states); }, state) == kNoFlaw);
}

TEST_CASE("building an expression fails cleanly") {
  using namespace expressions;
  const Prensor records = from_json(R"({"a":[{"x":3}]})");
  const auto build = [&] {
    Session s(records);
    return s.compiled({s.compute(s.in, s.compared(at("a", "x"), "gt", 1))}, {at("a", "n")}).program;
  };
  CHECK(sweep_work(build, [&](const auto& program) {
          return show(Session(records).calculate(program));
        }) == kNoFlaw);
}

}  // namespace
}  // namespace tensornest::test::readers
