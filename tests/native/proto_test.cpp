#include <string>

#include "base/crc.h"
#include "base/utf8.h"
#include "formats/cursor.h"
#include "formats/json/reader.h"
#include "formats/proto/message.h"
#include "formats/proto/wire.h"
#include "formats/record_index.h"
#include "formats/tfrecord/read.h"
#include "formats/tfrecord/write.h"
#include "prensor/conform.h"
#include "proto_support.h"

namespace tensornest::test::records {
namespace {

// The same random orders in both forms.
std::pair<std::string, std::string> random_orders(Random& random, size_t count) {
  std::string wire;
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t id = random.bits() >> (1 + random.below(63));
    std::string message = number_field(1, 0) + number_field(9, 1) + number_field(1, id);
    text += interpolate(R"({"id":{},"item":[)", id);
    for (uint32_t left = random.below(3); left > 0; --left) {
      const std::string tag(random.below(200), 't');
      const bool has_quantity = !random.one_in(3);
      message += bytes_field(2, (has_quantity ? number_field(1, left) : "") + bytes_field(2, tag));
      text += interpolate(R"({"qty":{},"tag":["{}"]}{})", has_quantity ? to_text(left) : "null",
                          tag, left > 1 ? "," : "");
    }
    const bool has_key = random.one_in(50);
    message +=
        bytes_field(3, bytes_field(2, number_field(1, 4)) + bytes_field(1, has_key ? "k" : "j"));
    text += has_key ? "],\"m[k]\":{\"qty\":4}}\n" : "]}\n";
    wire += delimited(message);
  }
  return {wire, text};
}

Prensor read_in_chunks(proto::ReaderOptions options, std::string_view bytes, Random& random) {
  options.block_bytes = 1 + random.below(3000);
  proto::RecordReader reader(std::move(options));
  while (!bytes.empty()) {
    const std::string_view chunk = bytes.substr(0, 1 + random.below(5000));
    reader.write(chunk);
    bytes.remove_prefix(chunk.size());
  }
  return reader.finish();
}

TEST_CASE("a run of varints is written as they are one by one") {
  std::vector<uint64_t> values;
  std::string plain;
  Random random(1);
  for (int shift = 0; shift < 64; ++shift) {
    for (const uint64_t bits : {UINT64_MAX, uint64_t{1} << 63, random.bits()}) {
      plain += varint(values.emplace_back(bits >> shift));
    }
  }
  Buffer<char> fast;
  proto::write_varints(fast, values);
  CHECK(std::string(fast.data(), fast.size()) == plain);
}

TEST_CASE("a varint reads as its plain twin reads it") {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const uint64_t value = random.bits() >> random.below(64);
    const std::string bytes =
        varint(value) + std::string(proto::kWirePadding, static_cast<char>(random.bits()));
    uint64_t fast = 0;
    uint64_t plain = 0;
    REQUIRE(proto::read_varint(bytes.data(), fast) ==
            proto::read_varint_plainly(bytes.data(), plain));
    REQUIRE((fast == value && plain == value));
  }
}

TEST_CASE("checksums have their published values, in whole turns and in bytes") {
  CHECK(crc32(Crc::kCastagnoli, "123456789") == 0xe3069283);
  CHECK(crc32(Crc::kCastagnoli, std::string(32, '\xff')) == 0x62a8ab43);
  CHECK(crc32(Crc::kGzip, "The quick brown fox jumps over the lazy dog") == 0x414fa339);
}

TEST_CASE("bytes are found, and UTF-8 is checked, at every distance") {
  for (size_t at = 0; at < 40; ++at) {
    const std::string start(at, 'a');
    CHECK(simd::find(interpolate("{}\n{}", start, start), '\n') == at);
    CHECK(simd::find(start, '\n') == at);
    CHECK(utf8_prefix(start + "é🙂") == at + 6);
    for (const char* bad : {"\xc3", "\xed\xa0\x80", "\xc0\x80", "\x80"})
      CHECK(utf8_prefix(interpolate("{}{}{}", start, bad, start)) == at);
  }
}

TEST_CASE("messages give what JSON gives, for any chunks, blocks and threads") {
  const Threads threads(GENERATE(1, 3));
  Random random(2);
  const auto [wire, text] = random_orders(random, 1000);
  const Prensor expected = json::read(text).prensor;
  for (int round = 0; round < 5; ++round) {
    const Prensor read =
        read_in_chunks(reading_messages(proto::Framing::kDelimited, order_plan()), wire, random);
    CHECK(show(conform(read, expected.schema())) == show(expected));
  }
}

TEST_CASE("examples come back, and are indexed, for any chunks, blocks and threads") {
  const Threads threads(GENERATE(1, 3));
  Random random(3);
  std::string text;
  for (uint32_t i = 0; i < 500; ++i)
    text += interpolate("{\"a\":[{}],\"rare{}\":[\"x\"],\"s\":[[],[-1,2]]}\n", i, i / 7);
  const Prensor records = json::read(text).prensor;
  const Tensor file = tfrecord::write_examples(records, true);
  CHECK(show(conform(read_in_chunks(tfrecord::reading_examples({}), view_of(file), random),
                     records.schema())) == show(records));

  RecordIndex index;
  RecordScanner scanner(RecordScanner::Kind::kTFRecord);
  for (size_t at = 0; at < file.size(); at += 7) scanner.scan(view_of(file).substr(at, 7), index);
  const RecordIndex loaded({index.lengths().data(), index.lengths().size()});
  REQUIRE(loaded.size() == 500);
  CHECK(loaded.start(500) == file.size());
  for (uint32_t i = 0; i < 500; ++i)
    REQUIRE(tfrecord::has_header(view_of(file).substr(loaded.start(i))));
  const Buffer<uint32_t> blocks = loaded.cut(100, 500, 1000);
  CHECK((blocks[0] == 100 && loaded.start(blocks[1]) - loaded.start(100) >= 1000 &&
         loaded.start(blocks[1] - 1) - loaded.start(100) < 1000));
}

TEST_CASE("damaged messages are read or refused") {
  Random random(4);
  const std::string wire = random_orders(random, 8).first;
  int refusals = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = wire;
    for (int left = 3; left > 0; --left)
      damaged[random.below(damaged.size())] = static_cast<char>(random.bits());
    const std::string error = error_of([&] {
      read_in_chunks(reading_messages(proto::Framing::kDelimited, order_plan()), damaged, random);
    });
    refusals += error.starts_with("DATA_LOSS: record ") ? 1 : 0;
    if (error != "no error") REQUIRE(error.starts_with("DATA_LOSS: record "));
  }
  CHECK(refusals > 200);
}

}  // namespace
}  // namespace tensornest::test::records
