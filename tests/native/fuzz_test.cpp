// Replays inputs through the fuzzers' targets, each of which aborts at a fault.
#ifdef TENSORNEST_FUZZ_FOLDER  // not in wasm, which has no files

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>

#include "base/text.h"
#include "fuzz.h"
#include "support.h"

namespace tensornest::test {
namespace {

std::filesystem::path fuzz_folder() { return TENSORNEST_FUZZ_FOLDER; }

// A line for each, with %XX for a byte that is not plain text.
std::vector<std::string> seeds_of(std::string_view target) {
  std::ifstream file(fuzz_folder() / "seeds" / (std::string(target) + ".txt"));
  std::vector<std::string> seeds;
  for (std::string line; std::getline(file, line);) {
    for (size_t at = 0; (at = line.find('%', at)) != std::string::npos; ++at) {
      line.replace(at, 3, 1, static_cast<char>(std::stoi(line.substr(at + 1, 2), nullptr, 16)));
    }
    seeds.push_back(line);
  }
  return seeds;
}

// The message with which the target refused the input, or "no error".
std::string replay(std::string_view name, std::string_view input) {
  const auto* const target = std::ranges::find(fuzz::kTargets, name, &fuzz::Target::name);
  REQUIRE(target != fuzz::kTargets.end());
  fuzz::last_refusal() = "no error";
  target->run(fuzz::Input(input));
  return fuzz::last_refusal();
}

}  // namespace

// From a seed that is refused, a fuzzer reaches little.
TEST_CASE("the fuzzers' seeds are read, but for those that are meant to be refused") {
  const Threads threads(2);
  // By target and line.
  std::map<std::string, std::string> refusals = {
      {"json 3", "root takes one document"},
      {"json 10", "expected an object that holds the root"},
      {"json 22", "expected a value, found 'x'"},
      {"json 24", "root takes one document"},
      {"json 27", "expected a value, found 'x'"},
      {"json 29", "found the end of the input"},
      {"json 31", "root takes one document"},
      {"json 33", "found the end of the input"},
      {"json 34", "found the end of the input"},
      {"decoders 9", "does not fit bool"},
      {"decoders 18", "it has no stamp"},
      {"decoders 21", "1 bytes are needed"}};
  for (const fuzz::Target& target : fuzz::kTargets) {
    if (target.name == "expression") continue;
    const std::vector<std::string> seeds = seeds_of(target.name);
    REQUIRE(!seeds.empty());
    for (size_t line = 1; line <= seeds.size(); ++line) {
      const std::string seed = interpolate("{} {}", target.name, line);
      const std::string outcome = replay(target.name, seeds[line - 1]);
      CAPTURE(seed, outcome);
      const auto refusal = refusals.extract(seed);
      CHECK(outcome.find(refusal ? refusal.mapped() : "no error") != std::string::npos);
    }
  }
  CHECK(refusals.empty());
}

// They try each operation on paths of every kind, so most meet a refusal on the way.
TEST_CASE("a fifth of the seeds of expressions are calculated with no refusal") {
  const Threads threads(2);
  const std::vector<std::string> seeds = seeds_of("expression");
  const size_t calculated = std::ranges::count_if(
      seeds, [](const std::string& seed) { return replay("expression", seed) == "no error"; });
  CHECK(5 * calculated > seeds.size());
}

TEST_CASE("the inputs with which fuzzing found faults find none") {
  const Threads threads(2);
  // What each gives now that its fault is fixed.
  std::map<std::string, std::string> expected = {
      {"hint-as-first-record", "no error"},
      {"return-in-first-row", "no error"},
      {"stored-bool-past-one", "a bool that is neither 0 nor 1"},
      {"stored-string-not-utf8", "is not UTF-8"}};
  for (const fuzz::Target& target : fuzz::kTargets) {
    const auto folder = fuzz_folder() / "findings" / target.name;
    if (!exists(folder)) continue;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      std::ifstream file(entry.path(), std::ios::binary);
      const std::string outcome =
          replay(target.name, std::string(std::istreambuf_iterator(file), {}));
      CAPTURE(entry.path(), outcome);
      const auto listed = expected.extract(entry.path().filename().string());
      REQUIRE(!listed.empty());
      CHECK(outcome.find(listed.mapped()) != std::string::npos);
    }
  }
  CHECK(expected.empty());
}

}  // namespace tensornest::test

#endif
