#include "formats/json/reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/thread_pool.h"
#include "formats/json/assemble.h"
#include "formats/json/orient.h"
#include "formats/json/split.h"

namespace tensornest::json {
namespace {

constexpr uint64_t kMostWarmingBytes = 256 << 10;
constexpr size_t kLongRecordBytes = 16 << 20;

}  // namespace

Reader::Reader(Options options)
    : options_(std::move(options)),
      rules_(Rule::for_records(options_)),
      envelope_(options_),
      parsers_(thread_count()),
      window_(kPadding),
      next_window_(kPadding) {
  window_.set_size(usual_window_bytes());
  if (options_.orient && options_.root) {
    fail(Code::kInvalidArgument, "orient takes a whole document, so it cannot go with root");
  }
}

std::span<char> Reader::reserve(size_t available, size_t phase) {
  if (options_.orient) return {table_.reserve_more(checked_add(available, kPadding)), available};
  return filling().reserve(available, phase);
}

void Reader::commit(size_t count) {
  if (options_.orient) {
    table_.advance(count);
  } else {
    commit_window(count);
  }
}

void Reader::write(std::string_view text) {
  if (options_.orient) {
    table_.append(text);
  } else {
    write_window(text);
  }
}

// Each block costs time for each lane, so wide records get larger ones.
size_t Reader::block_bytes() const noexcept {
  constexpr size_t kLanesPerStep = 48;
  return options_.block_bytes * std::clamp<size_t>(lane_count_ / kLanesPerStep, 1, 4);
}

// One thread does best with a window that stays in its cache. More need several blocks each, so
// that little time is lost waiting for the last one.
size_t Reader::usual_window_bytes() const noexcept {
  const size_t threads = parsers_.size();
  if (threads == 1) return block_bytes();
  return std::max(options_.block_bytes * std::min<size_t>(8 * threads, 32),
                  block_bytes() * std::min<size_t>(4 * threads, 16));
}

void Reader::commit_window(size_t count) {
  filling().commit(count);
  warming_bytes_ += count;
  if (!filling().is_full()) return;
  if (catch_up() && start_ahead()) return;
  parse(false);
  // What is left is part of one record, with the separator before it and a look at what follows.
  const size_t longest = options_.max_record_bytes + kPadding;
  if (pending() > longest) {
    fail_at(skip_space(cursor()), Code::kResourceExhausted, record_too_long(options_));
  }
  // Lanes that grew in step with the window would leave the heap in gaps too small for either.
  if (pending() > kLongRecordBytes) release_parsers();
  // Doubling keeps the retries on one long record linear.
  window_.set_size(std::max(usual_window_bytes(), std::min(2 * pending(), longest + 1)));
}

bool Reader::start_ahead() {
  const bool may_hold_long_record = window_.size() > usual_window_bytes();
  if (parsers_.size() == 1 || !in_records_ || max_records_ != UINT64_MAX || may_hold_long_record) {
    return false;
  }
  const Window window{window_.pad(), false};
  // The record that the window's end cuts will most likely start in this.
  const size_t overlap = std::min(block_bytes() / 4, pending());
  next_window_.skip_all();
  next_window_.set_size(usual_window_bytes());
  next_window_.append({window.end - overlap, overlap});
  auto ahead = std::make_unique<Ahead>(split(window), overlap);
  ahead->loop.emplace(ahead->blocks.starts.size(),
                      [this, &blocks = ahead->blocks](size_t index, size_t thread) {
                        parse_block(blocks, index, thread);
                      });
  ahead_ = std::move(ahead);
  return true;
}

bool Reader::catch_up() {
  if (!ahead_) return true;
  const std::unique_ptr<Ahead> ahead = std::move(ahead_);
  ahead->loop->finish();
  accept_all(ahead->blocks);
  if (pending() > ahead->overlap) {
    window_.append(
        std::string_view(next_window_.cursor(), next_window_.pending()).substr(ahead->overlap));
    return false;
  }
  next_window_.move_to(next_window_.cursor() + ahead->overlap - pending());
  std::swap(window_, next_window_);
  return true;
}

void Reader::write_window(std::string_view text) {
  while (!text.empty()) {
    const std::span<char> room = filling().reserve(text.size(), 0);
    std::ranges::copy(text.substr(0, room.size()), room.begin());
    text.remove_prefix(room.size());
    commit_window(room.size());
  }
}

void Reader::name_input(std::string name) {
  input_names_.resize(earlier_.input_count + 1);
  input_names_.back() = std::move(name);
}

std::string_view Reader::input_name() const noexcept {
  return earlier_.input_count < input_names_.size() ? std::string_view(input_names_.back()) : "";
}

void Reader::end_input() {
  if (!table_.empty()) {
    Buffer<char> table = std::move(table_);
    std::memset(table.reserve_more(kPadding), 0, kPadding);
    write_rows({table.data(), table.size()}, input_name(), options_,
               [&](std::string_view line) { write_window(line); });
  }
  catch_up();
  window_.reserve(0, 0);
  parse(true);
  earlier_ = {earlier_.input_count + 1, record_count(), warnings_.size(), skip_count_,
              earlier_.has_many_records || record_count() > earlier_.record_count + 1};
  window_.skip_all();
  envelope_ = Envelope(options_);
  position_ = {};
  parsed_bytes_ = 0;
  in_records_ = false;
}

Skips Reader::take_skips() {
  skip_count_ = earlier_.skip_count = earlier_.warning_count = 0;
  return {parsed_bytes_, std::exchange(skipped_bounds_, {}), std::exchange(warnings_, {})};
}

Prensor Reader::take_records() {
  MergedTree tree = std::exchange(tree_, {});
  taken_count_ += tree.seen_count();
  return assemble(tree, rules_, options_, input_names_, warnings_);
}

Result Reader::finish() {
  end_input();
  if (warming_bytes_ > kMostWarmingBytes) {
    warming_bytes_ = 0;
    window_.release();
    next_window_.release();
    release_parsers();
  }
  if (skip_count_ > warnings_.size()) {
    warnings_.push_back(interpolate("skipped {} more, not listed", skip_count_ - warnings_.size()));
  }
  if (!earlier_.has_many_records && !options_.counts_records() && !options_.root &&
      options_.schema.empty()) {
    if (const std::optional<std::string> advice = suggest_orient(tree_.records())) {
      warnings_.push_back(in_input(input_names_.empty() ? "" : input_names_[0], *advice));
    }
  }
  Prensor prensor = assemble(tree_, rules_, options_, input_names_, warnings_);
  earlier_ = {};
  input_names_.clear();
  tree_ = {};
  taken_count_ = skip_count_ = 0;
  return {std::move(prensor), std::exchange(warnings_, {})};
}

void Reader::move_to(const char* place, TextPosition distance) noexcept {
  parsed_bytes_ += place - cursor();
  window_.move_to(place);
  position_ = position_ + distance;
}

void Reader::parse(bool is_last) {
  const Window window{window_.pad(), is_last};
  if (parsed_bytes_ == 0 && starts_with(cursor(), kByteOrderMark)) {
    move_to(cursor() + kByteOrderMark.size(), {});
  }
  while (record_count() < max_records_) {
    if (in_records_ && approach_max_records(window)) continue;
    if (!(in_records_ ? parse_records(window) : step_envelope(window))) return;
  }
  window_.skip_all();
}

bool Reader::approach_max_records(Window window) {
  // A record takes at least two bytes, so no more than are wanted can start in as many.
  const uint64_t wanted = max_records_ - record_count();
  if (wanted > pending() / 2) return false;
  const char* const limit = cursor() + (2 * wanted) - 1;
  Block block = parser(0).parse({cursor(), after_}, limit, window, envelope_.layout());
  if (block.stop != Block::Stop::kAtLimit) return false;
  accept(block);
  return true;
}

bool Reader::step_envelope(Window window) {
  const char* place = cursor();
  const Envelope::Event event = envelope_.step(place, window);
  if (event == Envelope::Event::kFailed) {
    const auto& [kind, at, cause] = envelope_.failure();
    fail_at(at, kind == Failure::Kind::kLimit ? Code::kResourceExhausted : Code::kDataLoss, cause);
  }
  move_to(place, TextPosition::after({cursor(), place}));
  if (event == Envelope::Event::kRecordsStart) start_records();
  if (event == Envelope::Event::kFinished && !envelope_.has_found_root()) {
    try {
      envelope_.fail_without_root();
    } catch (const Error& error) {
      fail_in_input(error.code(), error.what());
    }
  }
  return event == Envelope::Event::kMoved || event == Envelope::Event::kRecordsStart;
}

// They replace any that the same input has given, as a duplicate key does.
void Reader::start_records() {
  if (record_count() > earlier_.record_count) {
    if (earlier_.record_count > 0) {
      fail_at(cursor(), Code::kDataLoss, "the document has its root twice; read it by itself");
    }
    tree_ = {};
  }
  warnings_.resize(earlier_.warning_count);
  skip_count_ = earlier_.skip_count;
  in_records_ = envelope_.layout() != Layout::kNone;
  after_ = Cursor::After::kStart;
}

bool Reader::parse_records(Window window) {
  Blocks blocks = split(window);
  parallel_for(blocks.starts.size(),
               [&](size_t index, size_t thread) { parse_block(blocks, index, thread); });
  return accept_all(blocks);
}

void Reader::parse_block(Blocks& blocks, size_t index, size_t thread) {
  const auto& [window, layout, starts, parsed] = blocks;
  const char* const limit = index + 1 < starts.size() ? starts[index + 1].at : window.end + 1;
  blocks.parsed[index] = parser(thread).parse(starts[index], limit, window, layout);
}

bool Reader::accept_all(Blocks& blocks) {
  const Window window = blocks.window;
  Block::Stop stop = Block::Stop::kAtLimit;
  for (size_t index = 0; stop == Block::Stop::kAtLimit; ++index) {
    const Cursor actual{cursor(), after_};
    if (std::exchange(blocks.starts[index], actual) != actual) parse_block(blocks, index, 0);
    accept(blocks.parsed[index]);
    stop = blocks.parsed[index].stop;
  }
  if (stop == Block::Stop::kClosed) {
    in_records_ = false;
    return true;
  }
  // Text that was skipped may have held the closing bracket.
  const bool may_end =
      envelope_.layout() == Layout::kSequence || after_ == Cursor::After::kSkippedText;
  if (window.is_last && !may_end) {
    fail_at(window.end, Code::kDataLoss, "the input ends before its document is closed");
  }
  return false;
}

Reader::Blocks Reader::split(Window window) const {
  Blocks blocks{window, envelope_.layout(), guess_starts(window)};
  blocks.parsed.resize(blocks.starts.size());
  return blocks;
}

std::vector<Cursor> Reader::guess_starts(Window window) const {
  std::vector<Cursor> starts = {{cursor(), after_}};
  if (parsers_.size() == 1) return starts;
  constexpr size_t kFirstGuessAtRecordBytes = 2048;
  const uint64_t records = record_count() - earlier_.record_count;
  const size_t record_bytes =
      records == 0 ? kFirstGuessAtRecordBytes
                   : std::min<uint64_t>(parsed_bytes_ / records, options_.block_bytes);
  const size_t count = pending() / block_bytes();
  for (size_t i = 1; i < count; ++i) {
    const char* const from = cursor() + (i * (pending() / count));
    const char* const to = std::min(from + options_.block_bytes, window.end);
    if (const char* const end = guess_record_end(from, to, envelope_.layout(), record_bytes)) {
      starts.push_back({end, Cursor::After::kRecord});
    }
  }
  return starts;
}

BlockParser& Reader::parser(size_t thread) {
  if (!parsers_[thread]) parsers_[thread] = std::make_unique<BlockParser>(options_, rules_);
  return *parsers_[thread];
}

void Reader::release_parsers() noexcept {
  for (std::unique_ptr<BlockParser>& each : parsers_) each.reset();
}

void Reader::accept(Block& block) {
  const uint64_t first_line = earlier_.input_count << kLineBits;
  for (Fragment& fragment : block.fragments) {
    lane_count_ = fragment.sightings.size();
    if (const std::optional<uint64_t> line =
            tree_.append(std::move(fragment), first_line + position_.line, !options_.fields_only)) {
      fail_in_input(Code::kResourceExhausted,
                    describe_line(*line - first_line, options_) + ": " + too_many_fields());
    }
  }
  if (block.failure) fail_in_input(block.failure->code, describe(*block.failure));
  skip_count_ += block.skip_count;
  for (const std::string_view text : block.skipped_text) {
    const uint64_t start = parsed_bytes_ + (text.data() - cursor());
    skipped_bounds_.push_back(start);
    skipped_bounds_.push_back(start + text.size());
  }
  for (const Problem& problem : block.skipped) {
    if (warnings_.size() == kMaxListedSkips) break;
    const uint64_t first = position_.line + problem.first_line;
    const uint64_t last = position_.line + problem.last_line;
    warnings_.push_back(
        in_input(input_name(),
                 interpolate("skipped {}: {}",
                             first == last ? describe_line(first, options_)
                                           : interpolate("lines {} to {}", first + 1, last + 1),
                             describe(problem, /*names_record=*/false))));
  }
  after_ = block.end.after;
  move_to(block.end.at, block.extent);
}

std::string Reader::describe(const Problem& problem, bool names_record) const {
  const TextPosition at = position_ + problem.at;
  const std::string line = describe_line(at.line, options_);
  if (options_.counts_records()) return names_record ? line + ": " + problem.cause : problem.cause;

  const bool is_first_line = problem.at.line == problem.first_line;
  const bool is_only_line = is_first_line && problem.last_line == problem.first_line;
  std::string text = names_record || !is_only_line ? line + ", " : "";
  text += interpolate("column {}: {}", at.column + 1, problem.cause);
  if (names_record && !is_first_line) {
    text += interpolate(" (the record starts on line {})", position_.line + problem.first_line + 1);
  }
  return text;
}

void Reader::fail_at(const char* place, Code code, const std::string& cause) const {
  const TextPosition at = TextPosition::after({cursor(), place});
  fail_in_input(code, describe({code, cause, at, at.line, at.line}));
}

void Reader::fail_in_input(Code code, const std::string& message) const {
  throw Error(code, in_input(input_name(), message));
}

Result read(std::string_view text, Options options) {
  Reader reader(std::move(options));
  reader.write(text);
  return reader.finish();
}

}  // namespace tensornest::json
