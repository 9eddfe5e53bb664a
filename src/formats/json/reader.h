#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/buffer.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "formats/input_window.h"
#include "formats/json/block.h"
#include "formats/json/envelope.h"
#include "formats/json/merged.h"
#include "formats/json/options.h"
#include "prensor/prensor.h"

namespace tensornest::json {

struct Result {
  Prensor prensor;
  std::vector<std::string> warnings;
};

// What a reader has skipped. Places are bytes from the start of the input.
struct Skips {
  uint64_t parsed_bytes = 0;     // any later skip starts here or beyond
  std::vector<uint64_t> bounds;  // the start and the end of each
  std::vector<std::string> warnings;
};

// Reads JSON that arrives in chunks of any size, holding only a window of it at a time, unless it
// has an `orient`. The result depends on neither the chunks nor the threads. After a throw, a
// reader is only fit to destroy.
class Reader {
 public:
  explicit Reader(Options options);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() = default;

  // As InputWindow::reserve.
  std::span<char> reserve(size_t available, size_t phase = 0);
  // Takes what was written to that room, and parses if the window is full.
  void commit(size_t count);
  void write(std::string_view text);
  // Starts the errors and warnings of the input in hand. Call it before any of that is written.
  void name_input(std::string name);
  // Between one input and the next, whose lines count anew. The records of all make one result.
  void end_input();
  // With `fields_only`, those since the last call, which the result then does not list.
  Skips take_skips();
  // The records that are parsed so far, which the result then lacks. Only declared fields are sure
  // to have the same types in each part. Not with `root`, whose records a later key may replace.
  Prensor take_records();
  // The reader is then ready for other records, and after small ones is faster than a new reader.
  Result finish();

  uint64_t record_count() const noexcept { return taken_count_ + tree_.seen_count(); }
  // Ignores all that follows the first `count` records. With `skip_errors`, the records of one line
  // are still read together. Call it before any of the input in hand is written.
  void stop_after(uint32_t count) noexcept { max_records_ = count; }

 private:
  // A window, cut where records seem to start.
  struct Blocks {
    Window window;
    Layout layout;
    std::vector<Cursor> starts;
    std::vector<Block> parsed;
  };
  // Workers parse one window while the caller fills the next.
  struct Ahead {
    Ahead(Blocks given, size_t shared) : blocks(std::move(given)), overlap(shared) {}

    Blocks blocks;
    size_t overlap;  // the next window starts with a copy of so many of this one's last bytes
    std::optional<BackgroundLoop> loop;
  };

  InputWindow& filling() noexcept { return ahead_ ? next_window_ : window_; }
  size_t block_bytes() const noexcept;
  size_t usual_window_bytes() const noexcept;
  size_t pending() const noexcept { return window_.pending(); }
  const char* cursor() const noexcept { return window_.cursor(); }
  void move_to(const char* place, TextPosition distance) noexcept;

  void commit_window(size_t count);
  // Returns whether the workers have the window now.
  bool start_ahead();
  // Takes what they parsed, and goes on to the next window. False if they left much unparsed.
  bool catch_up();
  void write_window(std::string_view text);
  void start_records();
  std::string_view input_name() const noexcept;
  [[noreturn]] void fail_in_input(Code code, const std::string& message) const;

  void parse(bool is_last);
  // These three return whether to go on.
  bool step_envelope(Window window);
  bool parse_records(Window window);
  bool accept_all(Blocks& blocks);
  // Returns whether it took records. It takes none unless the window may hold too many.
  bool approach_max_records(Window window);
  Blocks split(Window window) const;
  std::vector<Cursor> guess_starts(Window window) const;
  void parse_block(Blocks& blocks, size_t index, size_t thread);
  BlockParser& parser(size_t thread);
  void release_parsers() noexcept;
  void accept(Block& block);

  // The place and the cause. A warning has already named the record.
  std::string describe(const Problem& problem, bool names_record = true) const;
  [[noreturn]] void fail_at(const char* place, Code code, const std::string& cause) const;

  Options options_;
  Rule rules_;
  Envelope envelope_;
  std::vector<std::unique_ptr<BlockParser>> parsers_;

  InputWindow window_;
  InputWindow next_window_;
  size_t lane_count_ = 0;  // of the last fragment
  TextPosition position_;  // of the window's start in the input
  uint64_t parsed_bytes_ = 0;
  uint64_t warming_bytes_ = 0;  // all that `parsers_` have seen, which bounds their memory
  bool in_records_ = false;
  uint64_t max_records_ = UINT64_MAX;
  Cursor::After after_ = Cursor::After::kStart;

  Buffer<char> table_;  // with `orient`, all of the input in hand

  // What the inputs before this one gave.
  struct Earlier {
    uint64_t input_count = 0;
    uint64_t record_count = 0;
    size_t warning_count = 0;
    uint64_t skip_count = 0;
    bool has_many_records = false;  // in any one of them
  };
  Earlier earlier_;
  std::vector<std::string> input_names_;  // up to the last input that has one

  MergedTree tree_;
  uint64_t taken_count_ = 0;
  std::vector<std::string> warnings_;
  uint64_t skip_count_ = 0;
  std::vector<uint64_t> skipped_bounds_;

  std::unique_ptr<Ahead> ahead_;  // last, so that its workers stop before what they use goes
};

Result read(std::string_view text, Options options = {});

}  // namespace tensornest::json
