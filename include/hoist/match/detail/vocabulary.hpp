#pragma once

// What a `Mapping` lets packs say, apart from the type of the tree.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "hoist/match/rule.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

inline constexpr std::size_t any_arity = ~std::size_t{0};

namespace detail {

/// What a kind of node is called in packs: a symbol, every literal of a kind, or (with an empty symbol)
/// every bare symbol that has no word of its own.
struct Word {
  term::Kind kind;
  term::Symbol symbol;
  std::size_t arity;

  /// As `Term::head`.
  [[nodiscard]] std::uint32_t head() const {
    return kind == term::Kind::call ? symbol.id() : static_cast<std::uint32_t>(kind);
  }
};

/// The numbers of some words, by a key that has `==`. Only a key that cannot be hashed is searched for.
template <class Key>
class WordIndex {
 public:
  void add(const Key& key, std::size_t word) {
    if (const std::size_t slot = dense_slot(key); slot < dense_limit) {
      if (slot >= dense_.size()) dense_.resize(slot + 1);
      return dense_[slot].push_back(word);
    }
    if constexpr (is_hashed) {
      others_[key].push_back(word);
    } else {
      for (auto& [known, words] : others_) {
        if (known == key) return words.push_back(word);
      }
      others_.push_back({key, {word}});
    }
  }

  [[nodiscard]] std::span<const std::size_t> find(const Key& key) const {
    if (const std::size_t slot = dense_slot(key); slot < dense_.size()) return dense_[slot];
    if constexpr (is_hashed) {
      if (const auto found = others_.find(key); found != others_.end()) return found->second;
    } else {
      for (const auto& [known, words] : others_) {
        if (known == key) return words;
      }
    }
    return {};
  }

 private:
  using Words = std::vector<std::size_t>;
  static constexpr bool is_hashed = std::is_default_constructible_v<std::hash<Key>>;
  static constexpr std::size_t dense_limit = 512;

  static std::size_t dense_slot([[maybe_unused]] const Key& key) {
    if constexpr (std::is_integral_v<Key> || std::is_enum_v<Key>) {
      return static_cast<std::size_t>(key);  // NOLINT(bugprone-signed-char-misuse): then it is hashed
    } else {
      return dense_limit;
    }
  }

  std::vector<Words> dense_;
  std::conditional_t<is_hashed, std::unordered_map<Key, Words>, std::vector<std::pair<Key, Words>>> others_;
};

class Vocabulary {
 public:
  /// Its number.
  std::size_t add(Word word);
  [[nodiscard]] std::span<const Word> words() const { return words_; }
  /// The word for the root of a term over `arity` children, or the number of words.
  [[nodiscard]] std::size_t find(const Term& term, std::size_t arity) const;
  /// Whether the root of a pattern has a word; if it has a run, at any arity.
  [[nodiscard]] bool has_word_for(const Term& pattern) const;

  std::vector<term::Symbol> attributes;
  /// The predicates and the analyses.
  std::vector<Function> functions;
  bool is_strict = false;
  bool is_transparent = false;

 private:
  std::vector<Word> words_;
  WordIndex<std::uint32_t> by_head_;
};

/// Holds rules, and the functions and analyses that they call, against a vocabulary.
class Survey {
 public:
  explicit Survey(const Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  /// Whether the tree can hold what the rule's left side needs. Throws `support::InputError` if it can, but
  /// the rule cannot rewrite it; or if it cannot, and the vocabulary is strict.
  [[nodiscard]] bool admits(const Rule& rule);
  void add(const Clauses& clauses);
  /// Whether any of them calls a predicate or an analysis of the mapping that takes the `Context`.
  [[nodiscard]] bool reads_context() const { return reads_context_; }

 private:
  void check_names(const Rule& rule);

  const Vocabulary& vocabulary_;
  std::unordered_set<const Clauses*> seen_;
  std::vector<const Clauses*> pending_;
  bool reads_context_ = false;
};

/// `Symbol(name)`, without the lock if this thread has asked for the name lately.
[[nodiscard]] term::Symbol recent_symbol(std::string_view name);

/// Whether an attribute has the value that a rule gave it, though it may keep only a `float` of a number.
[[nodiscard]] bool holds_value(const Term& kept, const Term& given);

}  // namespace detail
}  // namespace hoist::pack
