#include "json_read.h"

#include "formats/json/reader.h"
#include "formats/json/write.h"

namespace tensornest::fuzz {

Outcome read_json(Input choices, std::string_view text, size_t block_bytes, size_t chunk_bytes) {
  json::Options options;
  options.block_bytes = block_bytes;
  const uint8_t flags = choices.byte();
  options.skip_errors = (flags & 1) != 0;
  if ((flags & 2) != 0) options.root = {.steps = {"a", "rows"}};
  if ((flags & 4) != 0) options.paths = {{.steps = {"a"}}, {.steps = {"b", "c"}}};
  if ((flags & 8) != 0) options.outlines = {{"d"}};
  options.from_objects = (flags & 16) != 0;
  options.fields_only = (flags & 32) != 0;
  options.mixed = (flags & 64) != 0 ? json::Mixed::kString : json::Mixed::kJson;
  if ((flags & 128) != 0) options.orient = choices.up_to(json::Orient::kValues);
  options.schema = make_schema(choices);
  if (choices.flag()) {
    const TimeType time{choices.up_to(TimeType::Kind::kDuration),
                        choices.up_to(TimeType::Unit::kNanosecond), choices.flag() ? "UTC" : ""};
    options.schema.push_back({.name = "t", .dtype = DType::kInt64, .time = time});
  }
  options.keeps_null_fields = choices.flag();
  return attempt([&] {
    json::Reader reader(options);
    write_in_chunks(reader, text, chunk_bytes);
    const json::Result result = reader.finish();
    std::string out = audit(result.prensor);
    Buffer<char> lines;
    json::append_lines(lines, result.prensor, 0, SIZE_MAX);
    const Outcome again = attempt([&] {
      return to_text(json::read({lines.data(), lines.size()}, {.paths = std::vector<PathQuery>()})
                         .prensor.size());
    });
    require(again.text == to_text(result.prensor.size()) ||
                again.text.find("limit") != std::string::npos,
            "what is written is JSON, with a line for each record");
    for (const std::string& warning : result.warnings) out += '\n' + warning;
    return out;
  });
}

}  // namespace tensornest::fuzz
