#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "prensor/dense.h"
#include "support.h"
#include "tensor/convert.h"
#include "tensor/take.h"

// The kernels that move more than they were asked for, against loops that do not.
namespace tensornest::test::runs {
namespace {

TEST_CASE("long rows taken side by side equal those taken one by one") {
  const uint32_t width = GENERATE(63, 64, 65, 79, 80, 81, 784);
  const uint32_t count = GENERATE(7, 8, 9, 43);
  const Threads threads(GENERATE(1, 3));
  const Tensor source = counting({50, width}, 1);
  Random random(width + count);
  std::vector<uint32_t> rows(count);
  std::vector<int32_t> expected;
  for (uint32_t& row : rows) {
    row = random.one_in(20) ? kNoRow : random.below(50);
    for (uint32_t i = 0; i < width; ++i) {
      expected.push_back(row == kNoRow ? 0 : source.values<int32_t>()[(row * width) + i]);
    }
  }
  CHECK(std::ranges::equal(take_rows(source, rows).values<int32_t>(), expected));
}

TEST_CASE("lists of any length are padded as by a plain loop, in order or picked") {
  constexpr uint32_t kLists = 150;
  constexpr int32_t kFill = -7;
  const uint32_t longest = GENERATE(1, 13, 140, 600);
  const bool is_picked = GENERATE(false, true);
  const DenseOptions options{.dtype = GENERATE(DType::kInt32, DType::kInt64),
                             .fill = Tensor::scalar(DType::kInt32, kFill),
                             .max_length = longest - (longest / 10),
                             .pad_side = GENERATE(Side::kLeft, Side::kRight),
                             .truncate_side = GENERATE(Side::kLeft, Side::kRight)};
  Random random(longest);
  Buffer<uint32_t> offsets(1, 0);
  std::vector<uint32_t> records;
  for (uint32_t i = 0; i < kLists; ++i) {
    offsets.push_back(offsets.back() + random.below(longest + 1));
    records.push_back(is_picked ? random.below(kLists) : i);
  }
  const Partition lists = Partition::from_offsets(std::move(offsets));
  const Leaf leaf{"x", kLists, {{lists, Leaf::Role::kList}}, counting({lists.size()})};

  const auto kept_of = [&](uint32_t record) {
    return std::min(lists.length(record), *options.max_length);
  };
  uint32_t width = 0;
  for (const uint32_t record : records) width = std::max(width, kept_of(record));
  std::vector<int32_t> expected;
  for (const uint32_t record : records) {
    const uint32_t kept = kept_of(record);
    const uint32_t first =
        options.truncate_side == Side::kLeft ? lists.start(record + 1) - kept : lists.start(record);
    const uint32_t padding = options.pad_side == Side::kLeft ? width - kept : 0;
    for (uint32_t i = 0; i < width; ++i) {
      expected.push_back(i - padding < kept ? static_cast<int32_t>(first + i - padding) : kFill);
    }
  }

  const auto [values, mask] = to_dense(leaf, options, records);
  CHECK(std::ranges::equal(convert(values, DType::kInt32).values<int32_t>(), expected));
  CHECK(std::ranges::equal(mask->values<bool>(), expected, {}, {},
                           [](int32_t value) { return value != kFill; }));
}

TEST_CASE("doubles become int64 exactly, on both sides of where adding a shift stops working") {
  const double edge = GENERATE(0.0, 1.0, 0x1p31, 0x1p50, 0x1p51, 0x1p52, 0x1p53, 0x1p63, 0x1p80,
                               std::numeric_limits<double>::infinity(), std::nan(""));
  for (const double sign : {1, -1}) {
    for (const double step : {-1.0, -0.5, -0.25, 0.0, 0x1p-60, 0.5, 1.0}) {
      const double value = sign * (edge + step);
      const std::vector<double> from = {3, value, -4, value, 5};
      std::vector<int64_t> to(from.size());
      const size_t done =
          Converter(DType::kFloat64, DType::kInt64)(from.data(), to.data(), to.size());
      const bool fits = value == std::trunc(value) && value >= -0x1p63 && value < 0x1p63;
      CAPTURE(value);
      REQUIRE(done == (fits ? to.size() : 1));
      for (size_t i = 0; i < done; ++i) CHECK(to[i] == static_cast<int64_t>(from[i]));
    }
  }
}

}  // namespace
}  // namespace tensornest::test::runs
