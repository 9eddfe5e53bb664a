#include "lookup/keys.h"

#include <algorithm>
#include <utility>

#include "tensor/take.h"

namespace tensornest {

void KeyType::check() const {
  if (dtype != DType::kInt32 && dtype != DType::kInt64 && dtype != DType::kUint64 &&
      dtype != DType::kString) {
    fail(Code::kInvalidArgument, "keyDtype must be int32, int64, uint64 or string, got {}", dtype);
  }
  if (shape.size() > 1 || element_count(shape, sizeof(int64_t)) == 0) {
    fail(Code::kInvalidArgument, "keyShape must be [] or [n] with n above 0, got {}",
         to_text(shape));
  }
  if (is_text(dtype) && !shape.empty()) {
    fail(Code::kInvalidArgument, "string keys are scalars, but keyShape is {}", to_text(shape));
  }
}

Keys::Keys(const KeyType& type, Tensor tensor)
    : type_(type), tensor_(std::move(tensor)), shape_(tensor_.shape()) {
  if (tensor_.dtype() != type.dtype) {
    fail(Code::kInvalidArgument, "the keys are {}, expected {}", tensor_.dtype(), type.dtype);
  }
  // An empty JS array has no second axis to show.
  if (!type.shape.empty() && shape_ != Shape{0}) {
    if (shape_.empty() || shape_.back() != type.shape[0]) {
      fail(Code::kInvalidArgument, "the keys have shape {}, which does not end in keyShape {}",
           to_text(shape_), to_text(type.shape));
    }
    shape_.pop_back();
  }
  size_ = element_count(shape_);
}

Keys Keys::take(std::span<const uint32_t> positions) const {
  Shape rows = type_.shape;
  rows.insert(rows.begin(), size_);
  return {type_, take_rows(tensor_.reshaped(rows), positions)};
}

std::string Keys::describe(uint32_t position) const {
  constexpr size_t kMostShown = 8;
  const size_t length = element_count(type_.shape);
  std::string text;
  for (size_t i = 0; i < std::min(length, kMostShown); ++i) {
    text += (i == 0 ? "" : ", ") + element_to_text(tensor_, (position * length) + i);
  }
  if (!type_.shape.empty()) text = interpolate(length > kMostShown ? "[{}, …]" : "[{}]", text);
  return interpolate("the key {}{}", text, place_to_text(position, shape_));
}

}  // namespace tensornest
