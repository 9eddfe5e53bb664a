#include "formats/csv/table.h"
#include "support.h"

namespace tensornest::test::cells {
namespace {

// One column, with any warning; or its error. Rows count from 2, as below a header.
std::string column_of(const std::vector<std::string>& cells, std::optional<DType> dtype = {}) {
  return outcome_of([&] {
    csv::Table table({{"a", dtype}}, std::nullopt);
    table.add_rows(texts(cells), counting({checked_size(cells.size())}, 2).values<uint32_t>());
    std::vector<std::string> warnings;
    std::string shown = without_count(show(table.finish(warnings)));
    for (const std::string& warning : warnings) shown += " " + warning;
    return shown;
  });
}

TEST_CASE("a CSV column that no number dtype fits stays text, and says why") {
  CHECK(column_of({"1", "18446744073709551615"}) == "a [0,1] uint64 [1,18446744073709551615]");
  CHECK(column_of({"-1", "18446744073709551615"})
            .ends_with("has integers that no one dtype holds exactly, so it is kept as text; "
                       "declare it in schema to choose a type"));
  CHECK(column_of({"1", "n/a"}) ==
        R"(a [0,1] string ["1","n/a"] column "a" has numbers, but also "n/a" in row 3, so it is )"
        "kept as text; if that means no value, list it in nullValues");
  CHECK(column_of({"1,234,567", "2"}).ends_with("save it without thousands separators"));
  CHECK(column_of({"2,5"}).starts_with(
      R"(INVALID_ARGUMENT: column "a" has "2,5" in row 2. If that is a decimal comma)"));
  CHECK(column_of({" ", ""}) == "a [] float32 []");
}

TEST_CASE("a declared CSV column takes only the cells that fit it") {
  CHECK(column_of({"3.0", " ", "-7"}, DType::kInt8) == "a [0,2] int8 [3,-7]");
  CHECK(column_of({"true", "0"}, DType::kBool) == "a [0,1] bool [true,false]");
  for (const char* cell : {"128", "0.5", "x", "1e30"}) {
    CHECK(column_of({"1", cell}, DType::kInt8) ==
          interpolate(R"(DATA_LOSS: column "a" has "{}" in row 3, which does not fit int8)", cell));
  }
}

}  // namespace
}  // namespace tensornest::test::cells
