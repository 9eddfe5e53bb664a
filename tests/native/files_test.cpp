// What datasets over files need of the core.
#include <set>

#include "dataset/fetched.h"
#include "dataset/transforms.h"
#include "dataset_support.h"
#include "formats/cursor.h"
#include "formats/json/reader.h"
#include "formats/record_index.h"
#include "formats/tfrecord/read.h"
#include "formats/tfrecord/write.h"
#include "proto_support.h"

namespace tensornest::test::datasets {
namespace {

TEST_CASE("wanted records come out once each, and rising, however far apart they lie") {
  const uint32_t spread = GENERATE(1U, 255U, 256U, 70'000U, 1U << 24, UINT32_MAX);
  const uint32_t count = GENERATE(0U, 1U, 2U, 1000U);
  Buffer<uint32_t> records;
  for (uint32_t i = 0; i < count; ++i) records.push_back(UINT32_MAX - (i * 2654435761U % spread));
  const std::set<uint32_t> expected(records.begin(), records.end());
  const Buffer<uint32_t> distinct = dataset::distinct_rising(std::move(records));
  CHECK(std::ranges::equal(distinct, expected));
}

TEST_CASE("lines are indexed alike in any chunks, and must each be one object") {
  const auto starts_of = [](std::string_view text, size_t chunk) {
    RecordIndex index;
    RecordScanner scanner(RecordScanner::Kind::kJsonLines);
    for (size_t at = 0; at < text.size(); at += chunk) scanner.scan(text.substr(at, chunk), index);
    scanner.finish(index);
    Indices starts;
    for (uint32_t record = 0; record <= index.size(); ++record)
      starts.push_back(index.start(record));
    return starts;
  };
  const size_t chunk = GENERATE(1, 2, 5, 100);
  CHECK(starts_of("\xef\xbb\xbf{} \r\n\n{\"a\":1}\n{}", chunk) == Indices{0, 8, 17, 19});
  CHECK(error_of([&] {
          starts_of("{}\n\n{\n}\n", chunk);
        }).starts_with("DATA_LOSS: line 3 is not one whole record"));
}

TEST_CASE("text that a reader skips counts toward the next record") {
  const std::string_view text = "{}\n{oops}\n{}\nbad";
  json::Reader reader({.skip_errors = true, .fields_only = true, .block_bytes = 4});
  reader.write(text);
  reader.end_input();
  const json::Skips skips = reader.take_skips();
  REQUIRE(skips.bounds == std::vector<uint64_t>{3, 9, 13, 16});
  CHECK(skips.warnings.size() == 2);
  CHECK(reader.finish().warnings.empty());

  RecordIndex index;
  RecordScanner scanner(RecordScanner::Kind::kJsonLines);
  scanner.scan(text.substr(0, 3), index);
  scanner.skip(text.substr(3, 6), index);
  scanner.scan(text.substr(9, 4), index);
  scanner.skip(text.substr(13), index);
  scanner.finish(index);
  REQUIRE(index.size() == 2);
  CHECK(index.start(1) == 3);
  CHECK(index.start(2) == 13);
}

TEST_CASE("a shuffle by blocks is a permutation, and each run reads few blocks") {
  const uint32_t length = GENERATE(1, 7, 120, 1003);
  const Dataset shuffled = shuffle_blocks(range(length), {1, 10, 3});
  const Indices order = listed(shuffled);
  CHECK(std::ranges::is_permutation(order, listed(range(length))));
  if (length > 1) CHECK(order != listed(shuffled, 1));
  for (size_t begin = 0; begin < length; begin += 30) {
    std::set<uint64_t> blocks;
    for (size_t i = begin; i < std::min<size_t>(begin + 30, length); ++i)
      blocks.insert(order[i] / 10);
    // After the short block, runs start inside blocks.
    REQUIRE(blocks.size() <= (length % 10 == 0 ? 3 : 5));
  }
}

TEST_CASE("a source of files asks for each record once, and takes them in any order") {
  const auto files = std::make_shared<Fetched>(0, std::vector{Feature{{{"v"}}}}, std::vector{0U});
  const Reading reading(from_fetched(100, files), Mode::kStacked, at({90, 4, 90}));
  const auto& records = reading.fetches().at(0);
  CHECK(std::ranges::equal(records->wanted(), std::vector{4U, 90U}));
  CHECK(error_of([&] {
          records->supply(from_json("{}"), std::vector{4U});
        }).starts_with("FAILED_PRECONDITION: the expression gave 1 records where it once gave 2"));
  records->supply(from_json(R"({"v":900} {"v":40})"), std::vector{90U, 4U});
  CHECK(shown(std::get<Values>(reading.finish().at(0))) == "int64 [900,40,900]");
}

}  // namespace
}  // namespace tensornest::test::datasets

namespace tensornest::test::records {
namespace {

std::string read_file(proto::ReaderOptions options, const Tensor& file) {
  return outcome_of([&] {
    proto::RecordReader reader(std::move(options));
    reader.write(view_of(file));
    return show(reader.finish());
  });
}

// A tf.Example of these entries of its map of features.
std::string examples_of(const std::vector<std::string>& entries) {
  std::vector<std::string> examples;
  examples.reserve(entries.size());
  for (const std::string& entry : entries) examples.push_back(bytes_field(1, entry));
  return read_file(tfrecord::reading_examples({}),
                   tfrecord::write_frames(texts(examples, DType::kBytes)));
}

TEST_CASE("a feature may be unpacked or given twice, but keeps one type") {
  const auto feature = [](uint32_t kind, const std::string& list) {
    return bytes_field(1, bytes_field(1, "f") + bytes_field(2, bytes_field(kind, list)));
  };
  const std::string integers = feature(3, number_field(1, 7) + number_field(1, 8));
  const std::string floats = feature(2, std::string("\x0d\0\0\xc0\x3f", 5));
  CHECK(examples_of({integers + feature(3, number_field(1, 9)), integers}) ==
        "2 records\nf* [0,1,1] int64 [9,7,8]");
  CHECK(examples_of({floats}) == "1 records\nf* [0] float32 [1.5]");
  CHECK(examples_of({integers, floats}) ==
        R"(DATA_LOSS: record 1: "f": it is a feature of float32, but was a feature of int64)");
}

TEST_CASE("frames give back their bytes, and long features their values") {
  const Tensor payloads = texts({"one", "", std::string(300, 'x')}, DType::kBytes);
  CHECK(read_file(tfrecord::reading_bytes(), tfrecord::write_frames(payloads)) ==
        "3 records\nrecord [0,1,2] " + show(payloads));

  std::string text = R"({"v":[0.5)";
  for (int i = 0; i < 40; ++i) text += interpolate(",{}", i);
  const Prensor floats =
      from_json(text + "]}", {{.name = "v", .list_depth = 1, .dtype = DType::kFloat32}});
  CHECK(read_file(tfrecord::reading_examples({}), tfrecord::write_examples(floats, false)) ==
        show(floats));
  for (const char* unfit : {R"({"v":{}})", R"({"v":[[1]]})", R"({"v":[1,null]})"}) {
    CHECK(error_of([&] {
            tfrecord::write_examples(from_json(unfit), false);
          }).starts_with("INVALID_ARGUMENT: v "));
  }
}

}  // namespace
}  // namespace tensornest::test::records
