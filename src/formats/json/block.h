#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/text.h"
#include "formats/json/fragment.h"
#include "formats/json/lexer.h"
#include "formats/json/options.h"
#include "formats/json/shredder.h"

namespace tensornest::json {

enum class Layout : uint8_t {
  kSequence,  // JSON Lines, or objects one after another
  kArray,
  kSingle,  // one object at `root`
  kNone,    // null at `root`
};

// The text that has arrived and is not yet parsed. Padding follows it.
struct Window {
  const char* end;
  bool is_last;

  // Whether what was found at `at` might read differently once more text arrives.
  bool is_cut_at(const char* at) const noexcept {
    return !is_last && end - at < static_cast<ptrdiff_t>(kLongestCutToken);
  }
};

// A place just after a record, or before the first. What follows depends on nothing else.
struct Cursor {
  enum class After : uint8_t { kStart, kRecord, kSkippedText };

  const char* at = nullptr;
  After after = After::kStart;

  bool operator==(const Cursor&) const = default;
};

// Text that was refused. The positions are distances from the start of its block.
struct Problem {
  Code code;
  std::string cause;
  TextPosition at;
  uint64_t first_line;  // of the record
  uint64_t last_line;   // of what was skipped
};

inline constexpr size_t kMaxListedSkips = 10'000;
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::string record_too_long(const Options& options);

// The records that start between one cursor and a limit.
struct Block {
  enum class Stop : uint8_t { kAtLimit, kAtWindowEnd, kClosed, kFailed };

  Cursor begin;
  Cursor end;
  Stop stop = Stop::kAtLimit;
  TextPosition extent;              // from `begin` to `end`
  std::vector<Fragment> fragments;  // their lines count from `begin`
  std::vector<Problem> skipped;
  uint64_t skip_count = 0;                     // the unlisted ones too
  std::vector<std::string_view> skipped_text;  // with `fields_only`, all of it
  std::optional<Problem> failure;
};

// Finds records between their separators, and recovers from bad ones. One thread's.
class alignas(kCacheLine) BlockParser {
 public:
  // Borrows both.
  BlockParser(const Options& options, const Rule& rules);

  Block parse(Cursor begin, const char* limit, Window window, Layout layout);

 private:
  // Gives distances from the start of the block, for places in ascending order.
  struct Locator {
    const char* at = nullptr;
    TextPosition position;

    TextPosition advance_to(const char* place) noexcept;
  };

  // Each gives the reason to stop, if there is one.
  std::optional<Block::Stop> parse_next();
  std::optional<Block::Stop> recover(const char* start);

  const char* skip_gap(const char* p) const noexcept;
  const char* add_record(const char* p);
  const char* add_line(const char* p);
  const char* end_of_bad_text(const char* start) const noexcept;
  Problem problem_in(const char* start, const char* end);
  void take_fragment();

  const Options& options_;
  Lexer lexer_;
  Shredder shredder_;

  Window window_{};
  Layout layout_ = Layout::kSequence;
  Block block_;
  Locator fragment_locator_;
  Locator problem_locator_;
  const char* misfit_end_ = nullptr;
};

}  // namespace tensornest::json
