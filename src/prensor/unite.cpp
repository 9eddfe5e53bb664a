#include "prensor/unite.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/function_ref.h"
#include "prensor/concat.h"
#include "prensor/conform.h"

namespace tensornest {
namespace {

std::optional<DType> dtype_for_both(DType a, DType b) {
  if (a == b) return a;
  const auto is_number = [](DType dtype) { return is_integer(dtype) || is_float(dtype); };
  if (!is_number(a) || !is_number(b)) return std::nullopt;
  if (is_float(a) != is_float(b)) return DType::kFloat64;
  if (is_signed_integer(a) == is_signed_integer(b)) return std::max(a, b);
  return std::max(a, b) == DType::kUint64 ? DType::kUint64 : DType::kInt64;
}

bool has_type(const FieldSchema& field) { return field.dtype || field.has_fields; }

std::string type_in_words(const FieldSchema& field) {
  std::string text = field.has_fields ? "objects" : "no values";
  if (field.dtype) text = field.is_json ? "JSON text" : to_text(*field.dtype);
  if (field.time) text = to_text(*field.time);
  return field.list_depth == 0 ? text : interpolate("{} with listDepth {}", text, field.list_depth);
}

// Both return false, with `known` as it was, if no type holds both.
bool widen_time(FieldSchema& known, const FieldSchema& next) {
  if (!known.time || !next.time) return false;
  TimeType& time = *known.time;
  if (time.kind != next.time->kind || time.zone.empty() != next.time->zone.empty()) return false;
  if (time.zone != next.time->zone) time.zone = "UTC";
  if (next.time->unit > time.unit) {
    time.unit = next.time->unit;
    known.dtype = next.dtype;
  }
  return true;
}

// The fields of objects are left to the caller.
bool widen_type(FieldSchema& known, const FieldSchema& next) {
  if (!has_type(next) && next.list_depth <= known.list_depth) return true;
  if (!has_type(known) && known.list_depth <= next.list_depth) {
    known = next;
    return true;
  }
  if (known.list_depth != next.list_depth || known.is_json != next.is_json) return false;
  if (!known.dtype || !next.dtype) return known.has_fields == next.has_fields;
  if (known.time || next.time) return widen_time(known, next);
  const std::optional<DType> dtype = dtype_for_both(*known.dtype, *next.dtype);
  if (dtype) known.dtype = dtype;
  return dtype.has_value();
}

struct ConflictWords {
  const char* part;
  const char* advice;
};

// Finds the fields of a schema that only grows, by their names.
class Places {
 public:
  std::optional<size_t> find(const Schema& schema, const std::string& name) {
    for (; below_.size() < schema.size(); below_.emplace_back()) {
      by_name_.emplace(schema[below_.size()].name, below_.size());
    }
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? std::nullopt : std::optional(found->second);
  }
  Places& below(size_t place) { return below_[place]; }

 private:
  std::map<std::string, size_t> by_name_;
  std::vector<Places> below_;
};

// `own`, with the types that its fields have in `united`.
Schema widened(Schema own, const Schema& united, Places& places) {
  for (FieldSchema& field : own) {
    const size_t place = places.find(united, field.name).value();
    const FieldSchema& wide = united[place];
    field = {.name = wide.name,
             .list_depth = wide.list_depth,
             .dtype = wide.dtype,
             .is_json = wide.is_json,
             .has_fields = wide.has_fields,
             .time = wide.time,
             .fields = widened(std::move(field.fields), wide.fields, places.below(place))};
  }
  return own;
}

void unite_fields(Schema& known, Places& places, const Schema& next, OnConflict on_conflict,
                  ConflictWords words, Path& path) {
  for (const FieldSchema& field : next) {
    const std::optional<size_t> place = places.find(known, field.name);
    if (!place) {
      known.push_back(field);
      continue;
    }
    FieldSchema& earlier = known[*place];
    path.push_back(field.name);
    if (widen_type(earlier, field)) {
      unite_fields(earlier.fields, places.below(*place), field.fields, on_conflict, words, path);
    } else if (on_conflict == OnConflict::kFail) {
      fail(Code::kDataLoss, "{} has {}, but an earlier {} has {}; {}", path_to_text(path),
           type_in_words(field), words.part, type_in_words(earlier), words.advice);
    }
    path.pop_back();
  }
}

}  // namespace

Schema unite_schemas(Schema earlier, const Schema& next, OnConflict on_conflict) {
  Path path;
  Places places;
  unite_fields(earlier, places, next, on_conflict,
               {"file", "declare it in schema, or leave it out of paths"}, path);
  return earlier;
}

Prensor unite_records(std::vector<Prensor> parts) {
  const auto in_each = [&](FunctionRef<void(Prensor&)> change) {
    for (size_t i = 0; i < parts.size(); ++i)
      in_place(interpolate("part {}", i), [&] { change(parts[i]); });
  };
  Schema schema;
  Places places;
  in_each([&](const Prensor& part) {
    Path path;
    unite_fields(schema, places, part.schema(), OnConflict::kFail,
                 {"part", "convert it, or drop it"}, path);
  });
  // A part does not get the fields that it lacks, or parts with keys of their own would be
  // quadratic.
  in_each(
      [&](Prensor& part) { part = conform_exactly(part, widened(part.schema(), schema, places)); });
  return concat_records(std::move(parts));
}

}  // namespace tensornest
