#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hoist/pack/library.hpp>

namespace hoist::cli {

/// What `hoist repl` remembers, and its commands. A command that throws has changed nothing.
class PromptSession {
 public:
  PromptSession(std::vector<std::string> packs, std::uint64_t fuel);

  /// Returns the exit status that the line would have as a command of its own. Throws `InputError`.
  int execute(std::string_view line);
  [[nodiscard]] bool finished() const { return finished_; }
  /// The words that may follow `before`; none where a file's name may.
  [[nodiscard]] std::vector<std::string> vocabulary(const std::string& before) const;

 private:
  struct Verb {
    std::string_view name;
    std::string_view operand;
    std::string_view help;
    int (PromptSession::*action)(const std::string&);
  };
  struct Declaration {
    /// A later one with the same key replaces it; empty if none can.
    std::string key;
    std::string text;
    /// Of the rule, strategy, function or analysis that it declares, if any.
    std::string name = {};
  };

  static std::span<const Verb> verbs();

  int load(const std::string& pack);
  int reload(const std::string& unused);
  int set_term(const std::string& text);
  int read_term(const std::string& path);
  int apply(const std::string& expression);
  int list_matches(const std::string& expression);
  int why_not(const std::string& expression);
  int undo(const std::string& unused);
  int show(const std::string& unused);
  int describe(const std::string& name);
  int check(const std::string& unused);
  int save(const std::string& path);
  int forget(const std::string& name);
  int help(const std::string& unused);
  int quit(const std::string& unused);

  int declare(std::string_view keyword, const std::string& rest);
  int evaluate(const std::string& text);
  void rebuild(std::vector<std::string> packs, std::vector<Declaration> declarations);
  int push(Term term);
  int search(const std::string& expression, bool with_misses);
  [[nodiscard]] const Term& current() const;
  [[nodiscard]] RunOptions limits() const;

  std::uint64_t fuel_;
  std::vector<std::string> packs_;
  std::vector<Declaration> declarations_;
  pack::Library library_;
  /// The loaded packs, then the one that holds the declarations.
  std::vector<const pack::Pack*> loaded_;
  /// The current term is the last.
  std::vector<Term> history_;
  bool finished_ = false;
};

}  // namespace hoist::cli
