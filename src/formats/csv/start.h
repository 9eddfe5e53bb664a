#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/csv/block.h"
#include "formats/csv/options.h"

namespace tensornest::csv {

// Whether a reader would take its first line for Excel's hint at the delimiter.
bool starts_with_hint(std::string_view text);

// Reads what comes before an input's records: a byte order mark, Excel's hint, the lines to skip
// and the header. Each choice rests on a sample of a fixed size, so no window changes it.
class InputStart {
 public:
  InputStart(const Options& options, bool is_named_tsv);

  // Moves `at` past what it has dealt with. Returns the layout, without its wanted columns, once
  // the records start there.
  std::optional<Layout> read(const char*& at, Window window);

  // The one that starts at `at`.
  uint64_t row() const noexcept { return row_; }

 private:
  enum class Stage : uint8_t { kFirstLine, kSkippedLines, kHeader };

  // Each returns whether the window had enough.
  bool read_first_line(const char*& at, Window window);
  bool skip_lines(const char*& at, Window window);
  bool read_first_row(const char*& at, Window window);
  std::optional<std::string_view> sample_from(const char* at, Window window) const;

  const Options& options_;
  Stage stage_ = Stage::kFirstLine;
  Layout layout_;
  bool knows_delimiter_;
  bool is_named_tsv_;
  uint64_t row_ = 1;
};

}  // namespace tensornest::csv
