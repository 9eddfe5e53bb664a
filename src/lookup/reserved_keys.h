#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "lookup/key_map.h"

namespace tensornest {

// A table's emptyKey and deletedKey, which every call refuses.
class ReservedKeys {
 public:
  ReservedKeys(const KeyType& type, const std::optional<Tensor>& empty_key,
               const std::optional<Tensor>& deleted_key, uint64_t seed);

  // Throws unless `given` holds keys of the type, none of them reserved.
  Keys accept(const Tensor& given) const;

 private:
  void reserve(const std::optional<Tensor>& key, std::string_view name);

  KeyMap map_;
};

}  // namespace tensornest
