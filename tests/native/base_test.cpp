#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <thread>
#include <vector>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/shared.h"
#include "base/simd.h"
#include "base/text.h"
#include "support.h"

namespace tensornest::test {

TEST_CASE("sizes past 32 bits are refused") {
  CHECK(checked_mul(65535, 65537) == UINT32_MAX);
  CHECK(error_of([] { checked_mul(65536, 65536); }) ==
        "RESOURCE_EXHAUSTED: a size of 4294967296 is past the 4 GiB limit of the heap");
  check_refusal("a size of 4294967296 is past", [&] { checked_add(UINT32_MAX, 1); });
  check_refusal("past the 4 GiB limit", [&] { checked_mul(uint64_t{1} << 63, 2); });
}

TEST_CASE("a buffer that cannot grow keeps its contents") {
  Buffer<uint64_t> buffer;
  for (uint64_t i = 0; i < 1000; ++i) buffer.push_back(i * i);
  check_refusal("past the 4 GiB limit", [&] { buffer.reserve_more(size_t{1} << 30); });
  REQUIRE(buffer.size() == 1000);
  CHECK(buffer.back() == 999 * 999);
}

TEST_CASE("a shared value ends with its last pointer, on whichever thread") {
  const auto witness = std::make_shared<int>();
  auto first = Shared<std::shared_ptr<int>>::make([&] { return std::shared_ptr(witness); });
  std::vector copies(1000, first);
  CHECK_FALSE(first.is_only_owner());
  const Threads threads(2);
  parallel_for(copies.size(), [&](size_t i, size_t) { copies[i] = {}; });
  CHECK(first.is_only_owner());
  CHECK(witness.use_count() == 2);
  first = {};
  CHECK(witness.use_count() == 1);
}

TEST_CASE("names are ordered as std::less orders them") {
  using namespace std::string_view_literals;
  const std::array names = {""sv, "\0"sv, "a"sv, "a\0"sv, "ab"sv, "b"sv, "\x7f"sv, "é"sv};
  for (const std::string_view a : names) {
    for (const std::string_view b : names) CHECK(NameOrder()(a, b) == (a < b));
  }
}

TEST_CASE("interpolate leaves braces in its arguments alone") {
  CHECK(interpolate("{} and {}", "{}", 0.1) == "{} and 0.1");
  CHECK(interpolate("{} {} {}", 1e21, -0.0, 0.1 + 0.2) == "1e+21 -0 0.30000000000000004");
}

TEST_CASE("SIMD masks equal their plain twins for every byte in every lane") {
  Random random(1);
  std::array<char, 2 * simd::kWidth> bytes{};
  const char* const a = bytes.data();
  const char* const b = a + simd::kWidth;
  for (size_t i = 0; i < 256 * simd::kWidth; ++i) {
    for (char& byte : bytes) byte = static_cast<char>(random.one_in(2) ? '"' : random.bits());
    const auto byte = static_cast<char>(i / simd::kWidth);
    bytes[i % simd::kWidth] = byte;
    REQUIRE(simd::equal(a, b) == simd::plain::equal(a, b));
    REQUIRE(simd::equal(a, byte) == simd::plain::equal(a, byte));
    REQUIRE(simd::below(b, static_cast<int8_t>(byte)) ==
            simd::plain::below(b, static_cast<int8_t>(byte)));
    REQUIRE(simd::any_of(a, byte, '"') == simd::plain::any_of(a, byte, '"'));
    REQUIRE(simd::digits(a) == simd::plain::digits(a));
    REQUIRE(simd::string_specials(a) == simd::plain::string_specials(a));
  }
}

TEST_CASE("leading digits equal their plain twin, whatever follows them") {
  Random random(3);
  std::array<char, simd::kWidth> bytes{};
  for (size_t trial = 0; trial < 2000; ++trial) {
    const size_t count = trial % (simd::kWidth + 1);
    for (size_t i = 0; i < bytes.size(); ++i) {
      const uint32_t digit = trial % 3 == 0 ? 9 : random.below(10);
      bytes[i] = static_cast<char>(i < count ? '0' + digit : random.bits());
    }
    REQUIRE(simd::leading_digits(bytes.data(), count) ==
            simd::plain::leading_digits(bytes.data(), count));
  }
}

TEST_CASE("short copies and fills equal memcpy and memset, and stay inside their run") {
  std::string source(kMostInlineBytes + 20, 0);
  std::iota(source.begin(), source.end(), 'a');
  for (size_t size = 0; size < source.size(); ++size) {
    std::string target(size + 2, '.');
    copy_bytes(target.data() + 1, source.data(), size);
    REQUIRE(target == "." + source.substr(0, size) + ".");
    set_bytes(target.data() + 1, 'x', size);
    REQUIRE(target == "." + std::string(size, 'x') + ".");
  }
}

TEST_CASE("a text position counts lines and characters, wherever the text is cut") {
  Random random(2);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text;
    TextPosition expected;
    const uint32_t line_length = 1 + random.below(200);
    for (uint32_t left = random.below(trial < 290 ? 300 : 20'000); left > 0; --left) {
      const bool is_break = random.one_in(line_length);
      text += is_break ? "\n" : random.pick({"a", "é", "東", "🙂"});
      expected = expected + (is_break ? TextPosition{1, 0} : TextPosition{0, 1});
    }
    const size_t cut = random.below(text.size() + 1);
    REQUIRE(simd::count(text, 'a') == simd::plain::count(text, 'a'));
    REQUIRE(TextPosition::after(text) == expected);
    REQUIRE(TextPosition::after(text.substr(0, cut)) + TextPosition::after(text.substr(cut)) ==
            expected);
  }
  CHECK(TextPosition::after(std::string(10'000, '\n')).line == 10'000);
}

TEST_CASE("the nearest names come first") {
  const std::vector<std::string> known = {"user", "events.items.price", "events.time", "prize"};
  CHECK(list_nearest("USER", known).starts_with("user, "));
  CHECK(list_nearest("price", known).starts_with("events.items.price, prize"));
}

TEST_CASE("the pool runs each task once, and no two share a thread number") {
  const Threads threads(GENERATE(1, 2, 5));
  for (const size_t count : {0, 1, 2, 1000}) {
    std::vector<int> runs(count);
    std::vector<std::atomic<int>> holders(thread_count());
    std::atomic<int> clashes = 0;
    parallel_for(count, [&](size_t index, size_t thread) {
      clashes += holders.at(thread)++;
      parallel_for(3, [&](size_t, size_t) { ++runs[index]; });
      --holders[thread];
    });
    CHECK(runs == std::vector<int>(count, 3));
    CHECK(clashes == 0);
  }
}

TEST_CASE("background tasks each run once, in whatever order they are finished or dropped") {
  const Threads threads(GENERATE(1, 2, 4));
  Random random(4);
  for (int trial = 0; trial < 100; ++trial) {
    std::array<int, 8> runs{};
    std::vector<std::unique_ptr<BackgroundTask>> tasks;
    tasks.reserve(runs.size());
    for (int& count : runs) {
      tasks.push_back(std::make_unique<BackgroundTask>(
          [&count] { parallel_for(1, [&](size_t, size_t) { ++count; }); }));
    }
    std::atomic<int> meanwhile = 0;
    parallel_for(5, [&](size_t, size_t) { ++meanwhile; });
    REQUIRE(meanwhile == 5);
    for (size_t turn = 0, first = random.below(8); turn < runs.size(); ++turn) {
      const size_t i = (first + (3 * turn)) % runs.size();
      const bool is_finished = random.one_in(2);
      if (is_finished) tasks[i]->finish();
      tasks[i].reset();
      REQUIRE((runs[i] == 1 || (runs[i] == 0 && !is_finished)));
    }
  }
}

TEST_CASE("a background task keeps its failure for its owner") {
  const Threads threads(GENERATE(1, 2));
  BackgroundTask task([] { fail(Code::kDataLoss, "bad block"); });
  CHECK(error_of([&] { task.finish(); }) == "DATA_LOSS: bad block");
  CHECK(task.is_done());
}

#ifdef TENSORNEST_THREADS
TEST_CASE("a worker does a background task that nobody waits for") {
  const Threads threads(2);
  size_t seen_threads = 0;
  const BackgroundTask task([&] { seen_threads = thread_count(); });
  while (!task.is_done()) std::this_thread::yield();
  CHECK(seen_threads == 1);
}
#endif

TEST_CASE("a background loop runs each task once, and no two share a thread number") {
  const Threads threads(GENERATE(1, 2, 5));
  std::vector<int> runs(1000);
  std::vector<std::atomic<int>> holders(thread_count());
  std::atomic<int> clashes = 0;
  BackgroundLoop loop(runs.size(), [&](size_t index, size_t thread) {
    clashes += holders.at(thread)++;
    ++runs[index];
    --holders[thread];
  });
  loop.finish();
  CHECK(runs == std::vector<int>(runs.size(), 1));
  CHECK(clashes == 0);
}

TEST_CASE("the pool rethrows the first failure, and goes on working") {
  const Threads threads(GENERATE(1, 3));
  for (int trial = 0; trial < 100; ++trial) {
    REQUIRE(error_of([] {
              parallel_for(50, [](size_t index, size_t) {
                if (index >= 7) fail(Code::kDataLoss, "task {}", index);
              });
            }) == "DATA_LOSS: task 7");
  }
}

TEST_CASE("ranges cover their count once, and a small job is one range") {
  const Threads threads(3);
  std::vector<int> visits(1001);
  std::atomic<int> ranges = 0;
  const auto visit = [&](size_t begin, size_t end) {
    ++ranges;
    for (size_t i = begin; i < end; ++i) ++visits[i];
  };
  parallel_ranges(visits.size(), 1000, visit);
  CHECK(ranges == 1);
  parallel_ranges(visits.size(), size_t{1} << 30, visit);
  CHECK(visits == std::vector<int>(1001, 2));
}

}  // namespace tensornest::test
