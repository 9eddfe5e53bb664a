#include "lookup/reserved_keys.h"

namespace tensornest {

ReservedKeys::ReservedKeys(const KeyType& type, const std::optional<Tensor>& empty_key,
                           const std::optional<Tensor>& deleted_key, uint64_t seed)
    : map_(type, 0, seed) {
  reserve(empty_key, "emptyKey");
  reserve(deleted_key, "deletedKey");
}

void ReservedKeys::reserve(const std::optional<Tensor>& key, std::string_view name) {
  if (!key) return;
  const KeyType& type = map_.type();
  if (key->dtype() != type.dtype || key->shape() != type.shape) {
    fail(Code::kInvalidArgument, "{} is {}, but a key is {} {}", name, describe(*key), type.dtype,
         to_text(type.shape));
  }
  const uint32_t next_row = map_.size();
  if (map_.claim({type, *key})[0] != next_row) {
    fail(Code::kInvalidArgument, "emptyKey and deletedKey must differ");
  }
}

Keys ReservedKeys::accept(const Tensor& given) const {
  Keys keys(map_.type(), given);
  if (map_.size() == 0) return keys;
  const Buffer<uint32_t> rows = map_.find(keys);
  for (uint32_t i = 0; i < rows.size(); ++i) {
    if (rows[i] == kNoRow) continue;
    fail(Code::kInvalidArgument, "{} is reserved, as the table's emptyKey or deletedKey",
         keys.describe(i));
  }
  return keys;
}

}  // namespace tensornest
