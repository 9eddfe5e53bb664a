#include <array>

#include "formats/json/reader.h"
#include "support.h"

namespace tensornest::test {
namespace {

using json::Options;

// Writes records that mostly follow one schema, with the spellings that make cutting them hard.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed), space_(seed % 5) {}

  std::string document(Options& options) {
    const uint32_t layout = random_.below(4);
    const bool is_array = layout >= 2;
    std::string text;
    for (uint32_t left = random_.below(40); left > 0; --left) {
      text += object(0) + (is_array && left > 1 ? "," : "");
      text += layout % 2 == 0 ? random_.pick({"\n", "\r\n", "\n\n"}) : gap(0);
    }
    if (is_array) text = "[" + gap(0) + text + "]";
    if (is_array && random_.one_in(2)) {
      options.root = {{"data", "rows"}};
      text = R"({"meta":[{"n":1},{"n":2}],"data":{"rows":)" + text + R"(,"next":{"a":{}}}})";
    }
    options.skip_errors = random_.one_in(2);
    if (random_.one_in(2)) options.mixed = json::Mixed::kString;
    if (random_.one_in(4)) options.schema = {{.name = "n", .dtype = DType::kInt8}};
    if (random_.one_in(6)) options.paths = {{{{"n"}}, {{"objects", "s"}}}};
    return (random_.one_in(8) ? "\xef\xbb\xbf" : "") + text;
  }

  void damage(std::string& text) {
    for (uint32_t left = 1 + random_.below(3); left > 0 && !text.empty(); --left) {
      const size_t at = random_.below(text.size());
      text.replace(at, random_.one_in(10) ? text.size() : random_.below(3),
                   random_.pick({"", "\"", "{", "}", "[", "]", ",", "\n", "\\", "\xff", "\n{"}));
    }
  }

 private:
  std::string gap(int depth) {
    if (space_ == 1) return " ";
    if (space_ == 4) return "\n";
    if (space_ == 2) return "\n" + std::string(size_t{2} * depth, ' ');
    return space_ == 3 ? random_.pick({"", "", " ", "\n", "\t"}) : "";
  }

  std::string object(int depth) {
    constexpr std::array kKeys = {"n", "x", "s", "b", "list", "object", "objects", "any"};
    std::string text;
    for (uint32_t left = random_.below(depth < 3 ? 7 : 1); left > 0; --left) {
      const uint32_t kind = random_.below(kKeys.size());
      text += interpolate("{}\"{}\":{}{}", gap(depth + 1), kKeys[kind], value(kind, depth + 1),
                          left > 1 ? "," : gap(depth));
    }
    return "{" + text + "}";
  }

  std::string value(uint32_t kind, int depth) {
    if (random_.one_in(12)) return "null";
    if (kind == 7) kind = random_.below(7);
    if (kind == 0) return random_.one_in(40) ? "9007199254740993" : to_text(random_.below(130));
    if (kind == 1)
      return random_.pick({"1", "-2.5", "1e-7", "NaN", "-Infinity", "0.1234567890123456789012"});
    if (kind == 2) {
      return random_.pick({R"("")", R"("},{\"n\":1}")", R"("\n{\\")", R"("é東🙂\ud83d\ude42")",
                           R"("a plain text that is longer than two SIMD widths {")"});
    }
    if (kind == 3) return random_.pick({"true", "false"});
    if (kind == 5) return object(depth);
    std::string text;
    for (uint32_t left = random_.below(4); left > 0; --left) {
      text += gap(depth + 1) + value(kind == 4 ? 1 : 5, depth + 1) + (left > 1 ? "," : gap(depth));
    }
    return "[" + text + "]";
  }

  Random random_;
  uint64_t space_;
};

// The columns and warnings, or the error.
std::string outcome(std::string_view text, const Options& options, size_t chunk_bytes = SIZE_MAX) {
  return outcome_of([&] {
    json::Reader reader(options);
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view chunk = rest.substr(0, chunk_bytes);
      reader.write(chunk);
      rest.remove_prefix(chunk.size());
    }
    const json::Result result = reader.finish();
    std::string shown = show(result.prensor);
    for (const std::string& warning : result.warnings) shown += "\nwarning: " + warning;
    return shown;
  });
}

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

}  // namespace

TEST_CASE("threads, blocks and chunks change no column, warning or error") {
  const size_t thread_count = GENERATE(1, 2, 3);
  const bool is_damaged = GENERATE(false, true);
  const Threads threads(thread_count);
  size_t read_count = 0;
  for (uint64_t trial = 0; trial < scaled(500); ++trial) {
    Generator generator((trial * 3) + thread_count);
    Options options;
    std::string text = generator.document(options);
    if (is_damaged) generator.damage(text);
    // The usual block holds all of the text, so this is one plain pass.
    const std::string expected = outcome(text, options);
    read_count += expected.find(" records") < 3 ? 1 : 0;
    for (const size_t block_bytes : {1, 23, 150}) {
      options.block_bytes = block_bytes;
      CAPTURE(trial, text, block_bytes, options.skip_errors);
      REQUIRE(outcome(text, options, 1 + (trial % 64)) == expected);
    }
  }
  CHECK(read_count > scaled(is_damaged ? 100 : 400));
}

TEST_CASE("keys in any order give what each record gives alone, and are checked as closely") {
  const Threads threads(GENERATE(1, 2));
  const std::string gap = GENERATE("", " ");
  Random random(8);
  std::vector<std::string> members = {R"("a":1)",
                                      R"("b:}":"x")",
                                      R"("field_10":[0.25,-0.5,1.75])",
                                      R"("field_11":true)",
                                      R"("a key that is longer than any guess":2)",
                                      R"("\u0063":{"a":3})"};
  std::string text;
  for (int record = 0; record < 300; ++record) {
    for (size_t i = 1; i < members.size(); ++i) std::swap(members[i], members[random.below(i + 1)]);
    for (size_t i = 0, count = 4 + random.below(3); i < count; ++i) {
      text += (i == 0 ? "{" : "," + gap) + members[i];
    }
    text += "}\n";
  }
  const std::string last = GENERATE("{}", R"({"a":1,"a":2})", R"({"field_11":true{"a":1})",
                                    R"({,"a":1})", R"({"a":1,})", R"({"field_10":[0.25,]})");
  // A block of one record is too short to give up on the order.
  CHECK(outcome(text + last, {}) == outcome(text + last, {.block_bytes = 1}));
}

TEST_CASE("many fields are assembled alike on threads, with their warnings in order") {
  std::string record;
  for (int i = 0; i < 100; ++i) record += interpolate("{}\"f{}\":{}", i == 0 ? "{" : ",", i, i);
  const std::string text = repeated(record + "}\n", scaled(2000)) + R"({"f70":"x","f3":[1]})";
  const std::string expected = outcome(text, {});
  CHECK(expected.find("warning: f3 ") < expected.find("warning: f70 "));
  const Threads threads(3);
  CHECK(outcome(text, {.block_bytes = 2000}) == expected);
}

TEST_CASE("a list of fractions keeps its signs, and is held to its declared dtype") {
  CHECK(outcome(R"({"v":[0.5,0.25,-0.125,1.5,-2.5,3]})", {})
            .ends_with("float64 [0.5,0.25,-0.125,1.5,-2.5,3]"));
  const Options whole{.schema = {{.name = "v", .list_depth = 1, .dtype = DType::kInt8}}};
  CHECK(outcome(R"({"v":[1.0,2.0,2.5,3.0]})", whole).ends_with("is declared as int8, but is 2.5"));
}

TEST_CASE("the last record decides a dtype as much as the first") {
  const Threads threads(GENERATE(1, 2));
  const std::string text = repeated("{\"a\":1}\n", 500) + R"({"a":0.5,"late":true})";
  const Schema schema = json::read(text, {.block_bytes = 64}).prensor.schema();
  CHECK(schema ==
        Schema{{.name = "a", .dtype = DType::kFloat64}, {.name = "late", .dtype = DType::kBool}});
}

TEST_CASE("a string reads the same at every offset within a SIMD width") {
  const auto [spelled, meant] = GENERATE(table<std::string, std::string>(
      {{R"(\")", R"(\")"}, {R"(\u00e9)", "é"}, {R"(\uD83D\ude42)", "🙂"}, {"東京", "東京"}}));
  for (size_t before = 0; before < 40; ++before) {
    const std::string pad(before, 'a');
    REQUIRE(outcome(interpolate(R"({"s":"{}{}{}{}"})", pad, spelled, pad, spelled), {}) ==
            interpolate("1 records\ns [0] string [\"{}{}{}{}\"]", pad, meant, pad, meant));
  }
}

TEST_CASE("only well-formed UTF-8 is read") {
  const auto is_read = [](std::string_view bytes) {
    return outcome(interpolate(R"({"s":"{}"})", bytes), {}).starts_with("1 records");
  };
  for (const char* edge : {"\xc2\x80", "\xdf\xbf", "\xe0\xa0\x80", "\xed\x9f\xbf", "\xee\x80\x80",
                           "\xf0\x90\x80\x80", "\xf4\x8f\xbf\xbf"}) {
    CHECK(is_read(edge));
  }
  for (const char* past : {"\x80", "\xc1\xbf", "\xc2", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xe2\x82",
                           "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80"}) {
    CHECK_FALSE(is_read(past));
  }
}

TEST_CASE("a skipped line leaves no trace in the columns") {
  CHECK(outcome("{\"a\":1}\n{\"a\":0.5,\"b\":[{\"c\":1}],}\n{\"a\":2}", {.skip_errors = true}) ==
        "2 records\na [0,1] int64 [1,2]\n"
        "warning: skipped line 2: column 24: expected a key in double quotes, found '}'");
}

TEST_CASE("NaN among strings is absent, wherever the blocks end") {
  const Threads threads(GENERATE(1, 2));
  const std::string missing = repeated("{\"t\":NaN}\n", 100);
  CHECK(outcome(missing + R"({"t":"a"})" + missing, {.block_bytes = 64}) ==
        "201 records\nt [100] string [\"a\"]");
  for (const bool fields_only : {false, true}) {
    const Options options{.fields_only = fields_only, .block_bytes = 64};
    CHECK(json::read(missing + R"({"t":"a"} {"t":1})", options).prensor.schema()[0].is_json);
  }
}

TEST_CASE("the document around a root may hold half of a surrogate pair") {
  const std::string text =
      R"({"\ud83d":0,"note":"\ude00)" + std::string(100, 'x') + R"(","r":[{}]})";
  CHECK(outcome(text, {.root = {{{"r"}}}}) == "1 records");
  CHECK(outcome(text, {.root = {{{"s"}}}}).find("the nearest are r, note.") != std::string::npos);
}

TEST_CASE("many inputs make one result, and each names its own lines") {
  const auto read_all = [](const Options& options, std::string_view a, std::string_view b) {
    return outcome_of([&] {
      json::Reader reader(options);
      for (const auto& [name, text] : {std::pair("a.json", a), std::pair("b.json", b)}) {
        reader.name_input(name);
        reader.write(text);
        reader.end_input();
      }
      const auto [records, warnings] = reader.finish();
      std::string shown = show(records);
      for (const std::string& warning : warnings) shown += "\n" + warning.substr(0, 55);
      return shown;
    });
  };
  const std::string both = "2 records\nv [0,1] float64 [1,2.5]";
  CHECK(read_all({}, R"([{"v":1}])", "\xef\xbb\xbf{\"v\":2.5}") == both);
  CHECK(read_all({.orient = json::Orient::kColumns}, R"({"v":{"0":1}})", R"({"v":{"0":2.5}})") ==
        both);
  const Options rooted{.root = {{{"r"}}}};
  CHECK(read_all(rooted, R"({"r":[{"v":1}]})", R"({"r":[{"v":2.5}]})") == both);
  CHECK(read_all(rooted, R"({"r":[{}]})", "{}")
            .starts_with("INVALID_ARGUMENT: b.json: unknown path r"));
  CHECK(read_all(rooted, R"({"r":[{}]})", R"({"r":[{}],"r":[]})").ends_with("read it by itself"));
  CHECK(read_all({}, "{}\n{}\n{}", "{}\n{x").starts_with("DATA_LOSS: b.json: line 2, column 2:"));
  CHECK(read_all({.mixed = json::Mixed::kString, .skip_errors = true}, "x\n{\"v\":1}\n{}",
                 "{\"v\":\"s\"}") ==
        "3 records\nv [0,2] string [\"1\",\"s\"]\n"
        "a.json: skipped line 1: column 1: expected a record, wh\n"
        "b.json: v has a number and a string, first at line 1, s");
}

TEST_CASE("a record past the length limit is refused before the rest arrives") {
  const Threads threads(GENERATE(1, 2));
  const Options options{.skip_errors = true, .block_bytes = 16, .max_record_bytes = 1000};
  const auto record = [](size_t bytes) {
    return "{\"s\":\"" + std::string(bytes - 8, 'x') + "\"}";
  };
  CHECK(outcome("{}\n" + record(1000), options).starts_with("2 records"));
  const std::string refusal =
      "RESOURCE_EXHAUSTED: line 2, column 1: a record is longer than the limit of 1000 bytes";
  CHECK(outcome("{}\n" + record(1001), options) == refusal);
  json::Reader reader(options);
  CHECK(error_of([&] { reader.write("{}\n" + record(5000).substr(0, 1200)); }) == refusal);
}

TEST_CASE("nesting is limited to 128 levels, in fields that are left out too") {
  const auto nested = [](size_t depth) {
    return "{\"a\":1,\"b\":" + repeated("[", depth - 1) + repeated("]", depth - 1) + "}";
  };
  for (const Options& options : {Options{}, Options{.paths = {{{{"a"}}}}}}) {
    CHECK(outcome(nested(128), options).starts_with("1 records"));
    CHECK(outcome(nested(129), options) ==
          "RESOURCE_EXHAUSTED: line 1, column 139: the data nests past the limit of 128 levels");
  }
}

TEST_CASE("distinct fields are limited to 100,000") {
  const Threads threads(GENERATE(2, 1));
  if (is_scaled_down() && thread_count() == 1) return;
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += interpolate("{\"k{}\":1}\n", i);
  CHECK(outcome(text + "{\"one more\":1}", {})
            .starts_with("RESOURCE_EXHAUSTED: line 100001: the records have more than the limit"));
  if (!is_scaled_down()) CHECK(json::read(text).prensor.fields().entries().size() == 100'000);
}

}  // namespace tensornest::test
