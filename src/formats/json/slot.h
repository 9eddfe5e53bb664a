#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/simd.h"
#include "base/text.h"
#include "formats/json/fragment.h"
#include "formats/json/key_predictor.h"
#include "formats/json/rules.h"

// The shredder's working tree. It lasts from block to block, so that its buffers and what it has
// learned of the key order stay warm.
namespace tensornest::json {

struct Slot;

// Threads make their trees at the same time, from one heap. What each writes for every value has
// cache lines of its own, or two would be no faster than one.
class alignas(kCacheLine) Lane {
 public:
  uint32_t size() const noexcept { return size_; }
  // For text and lists, whose words are running totals.
  uint32_t total() const noexcept {
    return size_ == 0 ? 0 : static_cast<uint32_t>(words_[size_ - 1]);
  }
  Buffer<char>& text() noexcept { return text_; }

  void push(uint32_t position, uint64_t word) {
    const uint32_t index = size_;
    if (index == positions_.size()) [[unlikely]] {
      grow();
    }
    positions_[index] = position;
    words_[index] = word;
    size_ = index + 1;
  }
  // Takes what was appended to text() as one value.
  void push_text(uint32_t position) { push(position, text_.size()); }

  // Forgets the values at `position` and after.
  void truncate(uint32_t position) noexcept;
  // The contents of the lane for `trait`, as `dtype`. The lane must then be truncated to nothing.
  Piece take_piece(Trait trait, DType dtype, uint32_t position_count);

 private:
  void grow();

  uint32_t size_ = 0;
  Buffer<uint32_t> positions_;
  Buffer<uint64_t> words_;
  Buffer<char> text_;
};

using KeyPredictor = KeyPredictorOf<Slot>;

// The fields of an object by name. A hash table with bounded probing answers nearly always; the
// map behind it keeps keys chosen to collide from making that quadratic.
class FieldIndex {
 public:
  // `key` is followed by at least 8 readable bytes.
  Slot* find(std::string_view key) const noexcept;
  Slot& add(std::unique_ptr<Slot> field);
  size_t size() const noexcept { return by_name_.size(); }

 private:
  void remember(Slot& field) noexcept;

  std::map<std::string_view, std::unique_ptr<Slot>, NameOrder> by_name_;
  std::vector<Slot*> table_;
};

struct alignas(kCacheLine) Slot {
  enum class Mode : uint8_t {
    kShred,
    kSkip,      // left out by `paths`
    kJsonText,  // declared as JSON text
  };
  struct Members {
    // A key was not predicted, in one of so many objects of this fragment.
    void note_miss(uint32_t object_count);
    // The order may be regular from here on, and finding out costs little.
    void end_fragment() noexcept {
      misses = 0;
      is_in_any_order = false;
    }

    KeyPredictor first;
    FieldIndex fields;
    bool is_in_any_order = false;  // so `by_text` predicts, in place of each key's successors
    KeyTableOf<Slot> by_text;
    uint64_t misses = 0;
  };

  // The slot of the records.
  explicit Slot(const Rule& records);
  // The slot of a field or, with no name, of list elements.
  Slot(Slot& owner, std::optional<std::string_view> field_name);

  Lane& lane(Trait trait) noexcept { return *lanes[index_of(trait)]; }
  uint32_t position_count() const noexcept;
  Path path() const;

  // Read for every value.
  Traits seen = 0;  // since the last fragment; a lane exists for each that has one
  Mode mode = Mode::kShred;
  std::optional<DType> dtype;                 // declared
  uint32_t whole_numbers_below = UINT32_MAX;  // these fit the dtype with no other check
  uint64_t last_object = 0;  // the serial number of the last object that had this field
  KeyPredictor next;
  std::array<std::unique_ptr<Lane>, kLaneCount> lanes;
  std::unique_ptr<Members> members;
  std::unique_ptr<Slot> elements;
  double lowest = 0;  // of a declared integer dtype
  double highest = 0;

  Slot* parent = nullptr;
  bool is_element = false;
  bool keeps_null_fields = false;
  std::string name;
  uint32_t name_hash = 0;
  uint32_t depth = 0;       // the lists and objects around its values
  uint32_t list_depth = 0;  // those of them that are lists of the same field
  const Rule* rule = nullptr;
  Traits refused = 0;
  Traits null_traits = 0;  // what a null shows
  uint32_t fragment_index = 0;
};

}  // namespace tensornest::json
