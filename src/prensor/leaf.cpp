#include "prensor/leaf.h"

#include <utility>

#include "tensor/convert.h"
#include "tensor/take.h"

namespace tensornest {
namespace {

Tensor checked_values(const Column& column, const std::string& name, std::optional<DType> dtype) {
  if (column.kind == Column::Kind::kObject) {
    std::string hint;
    if (!column.fields.entries().empty()) {
      hint = interpolate("; name one of its fields, such as {}.{}", name,
                         path_to_text({&column.fields.entries().front().name, 1}));
    }
    fail(Code::kInvalidArgument, "{} holds objects, not values{}", name, hint);
  }
  if (!column.values) return Tensor::zeros(dtype.value_or(DType::kFloat32), {0});

  if (dtype && *dtype != DType::kString && !column.json_reason.empty()) {
    fail(Code::kInvalidArgument, "cannot give {}: {}", *dtype, column.json_reason);
  }
  return *column.values;
}

}  // namespace

uint32_t Leaf::record_of(size_t step_count, uint32_t element) const noexcept {
  while (step_count > 0) element = steps[--step_count].partition.parent_of(element);
  return record_numbers.empty() ? element : record_numbers[element];
}

Leaf leaf_at(const Prensor& prensor, const Path& path, std::optional<DType> dtype) {
  const std::vector<const Column*> columns = prensor.columns_along(path);
  const std::string name = path_to_text(path);
  Leaf leaf{.name = name,
            .record_count = prensor.size(),
            .values = checked_values(*columns.back(), name, dtype)};
  for (const Column* column : columns) {
    for (const Partition& list : column->lists) leaf.steps.push_back({list, Leaf::Role::kList});
    leaf.steps.push_back(
        {column->present, column->repeated() ? Leaf::Role::kNullable : Leaf::Role::kOptional});
  }
  return leaf;
}

Leaf take_records(const Leaf& leaf, std::span<const uint32_t> records) {
  std::vector<Leaf::Step> steps;
  Buffer<uint32_t> taken = Buffer<uint32_t>::copy_of(records);
  for (const auto& [partition, role, known_length] : leaf.steps) {
    steps.push_back({partition.take(taken), role, known_length});
    if (!partition.is_identity()) taken = partition.elements_of(taken, steps.back().partition);
  }
  std::vector<uint32_t> numbers(records.size());
  std::ranges::transform(records, numbers.begin(),
                         [&](uint32_t record) { return leaf.record_of(0, record); });
  return {.name = leaf.name,
          .record_count = checked_size(records.size()),
          .steps = std::move(steps),
          .values = take_rows(leaf.values, taken),
          .record_numbers = std::move(numbers)};
}

Tensor fill_as(const std::optional<Tensor>& fill, DType dtype) {
  if (!fill) return Tensor::zeros(dtype, {});
  if (fill->dtype() == dtype) return *fill;
  Tensor converted(dtype, {});
  if (is_text(dtype) || is_text(fill->dtype()) ||
      Converter(fill->dtype(), dtype)(fill->bytes().data(), converted.mutable_bytes().data(), 1) ==
          0) {
    fail(Code::kInvalidArgument, "fill is {}, which does not fit {}", element_to_text(*fill, 0),
         dtype);
  }
  return converted;
}

Converter converter_for(const Leaf& leaf, DType dtype) {
  const DType stored = leaf.values.dtype();
  if (is_text(stored) || is_text(dtype)) {
    fail(Code::kInvalidArgument, "{} is {}, which does not convert to {}", leaf.name, stored,
         dtype);
  }
  return {stored, dtype};
}

Tensor values_as(const Leaf& leaf, DType dtype) {
  if (dtype == leaf.values.dtype()) return leaf.values;
  const Converter converter = converter_for(leaf, dtype);
  Tensor result(dtype, leaf.values.shape());
  const size_t done =
      converter(leaf.values.bytes().data(), result.mutable_bytes().data(), result.size());
  if (done < result.size()) fail_misfit(leaf, done, dtype);
  return result;
}

void fail_misfit(const Leaf& leaf, size_t value_index, DType dtype) {
  const size_t row = value_index / (leaf.values.size() / leaf.values.shape()[0]);
  fail(Code::kInvalidArgument, "{} has {} in record {}, which does not fit {}", leaf.name,
       element_to_text(leaf.values, value_index),
       leaf.record_of(leaf.steps.size(), static_cast<uint32_t>(row)), dtype);
}

}  // namespace tensornest
