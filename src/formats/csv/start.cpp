#include "formats/csv/start.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/simd.h"
#include "base/utf8.h"
#include "formats/csv/delimiter.h"

namespace tensornest::csv {
namespace {

bool take(std::string_view& text, std::string_view start) noexcept {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

// Excel takes its delimiter from a first line such as sep=; and does not show the line.
std::optional<std::string> take_hint(std::string_view& text) {
  std::string_view rest = text;
  take(rest, "\"");
  const auto is_same = [](char a, char b) { return (a | ' ') == b; };
  if (rest.size() < 6 || !std::ranges::equal(rest.substr(0, 3), std::string_view("sep"), is_same) ||
      rest[3] != '=') {
    return std::nullopt;
  }
  std::string delimiter(rest.substr(4, std::max<size_t>(utf8_length(&rest[4]), 1)));
  if (delimiter.find_first_of("\r\n\"") != std::string::npos) return std::nullopt;
  rest.remove_prefix(4 + delimiter.size());
  take(rest, "\"");
  if (!take(rest, "\r\n") && !take(rest, "\r") && !take(rest, "\n")) return std::nullopt;
  text = rest;
  return delimiter;
}

// The first line break outside quotes, or else the first. The delimiter is not known yet, so a
// quote opens wherever it does not follow a letter or a digit.
size_t first_line_end(std::string_view text, bool has_quotes) noexcept {
  bool is_quoted = false;
  for (size_t at = 0; has_quotes && at < text.size(); ++at) {
    if (!is_quoted && (text[at] == '\r' || text[at] == '\n')) return at;
    if (text[at] != '"') continue;
    is_quoted = !is_quoted && (at == 0 || std::isalnum(static_cast<uint8_t>(text[at - 1])) == 0);
  }
  return text.find_first_of("\r\n");
}

}  // namespace

bool starts_with_hint(std::string_view text) {
  constexpr size_t kMostHintBytes = 12;
  std::array<char, kMostHintBytes> padded{};  // since take_hint loads past a short text
  std::string_view start(padded.data(), text.copy(padded.data(), padded.size()));
  return take_hint(start).has_value();
}

InputStart::InputStart(const Options& options, bool is_named_tsv)
    : options_(options),
      layout_{
          .dialect = {options.delimiter.value_or(","), '\n', options.has_quotes, options.escape}},
      knows_delimiter_(options.delimiter.has_value()),
      is_named_tsv_(is_named_tsv) {}

std::optional<Layout> InputStart::read(const char*& at, Window window) {
  if (stage_ == Stage::kFirstLine && !read_first_line(at, window)) return std::nullopt;
  if (stage_ == Stage::kSkippedLines && !skip_lines(at, window)) return std::nullopt;
  if (!read_first_row(at, window)) return std::nullopt;
  layout_.is_one_column &= layout_.header.names.size() == 1;
  return std::move(layout_);
}

std::optional<std::string_view> InputStart::sample_from(const char* at, Window window) const {
  const std::string_view rest(at, window.end);
  if (rest.size() < options_.sample_bytes && !window.is_last) return std::nullopt;
  return rest.substr(0, options_.sample_bytes);
}

bool InputStart::read_first_line(const char*& at, Window window) {
  std::optional<std::string_view> sample = sample_from(at, window);
  if (!sample) return false;
  take(*sample, "\ufeff");
  const size_t line_end = first_line_end(*sample, options_.has_quotes);
  const size_t past_returns = sample->find_first_not_of('\r', line_end);
  if (line_end != std::string_view::npos &&
      (past_returns == std::string_view::npos || (*sample)[past_returns] != '\n')) {
    layout_.dialect.newline = '\r';
  }
  if (std::optional<std::string> hint = take_hint(*sample); hint && !knows_delimiter_) {
    layout_.dialect.delimiter = std::move(*hint);
    knows_delimiter_ = true;
  }
  at = sample->data();
  stage_ = Stage::kSkippedLines;
  return true;
}

bool InputStart::skip_lines(const char*& at, Window window) {
  for (; row_ <= options_.skip_rows; ++row_, ++at) {
    at += simd::find({at, window.end}, layout_.dialect.newline);
    if (at != window.end) continue;
    if (!window.is_last) return false;
    break;
  }
  const std::optional<std::string_view> sample = sample_from(at, window);
  if (!sample) return false;
  if (!knows_delimiter_) {
    FoundDelimiter found = find_delimiter(*sample, sample->size() < options_.sample_bytes,
                                          layout_.dialect, is_named_tsv_);
    layout_.dialect.delimiter = std::move(found.text);
    layout_.is_one_column = found.is_one_column;
  }
  stage_ = Stage::kHeader;
  return true;
}

bool InputStart::read_first_row(const char*& at, Window window) {
  const bool has_header = options_.has_header.value_or(!options_.names);
  Buffer<Cell> cells;
  for (; has_header || !options_.names; ++row_) {
    cells.truncate(0);
    const RowEnd end = split_row(at, window, layout_.dialect, cells);
    if (end.kind == RowEnd::Kind::kUnfinished) return false;
    if (const std::optional<Problem> problem = check_row({at, end.next}, end.kind, options_)) {
      fail(problem->code, "row {}{}", row_, problem->text);
    }
    const bool is_record = !has_header && options_.keeps_empty_rows && cells.size() > 1;
    if (is_empty_row(cells) && !is_record) {
      at = end.next;
      if (at != window.end || !window.is_last) continue;
      cells.truncate(0);
      break;
    }
    if (!has_header) break;
    const std::optional<std::string_view> sample = sample_from(end.next, window);
    if (!sample) return false;
    const std::vector<Buffer<Cell>> below =
        sample_rows(*sample, sample->size() < options_.sample_bytes, layout_.dialect);
    layout_.header = options_.names ? given_header(0, options_)
                                    : read_header(cells, row_, below, layout_.dialect, options_);
    at = end.next;
    ++row_;
    return true;
  }
  layout_.header = given_header(cells.size(), options_);
  return true;
}

}  // namespace tensornest::csv
