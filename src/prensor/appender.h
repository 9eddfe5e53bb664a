#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "prensor/prensor.h"

namespace tensornest {

// Puts records of one form end to end, as concat_records does. That needs room for its parts beside
// the whole, since the gaps that they leave are too small to use. This copies each part's values
// away at once, so that the next part takes its place.
class RecordAppender {
 public:
  // `shares` has, for each leaf in order, about what part of its values has come with this part
  // and those before. It only decides how much room is made.
  void append(const Prensor& part, std::span<const double> shares);
  // There has been a part.
  Prensor finish() &&;

 private:
  struct Values {
    void append(const Tensor& more, double share);

    DType dtype;
    Buffer<char> bytes;
    Buffer<uint32_t> offsets;  // for text
  };

  std::vector<Values> leaves_;
  std::vector<Prensor> outlines_;  // the parts, without their values
};

}  // namespace tensornest
