// The libraries allocate for themselves, and report a failure as they do bad data.
#include "../compression_support.h"
#include "formats/zstd_stream.h"
#include "sweep.h"

namespace tensornest::test::codecs {
namespace {

std::string sweep_codec(Codec codec, std::string_view bytes, uint32_t size) {
  return sweep_work([&] { return decompress({codec, size}, bytes); },
                    [](const Tensor& result) { return std::string(view_of(result)); });
}

TEST_CASE("decompressing fails cleanly") {
  CHECK(sweep_codec(Codec::kZstd, kZstdSquares, 744) == kNoFlaw);
  CHECK(sweep_codec(Codec::kZstd, zstd_runs(16), 16 << 17) == kNoFlaw);
  CHECK(sweep_codec(Codec::kLz4Frame, kLz4Hello, 5) == kNoFlaw);
  CHECK(sweep_codec(Codec::kLz4Block, "\x50hello", 5) == kNoFlaw);
}

TEST_CASE("a stream of ZSTD fails cleanly") {
  const auto decode = [] {
    ZstdStream stream;
    const Tensor bytes = stream.decode(kZstdSquares).bytes;
    stream.finish();
    return bytes;
  };
  CHECK(sweep_work(decode) == kNoFlaw);
}

}  // namespace
}  // namespace tensornest::test::codecs
