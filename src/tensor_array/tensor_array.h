#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "tensor/pieces.h"
#include "tensor_array/pages.h"

namespace tensornest {

// Where a value's bytes go, in order. JS reads this layout.
struct Extent {
  char* data;
  size_t size;
};
using Room = std::vector<Extent>;

// A value on its way into an array, borrowed for one call.
struct Incoming {
  Incoming(const Tensor& value) : dtype(value.dtype()), shape(value.shape()), tensor(&value) {}
  // Numbers that are not in the heap yet. The call fills `destination`, and the caller copies
  // them there before it uses the array again.
  Incoming(DType value_dtype, const Shape& value_shape, Room& destination)
      : dtype(value_dtype), shape(value_shape), room(&destination) {}

  DType dtype;
  const Shape& shape;
  const Tensor* tensor = nullptr;
  Room* room = nullptr;
};

// Numbered slots, each written once with a tensor. A call that throws changes nothing.
class TensorArray {
 public:
  struct Options {
    DType dtype = DType::kFloat32;
    uint32_t size = 0;
    bool dynamic_size = false;
    bool clear_after_read = true;
    bool infer_shape = true;
    std::optional<PartialShape> element_shape;
    bool zero_fill = false;
    bool overwrite = false;
  };

  explicit TensorArray(Options options);

  DType dtype() const noexcept { return options_.dtype; }
  uint32_t size() const noexcept { return static_cast<uint32_t>(slots_.size()); }
  // The shape that every value must have, once all of it is declared or inferred.
  const std::optional<Shape>& known_shape() const noexcept { return known_shape_; }

  void write(int64_t index, const Incoming& value);
  // The same for numbers of the known shape. Returns where the caller is to copy them.
  char* write_known(int64_t index);
  void scatter(std::span<const int64_t> indices, const Incoming& values);
  void unstack(const Incoming& values);
  void split(const Incoming& values, std::span<const int64_t> lengths);

  // Reading is these two steps, so that a caller can fail between them and change nothing.
  Pieces peek(int64_t index) const;
  void mark_read(uint32_t index) noexcept;
  Tensor read(int64_t index);

  // None of these clears. Pieces are to be copied before the next write.
  Pieces gather(std::span<const int64_t> indices) const;
  Pieces stack() const;
  Pieces concat() const;

 private:
  enum class State : uint8_t { kUnwritten, kWritten, kReadAsZeros, kCleared };
  struct Slot {
    Row row;
    State state = State::kUnwritten;
  };
  using IndexAt = FunctionRef<int64_t(uint32_t)>;

  // Writing, in write.cpp.
  void check_dtype(const Incoming& value, std::optional<int64_t> index) const;
  void check_rows(const Incoming& values) const;
  void check_shape(const Shape& shape, std::optional<int64_t> index) const;
  void check_index(int64_t index) const;
  void check_unused(int64_t index) const;
  void store_rows(uint32_t count, IndexAt index_at, const Incoming& values);
  template <class Index, class ShapeAt>
  void store(uint32_t count, Index index_at, ShapeAt shape_at, bool is_one_shape,
             const Incoming& values);
  // What the array knows of its values' shape, made ahead so that taking it on cannot fail.
  struct ShapeRule {
    PartialShape sizes;
    std::optional<Shape> known;
  };
  static ShapeRule rule_for(PartialShape sizes);
  std::optional<ShapeRule> infer_from(const Shape& shape, bool is_length_free = false) const;
  void adopt(std::optional<ShapeRule> rule) noexcept;

  // Reading, in read.cpp. `zeros` is made when an unwritten slot first needs it.
  const Row& row_at(int64_t index, Row& zeros) const;
  void check_room_for(uint32_t count) const;
  std::optional<Shape> empty_concat_shape() const;
  Pieces stack_rows(uint32_t count, IndexAt index_at) const;

  Options options_;  // its element_shape takes on what is inferred
  bool has_inferred_ = false;
  std::optional<Shape> known_shape_;
  std::vector<Slot> slots_;
  PageAllocator pages_;
};

}  // namespace tensornest
