#include "base/hash.h"

#define XXH_STATIC_LINKING_ONLY
#define XXH_IMPLEMENTATION
#define XXH_NO_XXH3
#define XXH_NAMESPACE tensornest_
#include <xxhash.h>

namespace tensornest {

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) noexcept {
  return XXH64(bytes.data(), bytes.size(), seed);
}

Checksum::Checksum() : state_(std::make_unique<XXH64_state_s>()) { XXH64_reset(state_.get(), 0); }

Checksum::~Checksum() = default;

void Checksum::add(std::string_view bytes) noexcept {
  XXH64_update(state_.get(), bytes.data(), bytes.size());
}

uint64_t Checksum::value() const noexcept { return XXH64_digest(state_.get()); }

}  // namespace tensornest
