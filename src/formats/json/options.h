#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/limits.h"
#include "prensor/path.h"
#include "prensor/schema.h"

namespace tensornest::json {

// What a field of strings, numbers and bools becomes.
enum class Mixed : uint8_t { kJson, kString };

// How pandas laid out a table.
enum class Orient : uint8_t { kColumns, kIndex, kSplit, kValues };

struct Options {
  Schema schema;
  std::optional<std::vector<PathQuery>> paths;  // the only fields to read
  // If given, these fields are read too, without those below them, and no path need exist.
  std::optional<std::vector<Path>> outlines;
  std::optional<PathQuery> root;  // where one document keeps its records
  std::optional<Orient> orient;   // not with `root`
  Mixed mixed = Mixed::kJson;
  bool skip_errors = false;
  // The text was made from JS objects, one a line. Places are then given as record numbers, and
  // x"00ff" stands for bytes.
  bool from_objects = false;
  // The result has the fields that the records would give, but no records.
  bool fields_only = false;
  // A key that is only ever null gives a field with no dtype, after the others.
  bool keeps_null_fields = false;

  // None of these changes a result short of the limit; tests make them small.
  size_t block_bytes = size_t{256} << 10;  // what one thread parses at a time
  size_t max_record_bytes = kMaxRecordBytes;

  // Whether the lines that are parsed are not the user's, but one for each record.
  bool counts_records() const noexcept { return from_objects || orient.has_value(); }
};

}  // namespace tensornest::json
