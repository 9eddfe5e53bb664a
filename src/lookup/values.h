#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lookup/payloads.h"
#include "lookup/text_cell.h"
#include "nest/nest.h"
#include "tensor/take.h"
#include "tensor/tensor.h"

namespace tensornest {

// Where the axes of the keys go in a batch of values.
enum class Batching : uint8_t {
  kAtBatchAxis,
  kFirst,  // whatever the leaf's batch axis is
};

// The leaves of one value, end to end in a row's payload, so that a key and all its leaves are
// neighbours in memory. An element of text is a TextCell.
class ValueLayout {
 public:
  struct Leaf {
    std::string path;
    Tensor fallback;
    uint32_t batch_axis;
    size_t offset;
    size_t bytes;

    Shape shape_for(const Shape& keys_shape, Batching batching) const;
    // In a batch, each key's value is cut into this many runs, which lie apart.
    size_t run_count(Batching batching) const noexcept;
  };

  // `batch_axes` has one for each leaf.
  ValueLayout(const Nest<Tensor>& defaults, std::span<const uint32_t> batch_axes);

  std::span<const Leaf> leaves() const noexcept { return leaves_; }
  size_t bytes() const noexcept { return bytes_; }
  bool has_text() const noexcept { return has_text_; }
  // Frees the text of a payload.
  void release(const char* payload) const noexcept;

  // Throws, with the path of the leaf, unless `values` has a value for each key.
  void check(std::span<const Tensor> values, const Shape& keys_shape, Batching batching) const;

 private:
  std::vector<Leaf> leaves_;
  size_t bytes_ = 0;
  bool has_text_ = false;
};

// Copies payloads into a batch of values. kNoRow gives the defaults.
class ValueReader {
 public:
  ValueReader(const ValueLayout& layout, const Payloads& payloads, Shape keys_shape,
              Batching batching);

  // Reads the numbers of the keys from `first` on. Threads may read different keys at once.
  void read(size_t first, std::span<const uint32_t> rows) noexcept;
  // Adds the text, given the rows of all keys.
  std::vector<Tensor> finish(std::span<const uint32_t> rows) &&;

 private:
  const ValueLayout& layout_;
  const Payloads& payloads_;
  Shape keys_shape_;
  size_t key_count_;
  Batching batching_;
  std::vector<Tensor> values_;
};

// Copies a batch of values into payloads. It gets all its memory when it is made, so that writing
// cannot fail half way.
class ValueWriter {
 public:
  ValueWriter(const ValueLayout& layout, std::span<const Tensor> values, const Shape& keys_shape,
              Batching batching);

  // `rows` has one for each key, or kNoRow to skip it. Where a row repeats, the last value stays.
  // Payloads from `first_new_row` on are unset.
  void write(Payloads& payloads, std::span<const uint32_t> rows, uint32_t first_new_row) noexcept;

 private:
  // Holds the new text until it is written, and then the old.
  struct OwnedCells {
    Buffer<TextCell> cells;
    ~OwnedCells();
  };

  void write_share(Payloads& payloads, std::span<const uint32_t> rows, uint32_t share,
                   uint32_t share_count) noexcept;

  const ValueLayout& layout_;
  std::span<const Tensor> values_;
  Batching batching_;
  OwnedCells text_;
};

}  // namespace tensornest
