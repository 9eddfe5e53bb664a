#pragma once

#include <string>
#include <vector>

#include "dataset/pack.h"
#include "dataset/reading.h"
#include "dataset/sources.h"
#include "support.h"

namespace tensornest::test::datasets {

using namespace dataset;
using dataset::Values;  // and not that of formats
using Indices = std::vector<uint64_t>;
using Mode = Reading::Mode;

inline Values stacked(const Dataset& dataset, Selection selection, Mode mode = Mode::kStacked) {
  return std::get<Values>(Reading(dataset, mode, std::move(selection)).finish().at(0));
}

inline Dataset mapped(uint64_t count) {
  return from_computed({count}, std::make_shared<Computed>(0, 0, 0));
}

inline Selection at(std::initializer_list<uint64_t> indices) {
  return Selection::of(vector_of(DType::kUint64, indices));
}

inline std::string shown(const Values& values) {
  std::string text;
  for (const Value& value : values) {
    if (!text.empty()) text += "; ";
    text += std::visit([](const auto& form) { return show(form.values); }, value);
    if (const auto* const ragged = std::get_if<Ragged>(&value)) {
      for (const Tensor& splits : ragged->row_splits) text += " split by " + show(splits);
    } else if (const auto* const sparse = std::get_if<Sparse>(&value)) {
      text += " at " + show(sparse->indices) + " in " + show(sparse->dense_shape);
    }
  }
  return text;
}

// One epoch of a dataset of uint64 scalars.
inline Indices listed(const Dataset& dataset, uint64_t epoch = 0) {
  const Values values = stacked(dataset, Selection::run(epoch, 0, dataset.length().count));
  const auto indices = std::get<Padded>(values.at(0)).values.values<uint64_t>();
  return {indices.begin(), indices.end()};
}

inline Dataset lists_of(std::string_view json, Feature::Form form,
                        const DenseOptions& options = {}) {
  const std::vector<uint32_t> leaves =
      form == Feature::Form::kDense ? std::vector{0U, 1U} : std::vector{0U};
  return from_records(from_json(json), {{{{"v"}}, form, options}}, leaves);
}

// Rows of a dataset of one list, and their segments.
inline Dataset packed(const Dataset& lists, std::span<const uint32_t> lengths, uint32_t length) {
  const auto in = [](const Tensor& index) -> LookUp {
    return [index](std::span<uint32_t> positions) {
      for (uint32_t& position : positions) position = index.values<uint32_t>()[position];
    };
  };
  const auto [members, starts] = plan_rows(lengths, length);
  const Dataset sorted = pick(lists, lengths.size(), in(sort_by_length(lengths).order));
  return pack(pick(sorted, members.size(), in(members)),
              {checked_size(starts.size() - 1), in(starts)},
              {length, {Packing::Role::kList, Packing::Role::kSegments}, DType::kInt32});
}

inline constexpr std::string_view kLists = R"({"v":[1,2,3]} {"v":[4]} {} {"v":[5,6]})";

}  // namespace tensornest::test::datasets
