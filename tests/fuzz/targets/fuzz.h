#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "prensor/prensor.h"

namespace tensornest::fuzz {

// An input as a run of choices and of pieces of data. Once it is used up, they are 0 and empty.
class Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  bool empty() const noexcept { return rest_.empty(); }

  uint8_t byte() noexcept {
    const std::string_view taken = take(1);
    return taken.empty() ? 0 : taken[0];
  }
  bool flag() noexcept { return byte() % 2 != 0; }
  uint32_t below(size_t bound) noexcept { return byte() % bound; }
  template <class Enum>
  Enum up_to(Enum last) noexcept {
    return static_cast<Enum>(below(static_cast<size_t>(last) + 1));
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  // Mostly small, as counts in a file are, but sometimes forged.
  uint32_t count() noexcept {
    constexpr std::array<uint32_t, 4> kForged = {1000, 1U << 30, 1U << 31, UINT32_MAX};
    const uint8_t choice = byte();
    return choice < 256 - kForged.size() ? choice : kForged[255 - choice];
  }

  // Up to the next separator. Unlike a length, that stays right when a mutation adds bytes.
  std::string_view piece() noexcept {
    constexpr std::string_view kSeparator = "|~|";
    const std::string_view taken = take(rest_.find(kSeparator));
    take(kSeparator.size());
    return taken;
  }
  std::string_view rest() noexcept { return take(rest_.size()); }

 private:
  std::string_view take(size_t count) noexcept {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

// Both abort, as the sanitizers do.
void require(bool holds, std::string_view promise);
void require_same(std::string_view a, std::string_view b, std::string_view promise);

// Each requires what Tensor and Column promise, and gives all the contents as bytes to compare.
std::string audit(const Tensor& tensor);
std::string audit(const Prensor& records);

// What `read` gives, or the Error that it throws. Any other exception is a fault.
struct Outcome {
  std::string text;
  bool is_error = false;
};
Outcome attempt(FunctionRef<std::string()> read);
// The message of the last Error that `attempt` caught, which tells a test how far an input got.
std::string& last_refusal();

// A copy with no room to spare, so that ASan sees a read past its end.
Tensor tensor_of(std::string_view bytes, DType dtype = DType::kUint8);

// Fields named a to d, as those of the first inputs are.
Schema make_schema(Input& in, int depth = 0);

template <class Reader>
void write_in_chunks(Reader& reader, std::string_view bytes, size_t chunk_bytes) {
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), chunk_bytes))) {
    reader.write(bytes.substr(0, chunk_bytes));
  }
}

void fuzz_json(Input in);
void fuzz_csv(Input in);
void fuzz_protobuf(Input in);
void fuzz_tfrecord(Input in);
void fuzz_parquet(Input in);
void fuzz_decoders(Input in);
void fuzz_expression(Input in);
void fuzz_time(Input in);
void fuzz_tokenizer(Input in);
void fuzz_encoder(Input in);

struct Target {
  std::string_view name;
  void (*run)(Input);
};
inline constexpr std::array<Target, 10> kTargets = {{{"json", fuzz_json},
                                                     {"csv", fuzz_csv},
                                                     {"protobuf", fuzz_protobuf},
                                                     {"tfrecord", fuzz_tfrecord},
                                                     {"parquet", fuzz_parquet},
                                                     {"decoders", fuzz_decoders},
                                                     {"expression", fuzz_expression},
                                                     {"time", fuzz_time},
                                                     {"tokenizer", fuzz_tokenizer},
                                                     {"encoder", fuzz_encoder}}};

}  // namespace tensornest::fuzz
