#include "sweep.h"
#include "tensor_array/scan.h"

namespace tensornest::test::arrays {
namespace {

using Indices = std::vector<int64_t>;

// Each slot's value or why it has none, the shape that is known, and what a later write does.
std::string use_up(TensorArray& array) {
  std::string text = array.known_shape() ? to_text(*array.known_shape()) : "any shape";
  text += error_of([&] { array.write(array.size(), sample(array.dtype(), {2}, 90)); });
  for (uint32_t i = 0; i < array.size(); ++i) {
    const std::string error = error_of([&] { text += show(array.peek(i).join()); });
    text += error;
  }
  return text;
}

TEST_CASE("an array that runs out of memory is unchanged") {
  const DType dtype = GENERATE(DType::kInt32, DType::kString);
  const bool is_written = GENERATE(false, true);
  CAPTURE(to_text(dtype), is_written);
  const Tensor one = sample(dtype, {2}, 10);
  const Tensor rows = sample(dtype, {3, 2}, 20);
  const Tensor flat = sample(dtype, {6}, 30);
  // A new array has a shape to infer. A written one has a value to overwrite in place.
  const auto make = [&] {
    auto array = std::make_unique<TensorArray>(TensorArray::Options{.dtype = dtype,
                                                                    .size = 2,
                                                                    .dynamic_size = true,
                                                                    .infer_shape = !is_written,
                                                                    .overwrite = is_written});
    if (is_written) array->write(1, sample(dtype, {2}, 0));
    return array;
  };
  const auto swept = [&](auto change) { return sweep_change(make, change, use_up); };

  CHECK(swept([&](TensorArray& array) { array.write(2, one); }) == kNoFlaw);
  CHECK(swept([&](TensorArray& array) { array.write(1, one); }) == kNoFlaw);
  CHECK(swept([&](TensorArray& array) { array.unstack(rows); }) == kNoFlaw);
  CHECK(swept([&](TensorArray& array) { array.scatter(Indices{1, 4, 0}, rows); }) == kNoFlaw);
  CHECK(swept([&](TensorArray& array) { array.split(flat, Indices{2, 2, 2}); }) == kNoFlaw);
  CHECK(swept([&](TensorArray& array) { array.split(flat, Indices{1, 2, 3}); }) == kNoFlaw);
  if (is_written) CHECK(swept([&](TensorArray& array) { array.read(1); }) == kNoFlaw);
  if (is_text(dtype)) return;
  const auto write_from_outside = [&](TensorArray& array) {
    Room room;
    array.unstack({dtype, rows.shape(), room});
    for (const auto [data, size] : room) std::fill_n(data, size, 1);
  };
  CHECK(swept(write_from_outside) == kNoFlaw);
}

TEST_CASE("a write of the known shape that runs out of memory leaves its slot unwritten") {
  const auto make = [] {
    return std::make_unique<TensorArray>(TensorArray::Options{
        .dtype = DType::kInt8, .size = 1, .dynamic_size = true, .element_shape = PartialShape{2}});
  };
  const int64_t index = GENERATE(0, 3);
  const auto write = [&](TensorArray& array) { std::fill_n(array.write_known(index), 2, 1); };
  CHECK(sweep_change(make, write, use_up) == kNoFlaw);
}

TEST_CASE("reading an array leaks nothing") {
  const DType dtype = GENERATE(DType::kInt32, DType::kString);
  TensorArray array({.dtype = dtype, .size = 3, .zero_fill = true});
  array.unstack(sample(dtype, {2, 2}, 0));
  CHECK(sweep_work([&] { return array.stack().join(); }) == kNoFlaw);
  CHECK(sweep_work([&] { return array.concat().join(); }) == kNoFlaw);
  CHECK(sweep_work([&] { return array.gather(Indices{2, 0}).join(); }) == kNoFlaw);
}

TEST_CASE("a scan that runs out of memory leaks nothing, and leaves its observations") {
  const Nest<Tensor> leaves{{"x", "word"}, {counting({2, 2}), sample(DType::kString, {2, 2}, 0)}};
  const Tensor lengths = int64s({2, 1});
  CHECK(sweep_work([&] { return Observations(leaves, lengths, 1).mask(1); }) == kNoFlaw);

  const Observations observations(leaves, lengths, 1);
  const auto run = [&] {
    Scan scan(observations, {{"state"}, {counting({2})}}, {0});
    for (uint32_t step = 0; step < observations.step_count(); ++step) {
      const Nest<Tensor> input =
          observations.read(step).map([](const Pieces& leaf, size_t) { return leaf.join(); });
      scan.advance({input.leaves[0]}, input);
    }
    return std::vector{scan.state().leaves[0], scan.outputs().leaves[1].join()};
  };
  CHECK(sweep_work(run) == kNoFlaw);
}

}  // namespace
}  // namespace tensornest::test::arrays
