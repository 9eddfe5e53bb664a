// Parquet's levels and page values, under a schema that the input chooses.
#include "formats/parquet/bits.h"
#include "formats/parquet/row_group.h"
#include "fuzz.h"

namespace tensornest::fuzz {
namespace {

using parquet::Encoding;
using parquet::Level;
using parquet::Link;
using parquet::Page;
using parquet::Physical;

// Keeps to what npm/src/formats/parquet/schema.ts can ask of the core.
class RowGroupMaker {
 public:
  explicit RowGroupMaker(Input& in) : in_(in) {}

  // `links` are those above that no earlier leaf gives.
  Schema fields(Level above, std::vector<Link> links, int depth) {
    Schema schema(1 + in_.below(2));
    for (char name = 'a'; FieldSchema& field : schema) {
      Level level = above;
      const auto link_down = [&](bool is_optional, bool is_list) {
        const Level from = level;
        level.definition += int{is_optional} + int{is_list};
        level.repetition += int{is_list};
        links.push_back({from, level});
      };
      const uint8_t form = in_.byte();
      field = {.name = {name++}, .list_depth = form / 8 % 3U};
      for (uint32_t i = 0; i < field.list_depth; ++i) link_down((form & 4) != 0, true);
      link_down((form & 1) != 0, false);
      field.has_fields = (form & 2) != 0 && depth < 2;
      if (field.has_fields) {
        field.fields = fields(level, std::exchange(links, {}), depth + 1);
      } else {
        chunks.push_back({field.name, level, std::exchange(links, {}), value_form(), pages()});
        if (chunks.back().form) field.dtype = DType::kBytes;
      }
    }
    return schema;
  }

  std::vector<parquet::Chunk> chunks;

 private:
  std::optional<parquet::ValueForm> value_form() {
    parquet::ValueForm form{in_.up_to(Physical::kFixedBytes), std::max(in_.count(), 1U)};
    const uint8_t meaning = in_.byte();
    const bool is_integer = form.type == Physical::kInt32 || form.type == Physical::kInt64;
    if (meaning == 1) return std::nullopt;
    if (meaning == 2 && form.type == Physical::kInt32) form.same_bits = DType::kUint32;
    if (meaning == 2 && form.type == Physical::kFixedBytes && form.fixed_width == 2) {
      form.same_bits = DType::kFloat16;
    }
    if (meaning > 2 && (is_integer || form.type >= Physical::kByteArray)) {
      const DType dtype = in_.pick({DType::kFloat64, DType::kString, DType::kInt64});
      form.decimal = {dtype == DType::kInt64 ? 0 : (meaning % 153) - 76, true, dtype};
    }
    return form;
  }

  std::vector<Page> pages() {
    using enum Encoding;
    std::vector<Page> all;
    for (uint32_t left = in_.below(4); left > 0; --left) {
      Page page{.kind = in_.up_to(Page::Kind::kDataV2),
                .encoding = in_.pick({kPlain, kPlainDictionary, kRle, kDeltaBinary, kDeltaLength,
                                      kDeltaBytes, kRleDictionary, kByteStreamSplit}),
                .entry_count = in_.count(),
                .bytes = tensor_of(in_.piece())};
      if (page.kind == Page::Kind::kDataV2) {
        page.repetition_bytes = in_.count();
        page.levels = tensor_of(in_.piece());
      }
      all.push_back(std::move(page));
    }
    return all;
  }

  Input& in_;
};

template <class T>
void compare_unpacking(std::string_view bytes, uint32_t width) {
  constexpr uint32_t kGroups = 63;  // the most that a header of one byte can count
  const auto count = std::min<uint32_t>(8 * kGroups, 8 * bytes.size() / width);
  Buffer<T> values;
  parquet::read_hybrid(view_of(tensor_of(char{(kGroups * 2) + 1} + std::string(bytes))), width,
                       count, values);
  for (uint32_t i = 0; i < count; ++i) {
    require(values[i] == parquet::packed_value(bytes, i, width), "bits unpack as they do plainly");
  }
}

}  // namespace

void fuzz_parquet(Input in) {
  const uint32_t row_count = std::max(in.count(), 1U);
  RowGroupMaker maker(in);
  const Schema schema = maker.fields({}, {}, 0);
  attempt([&] { return audit(parquet::read_row_group(row_count, schema, maker.chunks)); });

  const uint32_t width = in.below(32);
  const std::string_view bits = in.rest();
  compare_unpacking<uint8_t>(bits, 1 + (width % 8));
  compare_unpacking<uint32_t>(bits, 1 + width);
}

}  // namespace tensornest::fuzz
