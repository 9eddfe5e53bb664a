#pragma once

#include <string_view>

#include "tensor/tensor.h"

namespace tensornest::arrow {

// The contents of an LZ4 frame, as uint8; they must be `size` bytes. Feather files use this by
// default, with linked blocks, which the libraries that we load cannot read.
Tensor decompress_lz4_frame(std::string_view frame, uint32_t size);

}  // namespace tensornest::arrow
