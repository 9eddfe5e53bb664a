#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "prensor/partitioned.h"
#include "prensor/prensor.h"
#include "tensor/tensor.h"

namespace tensornest {
class Matcher;
class Vocabulary;
}  // namespace tensornest

// What the steps of a calculation hand to each other. Copies of each share their buffers.
namespace tensornest::expression {

// Which rows to take, in order. Taking all as they are costs nothing, and shares the column.
class Picks {
 public:
  static Picks all() { return {}; }
  explicit Picks(Buffer<uint32_t> rows) : state_(std::make_shared<State>(std::move(rows))) {}
  // The parents that own the elements of `kept`. They are listed only if rows() is called.
  static Picks owners_of(const Partition& kept);

  bool is_all() const noexcept { return state_ == nullptr; }
  // Unless is_all(). Copies share what these three work out, so one thread at a time may call them.
  std::span<const uint32_t> rows() const;
  Tensor take(const Tensor& values) const;
  Partition take(const Partition& level) const;

 private:
  struct State {
    explicit State(Buffer<uint32_t> listed) : rows(std::move(listed)) {}

    Buffer<uint32_t> rows;
    std::optional<Partition> unlisted;
    uint32_t sparse_level_count = 0;  // that have been taken
    Buffer<uint64_t> inverse;
  };

  Picks() = default;

  std::shared_ptr<State> state_;
};

// The way from the records to some elements, so that an error can name the record.
struct Trail {
  std::vector<Partition> levels;

  uint32_t record_of(size_t element) const noexcept;
  // Names the record between the two texts, but not for a constant, which has no levels.
  [[noreturn]] void refuse(size_t element, std::string_view before, std::string_view after) const;
};

using Tensors = std::vector<Tensor>;
using MatcherPtr = std::shared_ptr<const Matcher>;
using VocabularyPtr = std::shared_ptr<const Vocabulary>;
using Value = std::variant<std::monostate, Partition, Picks, Trail, Tensor, Tensors, Partitioned,
                           ColumnPtr, MatcherPtr, VocabularyPtr, std::string>;

// Records travel as a column of objects.
ColumnPtr as_column(const Prensor& prensor);
Prensor as_prensor(const Column& objects);

}  // namespace tensornest::expression
