// The models that look words up: WordPiece by their longest parts, and WordLevel whole.
#include <algorithm>

#include "tokenizer/model.h"

namespace tensornest::tokenizer {
namespace {

class WordLevel : public Model {
 public:
  explicit WordLevel(Json json) {
    read_tokens(json["vocab"]);
    find_unknown(json["unk_token"].text());
  }

  void cut(std::string_view word, Room& room) const override {
    give_whole(word, tokens_.id_of(word), room);
  }

 protected:
  void give_whole(std::string_view word, uint32_t id, Room& room) const {
    room.pieces.truncate(0);
    room.pieces.push_back({id == kNoId ? unknown_for(word) : id, Passage{word}.whole()});
  }
};

class WordPiece final : public WordLevel {
 public:
  explicit WordPiece(Json json)
      : WordLevel(json),
        trie_(tokens_),
        continuing_(trie_.descend(Trie::kRoot, json["continuing_subword_prefix"].text())),
        most_characters_(json["max_input_chars_per_word"].integer_below(UINT32_MAX)) {}

  void cut(std::string_view word, Room& room) const override {
    if (word.size() > most_characters_ && count_characters(word) > most_characters_) {
      return give_whole(word, kNoId, room);
    }
    room.pieces.truncate(0);
    for (uint32_t at = 0; at < word.size(); at = room.pieces.back().span.end) {
      const Trie::Node start = at == 0 ? Trie::kRoot : continuing_;
      const auto [id, size] =
          start == Trie::kNone ? Trie::Match() : trie_.longest(start, word.substr(at));
      if (id == kNoId) return give_whole(word, kNoId, room);
      room.pieces.push_back({id, {at, at + size}});
    }
  }

 private:
  Trie trie_;
  Trie::Node continuing_;
  uint32_t most_characters_;
};

}  // namespace

std::unique_ptr<Model> make_word_level(Json json) { return std::make_unique<WordLevel>(json); }
std::unique_ptr<Model> make_word_piece(Json json) { return std::make_unique<WordPiece>(json); }

}  // namespace tensornest::tokenizer
