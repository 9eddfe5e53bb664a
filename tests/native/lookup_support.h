#pragma once

#include <string>
#include <vector>

#include "lookup/lookup_table.h"
#include "support.h"
#include "tensor/convert.h"
#include "tensor/rearrange.h"

namespace tensornest::test {

inline Tensor filled(DType dtype, const Shape& shape, int64_t value) {
  return broadcast_to(convert(int64s({value}).reshaped({}), dtype), shape);
}

inline LookupTable::Options table_options(KeyType key_type, std::vector<Tensor> defaults) {
  LookupTable::Options options{.key_type = std::move(key_type), .hash_seed = 1};
  for (size_t i = 0; i < defaults.size(); ++i) options.defaults.paths.push_back(to_text(i));
  options.batch_axes.resize(defaults.size());
  options.defaults.leaves = std::move(defaults);
  return options;
}

// A distinct key of any type for each number. Text is of every length around that of a cell.
inline Tensor keys_for(const KeyType& type, const std::vector<int64_t>& numbers) {
  const uint32_t count = numbers.size();
  if (is_text(type.dtype)) {
    return make_text_tensor(type.dtype, {count}, [&](size_t i) {
      return std::string(numbers[i] % 20, '\0') + (numbers[i] < 20 ? "" : to_text(numbers[i]));
    });
  }
  Tensor keys = convert(Tensor::vector<int64_t>(DType::kInt64, numbers), type.dtype);
  if (type.shape.empty()) return keys;
  return stack(std::vector{filled(type.dtype, {count}, 7), keys}, 1);
}

}  // namespace tensornest::test
