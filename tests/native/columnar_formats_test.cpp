#include <string>

#include "columnar_support.h"
#include "formats/arrow/array.h"
#include "formats/cursor.h"
#include "formats/json/reader.h"
#include "formats/parquet/bits.h"
#include "formats/parquet/row_group.h"
#include "prensor/appender.h"
#include "prensor/blocks.h"
#include "prensor/concat.h"
#include "prensor/conform.h"

namespace tensornest::test::columnar {
namespace {

TEST_CASE("packed integers unpack as their plain twin reads them") {
  Random random(1);
  const uint32_t count = GENERATE(1, 8, 9, 63, 500);
  for (uint32_t width = 0; width <= 32; ++width) {
    std::string packed(size_t{ceil_div(count, 8U)} * width, '\0');
    for (char& byte : packed) byte = static_cast<char>(random.bits());
    const std::string run = static_cast<char>((ceil_div(count, 8U) << 1) | 1) + packed;
    Buffer<uint32_t> wide;
    Buffer<uint8_t> narrow;
    parquet::read_hybrid(run, width, count, wide);
    if (width <= 8) parquet::read_hybrid(run, width, count, narrow);
    for (uint32_t i = 0; i < count; ++i) {
      REQUIRE(wide[i] == parquet::packed_value(packed, i, width));
      if (width <= 8) REQUIRE(narrow[i] == wide[i]);
    }
  }
  CHECK(parquet::packed_value("\x88\xc6\xfa", 5, 3) == 5);  // the specification's example
}

TEST_CASE("a forged count of levels allocates nothing") {
  Buffer<uint8_t> levels;
  CHECK(error_of([&] {
          parquet::read_hybrid("\x04\x01", 1, 4'000'000'000, levels);
        }).starts_with("DATA_LOSS"));
  CHECK(levels.capacity() < 100);
}

TEST_CASE("levels become lists and gaps") {
  CHECK(show(read_gifts(3, "\x03\x02")) ==
        show(json::read(R"({"item":[{"gift":true},{}]} {} {"item":[{"gift":false}]})").prensor));
  CHECK(error_of([&] { read_gifts(4, "\x03\x02"); }) ==
        "DATA_LOSS: column item.gift has 3 entries where the rest of the file has 4");
  CHECK(error_of([&] { read_gifts(3, "\x03\x01"); }).ends_with("a list that has not started"));
}

TEST_CASE("records come back from Arrow's layout, whose offsets are checked") {
  const Prensor records =
      json::read(std::string(kOrders) + R"({"item":[null,{"tag":[null]}],"m":[[],[1.5]]})").prensor;
  std::vector<arrow::Array> arrays = arrow::export_batch(records);
  name_arrays(arrays, records.fields());
  CHECK(show(conform(arrow::import_batch(4, arrays), records.schema())) == show(records));
  CHECK(error_of([&] { arrow::import_batch(5, arrays); }) ==
        "DATA_LOSS: id: it has 4 values, but needs 5");
  arrays[1].buffers[0] = vector_of<int32_t>(DType::kInt32, {0, 2, 1, 3, 5});
  CHECK(error_of([&] { arrow::import_batch(4, arrays); }) ==
        "DATA_LOSS: item: its offsets go down");
  arrays[1].buffers[0] = vector_of<int32_t>(DType::kInt32, {0, 2, 2, 3, 6});
  CHECK(error_of([&] { arrow::import_batch(4, arrays); }) ==
        "DATA_LOSS: item: it has 5 elements, but needs 6");
}

TEST_CASE("decimals are exact as text, and nearest as floats") {
  CHECK(show(read_decimals(int64s({0, -5, INT64_MIN}), {.scale = 2, .dtype = DType::kString})) ==
        R"(string ["0.00","-0.05","-92233720368547758.08"])");
  CHECK(show(read_decimals(int64s({3, 0}), {.scale = -2, .dtype = DType::kString})) ==
        R"(string ["300","0"])");
  CHECK(read_decimals(int64s({3}), {.scale = 1}).values<double>()[0] == 0.3);
  const Tensor wide =
      make_text_tensor(DType::kBytes, {1}, [](size_t) { return "\xff\0\0\0\0\0\0\0\0"sv; });
  CHECK(read_decimals(wide, {.is_big_endian = true}).values<double>()[0] == -0x1p64);
  CHECK(error_of([&] {
          read_decimals(wide, {0, true, DType::kInt64});
        }).ends_with("-18446744073709551616 does not fit int64"));
}

TEST_CASE("taking from blocks gives what taking from the whole does") {
  const Prensor orders = json::read(kOrders).prensor;
  const Prensor whole = concat_records({orders, orders, orders});
  const std::vector<RecordBlock> blocks = {{&orders, 0}, {&orders, 3}, {&orders, 6}};
  for (uint32_t chosen = 0; chosen < 512; ++chosen) {
    std::vector<uint32_t> records;
    for (uint32_t i = 0; i < 9; ++i) {
      if (((chosen >> i) & 1) != 0) records.push_back(i);
    }
    REQUIRE(show(take_from_blocks(blocks, records)) == show(take_records(whole, records)));
  }
}

TEST_CASE("appending gives what concatenating does, however wrong the shares are") {
  const Prensor orders = json::read(kOrders).prensor;
  const std::vector<Prensor> parts = {take_records(orders, std::vector{1U}), orders,
                                      take_records(orders, std::vector{2U, 0U})};
  const std::vector<double> shares(GENERATE(0, 9), GENERATE(0.0, 0.3, 1.0, -1.0, 1e300));
  RecordAppender appender;
  for (const Prensor& part : parts) appender.append(part, shares);
  const Prensor appended = std::move(appender).finish();
  CHECK(show(appended) == show(concat_records(parts)));
}

TEST_CASE("records that are taken apart concatenate again, also where parts lack fields") {
  const Prensor orders = json::read(kOrders).prensor;
  const auto part = [&](const std::vector<uint32_t>& records) {
    return take_records(orders, records);
  };
  CHECK(show(concat_records({part({0}), Prensor(1, {}), part({}), part({2})})) == show(orders));
  CHECK(error_of([&] {
          concat_records({orders, json::read(R"({"id":"x"})").prensor});
        }).starts_with("DATA_LOSS"));
}

}  // namespace
}  // namespace tensornest::test::columnar
