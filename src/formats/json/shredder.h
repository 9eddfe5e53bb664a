#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/function_ref.h"
#include "formats/json/fragment.h"
#include "formats/json/lexer.h"
#include "formats/json/slot.h"

namespace tensornest::json {

// Turns the text of records into lanes in one pass, validating as it goes. One thread's.
class Shredder {
 public:
  // A state between records to go back to, valid until the next fragment is taken.
  struct Mark {
    uint32_t record_count;
    size_t sighting_count;
  };

  // Borrows `records`, and reports failures through `lexer`.
  Shredder(const Rule& records, Lexer& lexer);

  // Adds the record that starts at `p` and returns its end. On failure it returns null and may
  // have added a part, which roll_back removes. After a misfit, `misfit_end` is the record's end.
  const char* add_record(const char* p, const char*& misfit_end);

  Mark mark() const noexcept;
  // Takes time in proportion to live_lane_count().
  void roll_back(Mark mark) noexcept;
  size_t live_lane_count() const noexcept { return sightings_.size(); }

  // Hands over the records added so far. `line_of` is asked about places in ascending order.
  Fragment take_fragment(FunctionRef<uint64_t(const char*)> line_of);

 private:
  struct Sighting {
    Slot* slot;
    Trait trait;
    const char* at;
  };

  const char* add_record_with_duplicates(const char* begin, const char* end);
  const char* value(const char* p, Slot& slot, uint32_t position);
  const char* object(const char* p, Slot& slot, uint32_t position);
  template <bool kIsInAnyOrder>
  const char* members(const char* p, Slot& slot, uint32_t position);
  [[gnu::noinline]] const char* members_in_any_order(const char* p, Slot& slot, uint32_t position);
  [[gnu::noinline]] const char* unpredicted_member(const char* p, Slot& slot, bool is_first,
                                                   KeyPredictor& predictor);
  const char* list(const char* p, Slot& slot, uint32_t position);
  [[gnu::noinline]] static const char* fractions(const char* p, Slot& slot, uint32_t position);
  const char* number(const char* p, Slot& slot, uint32_t position);
  [[gnu::noinline]] const char* long_number(const char* p, Slot& slot, uint32_t position);
  const char* add_number(const char* p, const char* end, Number number, Slot& slot,
                         uint32_t position);
  bool add_double(const char* p, double value, Traits facts, Slot& slot, uint32_t position);
  [[gnu::noinline]] const char* unusual_number(const char* p, const char* end, Number::Form form,
                                               double value, uint64_t bits, Slot& slot,
                                               uint32_t position);
  [[gnu::noinline]] const char* unusual_value(const char* p, Slot& slot, uint32_t position);
  [[gnu::noinline]] const char* converted_string(const char* p, Slot& slot, uint32_t position);
  [[gnu::noinline]] const char* bool_as_string(const char* p, Slot& slot, uint32_t position);
  const char* json_text(const char* p, Slot& slot, uint32_t position);

  // Notes that the value at `at` shows `traits`. False, with a failure, if the slot refuses it.
  bool show(Slot& slot, Traits traits, const char* at) {
    return (slot.seen & traits) == traits || show_first(slot, traits, at);
  }
  [[gnu::noinline]] bool show_first(Slot& slot, Traits traits, const char* at);
  [[gnu::cold, gnu::noinline]] const char* fail_duplicate_key(const char* at);
  [[gnu::cold]] const char* fail_misfit(const Slot& slot, const char* at, std::string_view found);
  void forget_last_sighting() noexcept;

  const Rule& rules_;
  Lexer& lexer_;
  std::unique_ptr<Slot> records_;
  std::vector<Sighting> sightings_;  // a parent's lane comes before those of its children
  Buffer<char> unescaped_;
  Slot* found_field_ = nullptr;
  size_t slot_count_ = 0;
  size_t live_field_count_ = 0;
  uint64_t object_count_ = 0;
};

}  // namespace tensornest::json
