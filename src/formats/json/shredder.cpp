#include "formats/json/shredder.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/limits.h"
#include "base/utf8.h"
#include "formats/json/duplicate_keys.h"
#include "formats/json/fraction.h"
#include "formats/json/from_text.h"

namespace tensornest::json {
namespace {

bool is_field_with_values(const Slot& slot) {
  return slot.parent != nullptr && !slot.is_element && (slot.seen & kLaneTraits) != 0;
}

bool fits_declared_integer(const Slot& slot, Number::Form form, double value) {
  // 9007199254740993.0 has been rounded to 2^53.
  const bool is_exact = form == Number::Form::kSmall || std::abs(value) < 0x1p53;
  return is_exact && value >= slot.lowest && value <= slot.highest && value == std::trunc(value);
}

bool takes_fractions(const Slot& slot) {
  constexpr Traits kShown = bit(Trait::kNumber) | bit(Trait::kFraction);
  return (slot.seen & kShown) == kShown && (!slot.dtype || is_float(*slot.dtype));
}

// The start of a value, for messages.
std::string_view shortened(std::string_view text) {
  size_t size = std::min<size_t>(text.size(), 40);
  while (size < text.size() && is_utf8_continuation(text[size])) --size;
  return text.substr(0, size);
}

std::string describe_declaration(const Slot& slot) {
  const FieldSchema& declared = *slot.rule->declared;
  if (slot.dtype) return declared.time ? to_text(*declared.time) : to_text(*slot.dtype);
  if (slot.list_depth < declared.list_depth) return "a list";
  return declared.has_fields ? "an object" : "a value that is not a list";
}

}  // namespace

Shredder::Shredder(const Rule& records, Lexer& lexer)
    : rules_(records), lexer_(lexer), records_(std::make_unique<Slot>(records)) {}

const char* Shredder::add_record(const char* p, const char*& misfit_end) {
  const Mark start = mark();
  if (*p == '{') {
    if (const char* const end = object(p, *records_, start.record_count)) return end;
    const Failure::Kind kind = lexer_.failure().kind;
    if (kind == Failure::Kind::kSyntax || kind == Failure::Kind::kLimit) return nullptr;
  }

  misfit_end = lexer_.skip_value(p, 0);
  if (*p != '{') {
    if (misfit_end == nullptr && lexer_.failure().at != p) return nullptr;
    lexer_.fail_expecting(p, "a record, which is an object in { }");
    if (starts_with(p, "[[")) lexer_.failure().cause += R"(; for rows, set orient: "values")";
    if (misfit_end != nullptr) lexer_.failure().kind = Failure::Kind::kMisfit;
    return nullptr;
  }
  if (misfit_end == nullptr) return nullptr;
  // A misfit comes here too, because a later duplicate of its key may replace it.
  roll_back(start);
  return add_record_with_duplicates(p, misfit_end);
}

const char* Shredder::add_record_with_duplicates(const char* begin, const char* end) {
  const Mark start = mark();
  const Buffer<char> copy = blank_replaced_members(begin, end, lexer_);
  const auto in_original = [&](const char* at) { return begin + (at - copy.data()); };
  const bool added = object(copy.data(), *records_, start.record_count) != nullptr;
  for (size_t i = start.sighting_count; i < sightings_.size(); ++i) {
    sightings_[i].at = in_original(sightings_[i].at);
  }
  if (added) return end;
  lexer_.failure().at = in_original(lexer_.failure().at);
  return nullptr;
}

[[gnu::always_inline]] inline bool Shredder::add_double(const char* p, double value, Traits facts,
                                                        Slot& slot, uint32_t position) {
  if (!show(slot, bit(Trait::kNumber) | facts, p)) return false;
  slot.lane(Trait::kNumber).push(position, std::bit_cast<uint64_t>(value));
  return true;
}

// Whatever needs memory on the stack is left to other functions, so that the loops that this is
// inlined into have no frame to set up.
[[gnu::always_inline]] inline const char* Shredder::number(const char* p, Slot& slot,
                                                           uint32_t position) {
  if (const digits::Run whole = parse_small_whole_number(p);
      whole.count != 0 && whole.value < slot.whole_numbers_below) {
    const auto value = static_cast<double>(static_cast<int32_t>(whole.value));
    return add_double(p, value, 0, slot, position) ? p + whole.count : nullptr;
  }
  Number parsed;
  const char* const end = parse_short_number(p, parsed);
  if (end == nullptr) [[unlikely]] {
    return long_number(p, slot, position);
  }
  return add_number(p, end, parsed, slot, position);
}

const char* Shredder::long_number(const char* p, Slot& slot, uint32_t position) {
  Number parsed;
  const char* const end = lexer_.number_plainly(p, parsed);
  if (end == nullptr) return nullptr;
  // pandas writes NaN for a missing value of any type.
  if (*p == 'N' && (slot.dtype ? !is_float(*slot.dtype) : (slot.refused & kNumberLanes) != 0)) {
    return show(slot, slot.null_traits, p) ? end : nullptr;
  }
  return add_number(p, end, parsed, slot, position);
}

// A string in a field that is declared as something else.
const char* Shredder::converted_string(const char* p, Slot& slot, uint32_t position) {
  if (!slot.dtype) return fail_misfit(slot, p, describe(Trait::kString));
  unescaped_.truncate(0);
  const char* const end = lexer_.string(p, unescaped_);
  if (end == nullptr) return nullptr;
  const std::optional<Number> number = number_from_text({unescaped_.data(), unescaped_.size()},
                                                        *slot.dtype, slot.rule->declared->time);
  if (!number) return fail_misfit(slot, p, shortened({p, end}));
  return add_number(p, end, *number, slot, position);
}

[[gnu::always_inline]] inline const char* Shredder::add_number(const char* p, const char* end,
                                                               Number number, Slot& slot,
                                                               uint32_t position) {
  const bool is_double = number.form <= Number::Form::kFloat;
  const bool fits =
      !slot.dtype || is_float(*slot.dtype) ||
      (is_integer(*slot.dtype) && fits_declared_integer(slot, number.form, number.value));
  if (!is_double || !fits) [[unlikely]] {
    return unusual_number(p, end, number.form, number.value, number.bits, slot, position);
  }
  const Traits facts = (number.form == Number::Form::kFloat ? bit(Trait::kFraction) : 0) |
                       (number.value < 0 ? bit(Trait::kNegative) : 0);
  return add_double(p, number.value, facts, slot, position) ? end : nullptr;
}

// Integers past 2^53, and numbers that a declared dtype does not take as they are.
const char* Shredder::unusual_number(const char* p, const char* end, Number::Form form,
                                     double value, uint64_t bits, Slot& slot, uint32_t position) {
  const bool is_int64 = form == Number::Form::kInt64;
  const bool is_wide = is_int64 || form == Number::Form::kUint64;
  const bool is_negative = value < 0;
  Traits facts = is_negative ? bit(Trait::kNegative) : 0;
  Trait lane = is_int64 ? Trait::kInt64 : Trait::kUint64;

  if (!slot.dtype) {
    const uint64_t magnitude = is_negative ? 0 - bits : bits;
    if (!is_wide) {
      lane = Trait::kHugeInteger;
    } else if (std::bit_width(magnitude >> std::countr_zero(magnitude)) > 53) {
      facts |= bit(Trait::kInexactAsFloat);
    }
  } else if (slot.dtype == DType::kString) {
    lane = Trait::kString;
  } else if (slot.dtype == DType::kBool && (value == 0 || value == 1)) {
    lane = Trait::kBool;
    bits = value == 1 ? 1 : 0;
  } else if (is_float(*slot.dtype)) {
    lane = Trait::kNumber;
    bits = std::bit_cast<uint64_t>(value);
  } else if (slot.dtype == DType::kInt64
                 ? !is_int64
                 : slot.dtype != DType::kUint64 || !is_wide || is_negative) {
    return fail_misfit(slot, p, shortened({p, end}));
  }

  if (!show(slot, bit(lane) | facts, p)) return nullptr;
  if (is_text(natural_dtype(lane))) {
    slot.lane(lane).text().append({p, end});
    slot.lane(lane).push_text(position);
  } else {
    slot.lane(lane).push(position, bits);
  }
  return end;
}

// Takes the common kinds, inlined into the loops over members and over elements.
[[gnu::always_inline]] inline const char* Shredder::value(const char* p, Slot& slot,
                                                          uint32_t position) {
  const char first = *p;
  if (slot.mode == Slot::Mode::kShred) [[likely]] {
    if ((first >= '0' && first <= '9') || first == '-') return number(p, slot, position);
    if (first == '"') {
      if ((slot.seen & bit(Trait::kString)) == 0) [[unlikely]] {
        if ((slot.refused & bit(Trait::kString)) != 0) return converted_string(p, slot, position);
        if (!show_first(slot, bit(Trait::kString), p)) return nullptr;
      }
      Lane& lane = slot.lane(Trait::kString);
      p = lexer_.string(p, lane.text());
      if (p != nullptr) lane.push_text(position);
      return p;
    }
    if (first == '{') return object(p, slot, position);
    if (first == '[') return list(p, slot, position);
    const bool is_true = starts_with(p, "true");
    if (is_true | starts_with(p, "false")) {  // NOLINT: which of the two is a coin toss
      if ((slot.seen & bit(Trait::kBool)) == 0) [[unlikely]] {
        if (slot.dtype == DType::kString) return bool_as_string(p, slot, position);
        if (!show_first(slot, bit(Trait::kBool), p)) return nullptr;
      }
      slot.lane(Trait::kBool).push(position, is_true ? 1 : 0);
      return p + (is_true ? 4 : 5);
    }
  } else if ((slot.seen & bit(Trait::kSkipped)) != 0) {
    if (const char* const end = skip_plain_scalar(p)) return end;
  }
  return unusual_value(p, slot, position);
}

const char* Shredder::unusual_value(const char* p, Slot& slot, uint32_t position) {
  // A predicted key may be followed by more whitespace than it was before.
  if (is_space(*p)) return value(skip_space(p), slot, position);
  if (slot.mode == Slot::Mode::kSkip) {
    return show(slot, bit(Trait::kSkipped), p) ? lexer_.skip_value(p, slot.depth) : nullptr;
  }
  if (*p == 'n') return show(slot, slot.null_traits, p) ? lexer_.literal(p, "null") : nullptr;
  if (slot.mode == Slot::Mode::kJsonText) return json_text(p, slot, position);
  if (!lexer_.is_bytes(p)) return long_number(p, slot, position);

  // Declared bytes share one lane with the strings that they also accept.
  const Trait trait = slot.dtype == DType::kBytes ? Trait::kString : Trait::kBytes;
  if (!show(slot, bit(trait), p)) return nullptr;
  p = lexer_.bytes(p, slot.lane(trait).text());
  if (p != nullptr) slot.lane(trait).push_text(position);
  return p;
}

const char* Shredder::bool_as_string(const char* p, Slot& slot, uint32_t position) {
  if (!show(slot, bit(Trait::kString), p)) return nullptr;
  const char* const end = p + (*p == 't' ? 4 : 5);
  slot.lane(Trait::kString).text().append({p, end});
  slot.lane(Trait::kString).push_text(position);
  return end;
}

const char* Shredder::json_text(const char* p, Slot& slot, uint32_t position) {
  const char* const end = lexer_.skip_kept_value(p, slot.depth);
  if (end == nullptr || !show(slot, bit(Trait::kString), p)) return nullptr;
  Lane& lane = slot.lane(Trait::kString);
  while (p < end) {
    if (lexer_.is_bytes(p)) return fail_misfit(slot, p, "bytes");
    p = copy_token(p, end, lane.text());
  }
  lane.push_text(position);
  return end;
}

template <bool kIsInAnyOrder>
[[gnu::always_inline]] inline const char* Shredder::members(const char* p, Slot& slot,
                                                            uint32_t position) {
  Lane& objects = slot.lane(Trait::kObject);
  const uint32_t index = objects.size();
  objects.push(position, 0);
  const uint64_t serial = ++object_count_;

  KeyPredictor* predictor = &slot.members->first;
  while (true) {
    const auto is_first = [&, before = predictor] { return before == &slot.members->first; };
    if (kIsInAnyOrder) predictor = &slot.members->by_text.at(p, is_first());
    Slot* field = nullptr;
    if (const KeyPredictor::Guess* const guess = predictor->match(p)) [[likely]] {
      p += guess->length;
      field = guess->field;
    } else {
      p = unpredicted_member(p, slot, is_first(), *predictor);
      field = found_field_;
    }
    if (field == nullptr) return p;
    if (field->last_object == serial) [[unlikely]] {
      return fail_duplicate_key(p);
    }
    field->last_object = serial;
    p = value(p, *field, index);
    if (p == nullptr) return nullptr;
    predictor = &field->next;
  }
}

const char* Shredder::members_in_any_order(const char* p, Slot& slot, uint32_t position) {
  return members<true>(p, slot, position);
}

const char* Shredder::object(const char* p, Slot& slot, uint32_t position) {
  if (!show(slot, bit(Trait::kObject), p)) return nullptr;
  if (slot.members->is_in_any_order) return members_in_any_order(p, slot, position);
  return members<false>(p, slot, position);
}

// Reads up to the next value that has a slot, which becomes `found_field_`. That is null at the
// '}', and on failure.
const char* Shredder::unpredicted_member(const char* p, Slot& slot, bool is_first,
                                         KeyPredictor& predictor) {
  Slot*& field = found_field_ = nullptr;
  const char* const start = p;
  Lexer::Member member;
  for (bool is_next = true;; is_next = false) {
    p = lexer_.next_member(p, is_next && is_first, member);
    if (p == nullptr) return nullptr;
    if (!member.is_closed) field = slot.members->fields.find(member.key);
    if (!member.is_closed && field == nullptr) {
      auto added = std::make_unique<Slot>(slot, member.key);
      const bool is_key_only = added->rule == nullptr && (added->mode == Slot::Mode::kSkip ||
                                                          (*p == 'n' && !slot.keeps_null_fields));
      const bool is_utf8 = member.is_utf8();
      if (!is_utf8 && added->mode != Slot::Mode::kSkip) {
        return lexer_.skip_kept_value(member.key_start, 0);  // which fails, and says why
      }
      if (is_key_only && (slot_count_ >= kMaxSlotsForKeysOnly || !is_utf8)) {
        p = lexer_.skip_value(p, added->depth);
        if (p == nullptr) return nullptr;
        continue;
      }
      field = &slot.members->fields.add(std::move(added));
      ++slot_count_;
    }
    if (is_next) predictor.learn(start, p, field);
    slot.members->note_miss(slot.lane(Trait::kObject).size());
    return p;
  }
}

// Takes those that a comma follows, and returns the start of the first element that it leaves.
const char* Shredder::fractions(const char* p, Slot& slot, uint32_t position) {
  Lane& lane = slot.lane(Trait::kNumber);
  // The first negative number must be noted.
  const char unseen_sign = (slot.seen & bit(Trait::kNegative)) == 0 ? '-' : '\0';
  for (double number = 0; *p != unseen_sign;) {
    const char* const end = parse_fraction(p, number);
    if (end == nullptr || *end != ',') break;
    lane.push(position++, std::bit_cast<uint64_t>(number));
    p = end + 1;
    if (*p <= ' ') p = skip_space(p);
  }
  return p;
}

const char* Shredder::list(const char* p, Slot& slot, uint32_t position) {
  if (!show(slot, bit(Trait::kList), p)) return nullptr;
  Lane& lists = slot.lane(Trait::kList);
  Slot& elements = *slot.elements;
  uint32_t index = lists.total();
  p = skip_space(p + 1);
  for (bool more = *p != ']'; more;) {
    if (takes_fractions(elements)) {
      const uint32_t before = elements.lane(Trait::kNumber).size();
      p = fractions(p, elements, index);
      index += elements.lane(Trait::kNumber).size() - before;
    }
    p = value(p, elements, index++);
    if (p == nullptr) return nullptr;
    if (*p != ',') p = skip_space(p);
    more = *p == ',';
    if (more) p = p[1] > ' ' ? p + 1 : skip_space(p + 1);
  }
  if (*p != ']') return lexer_.fail_expecting(p, "',' or ']'");
  lists.push(position, index);
  return p + 1;
}

bool Shredder::show_first(Slot& slot, Traits traits, const char* at) {
  if (const Traits refused = traits & slot.refused; refused != 0) {
    fail_misfit(slot, at, describe(static_cast<Trait>(std::countr_zero(refused))));
    return false;
  }
  if ((traits & (bit(Trait::kObject) | bit(Trait::kList))) != 0 && slot.depth >= kMaxNesting) {
    lexer_.fail_too_deep(at);
    return false;
  }
  for (Traits fresh = traits & ~slot.seen; fresh != 0; fresh &= fresh - 1) {
    const auto trait = static_cast<Trait>(std::countr_zero(fresh));
    if (index_of(trait) < kLaneCount && !slot.lanes[index_of(trait)]) {
      slot.lanes[index_of(trait)] = std::make_unique<Lane>();
      if (trait == Trait::kObject) slot.members = std::make_unique<Slot::Members>();
      if (trait == Trait::kList) slot.elements = std::make_unique<Slot>(slot, std::nullopt);
    }
    sightings_.push_back({&slot, trait, at});
    const bool was_live = is_field_with_values(slot);
    slot.seen |= bit(trait);
    if (is_field_with_values(slot) && !was_live && ++live_field_count_ > kMaxFields) {
      lexer_.fail(Failure::Kind::kLimit, at, too_many_fields());
      return false;
    }
  }
  return true;
}

const char* Shredder::fail_duplicate_key(const char* at) {
  return lexer_.fail(Failure::Kind::kDuplicateKey, at, {});
}

const char* Shredder::fail_misfit(const Slot& slot, const char* at, std::string_view found) {
  const bool is_too_deep = *at == '[' && slot.list_depth == slot.rule->declared->list_depth;
  return lexer_.fail(
      Failure::Kind::kMisfit, at,
      interpolate("{}{} is declared as {}, but is {}{}", slot.is_element ? "an element of " : "",
                  path_to_text(slot.path()), describe_declaration(slot), found,
                  is_too_deep ? interpolate(" (its listDepth is {})", slot.list_depth) : ""));
}

Shredder::Mark Shredder::mark() const noexcept {
  return {records_->seen == 0 ? 0 : records_->position_count(), sightings_.size()};
}

void Shredder::forget_last_sighting() noexcept {
  const auto [slot, trait, at] = sightings_.back();
  sightings_.pop_back();
  const bool was_live = is_field_with_values(*slot);
  slot->seen &= ~bit(trait);
  if (was_live && !is_field_with_values(*slot)) --live_field_count_;
  if (index_of(trait) < kLaneCount) slot->lane(trait).truncate(0);
}

void Shredder::roll_back(Mark mark) noexcept {
  while (sightings_.size() > mark.sighting_count) forget_last_sighting();
  for (const auto& [slot, trait, at] : sightings_) {
    if (index_of(trait) >= kLaneCount) continue;
    slot->lane(trait).truncate(slot->parent == nullptr ? mark.record_count
                                                       : slot->position_count());
  }
}

Fragment Shredder::take_fragment(FunctionRef<uint64_t(const char*)> line_of) {
  Fragment fragment;
  fragment.slots.reserve(sightings_.size());
  fragment.sightings.reserve(sightings_.size());
  for (const Sighting& sighting : sightings_) sighting.slot->fragment_index = UINT32_MAX;
  for (const auto& [slot, trait, at] : sightings_) {
    if (slot->fragment_index == UINT32_MAX) {
      slot->fragment_index = static_cast<uint32_t>(fragment.slots.size());
      fragment.slots.push_back({slot->parent == nullptr ? 0 : slot->parent->fragment_index,
                                slot->is_element ? std::nullopt : std::optional(slot->name)});
    }
    fragment.sightings.push_back({slot->fragment_index, trait, line_of(at)});
    if (index_of(trait) < kLaneCount) {
      if (trait == Trait::kObject) slot->members->end_fragment();
      fragment.sightings.back().piece = slot->lane(trait).take_piece(
          trait, slot->dtype.value_or(natural_dtype(trait)), slot->position_count());
    }
  }
  roll_back({});
  // Where records bring keys of their own, the tree would only grow.
  if (slot_count_ >= kMaxSlotsForKeysOnly) {
    records_ = std::make_unique<Slot>(rules_);
    slot_count_ = 0;
  }
  return fragment;
}

}  // namespace tensornest::json
