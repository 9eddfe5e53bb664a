#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/expansion.h"
#include "formats/values.h"

namespace tensornest::parquet {

// Both are numbered as in parquet.thrift.
enum class Physical : uint8_t {
  kBoolean,
  kInt32,
  kInt64,
  kInt96,
  kFloat,
  kDouble,
  kByteArray,
  kFixedBytes
};
enum class Encoding : uint8_t {
  kPlain = 0,
  kPlainDictionary = 2,
  kRle = 3,
  kDeltaBinary = 5,
  kDeltaLength = 6,
  kDeltaBytes = 7,
  kRleDictionary = 8,
  kByteStreamSplit = 9,
};

// Gathers the values of one column's pages. An INT96 becomes an int64 time since 1970.
class PageValues {
 public:
  PageValues(Physical type, uint32_t fixed_width, Expansion expansion = {});

  void set_int96_unit(uint32_t nanoseconds) noexcept { int96_unit_ = nanoseconds; }
  void set_dictionary(std::string_view bytes, uint32_t count);
  void add(Encoding encoding, std::string_view bytes, uint32_t count);
  Tensor finish() && { return std::move(values_).finish(); }

 private:
  void add_plain(std::string_view bytes, uint32_t count, Values& out) const;
  void add_from_dictionary(std::string_view bytes, uint32_t count);
  void add_delta_texts(bool has_prefixes, std::string_view bytes, uint32_t count);

  Physical type_;
  uint32_t width_;  // of a plain value; 0 for bools and byte arrays
  Expansion expansion_;
  Values values_;
  std::optional<Tensor> dictionary_;
  Buffer<uint32_t> indices_;
  uint32_t int96_unit_ = 1;
};

}  // namespace tensornest::parquet
