#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace tensornest {

enum class Sharing : uint8_t { kAcrossThreads, kInOneThread };

// A counted pointer, for what is made and dropped by the hundred in a small call. Unlike
// std::shared_ptr it is one word, and frees its value with no virtual call and no locked
// instruction.
template <class T, Sharing kSharing = Sharing::kAcrossThreads>
class Shared {
 public:
  Shared() = default;
  Shared(const Shared& other) noexcept : box_(other.box_) {
    if (box_ != nullptr) ++box_->count;
  }
  Shared(Shared&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Shared() {
    if (box_ != nullptr) release(box_);
  }

  // The value is made in place, from what `make_value` returns.
  template <class Make>
  static Shared make(Make make_value) {
    Shared shared;
    shared.box_ = new Box{1, make_value()};
    return shared;
  }

  explicit operator bool() const noexcept { return box_ != nullptr; }
  bool operator==(const Shared&) const = default;
  bool is_only_owner() const noexcept { return box_ != nullptr && box_->count == 1; }
  T& operator*() const noexcept { return box_->value; }
  T* operator->() const noexcept { return &box_->value; }

 private:
  struct Box {
    std::conditional_t<kSharing == Sharing::kAcrossThreads, std::atomic<uint32_t>, uint32_t> count;
    T value;
  };

  // Nobody can be copying the last pointer.
  [[gnu::noinline]] static void release(Box* box) noexcept {
    const uint32_t left = box->count == 1 ? 0 : --box->count;
    if (left == 0) delete box;
  }

  Box* box_ = nullptr;
};

}  // namespace tensornest
