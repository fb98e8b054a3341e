#include <array>
#include <cstring>

#include "hoist/machine/detail/normal_form.hpp"
#include "hoist/rec/rec.hpp"

namespace hoist::pack::rec {
namespace {

/// A node's name, and its bracket if it has children.
struct alignas(64) Opening {
  Opening() = default;
  explicit Opening(const Term& example) : arity(example.arity()), text(example.name()) {
    if (arity != 0) text += '(';
    text.copy(start.data(), start.size());
  }

  std::size_t arity = 0;
  std::string text;
  /// Copying a fixed number of bytes takes one instruction.
  std::array<char, 16> start{};
};

/// Gathers text in pieces. Once the reader wants no more, it drops them.
class Pieces {
 public:
  // NOLINTNEXTLINE(*-member-init): clearing the bytes would take longer than printing a short term
  explicit Pieces(const std::function<bool(std::string_view)>& write) : write_(write) {}

  [[nodiscard]] bool is_wanted() const { return is_wanted_; }

  /// Each takes the end of the text so far and returns the new one, which can so stay in a register.
  char* begin() { return bytes_.data(); }

  char* add(char* end, char letter) {
    *end = letter;
    return flush_if_full(end + 1);
  }

  char* add(char* end, const Opening& opening) {
    if (opening.text.size() > opening.start.size()) {
      for (const char letter : opening.text) end = add(end, letter);
      return end;
    }
    std::memcpy(end, opening.start.data(), opening.start.size());
    return flush_if_full(end + opening.text.size());
  }

  char* close(char* end, std::size_t brackets) {
    for (; brackets > spare; brackets -= spare) end = flush_if_full(std::fill_n(end, spare, ')'));
    std::fill_n(end, spare, ')');
    return flush_if_full(end + brackets);
  }

  [[gnu::noinline]] char* flush(const char* end) {
    is_wanted_ = is_wanted_ && write_({begin(), static_cast<std::size_t>(end - begin())});
    return begin();
  }

 private:
  static constexpr std::size_t piece_bytes = std::size_t{1} << 16;
  static constexpr std::size_t spare = 16;

  char* flush_if_full(char* end) { return end < begin() + piece_bytes ? end : flush(end); }

  const std::function<bool(std::string_view)>& write_;
  bool is_wanted_ = true;
  std::array<char, piece_bytes + spare> bytes_;
};

/// Shows a `Term` as a `NormalForm` shows itself.
class TermTree {
 public:
  using Node = const Term*;

  const Opening& opening(Node node) {
    if (openings_.size() <= node->head()) openings_.resize(node->head() + 1);
    Opening& opening = openings_[node->head()];
    if (opening.text.empty() || opening.arity != node->arity() || !node->is(term::Kind::call))
      opening = Opening(*node);
    return opening;
  }
  static std::size_t count_of(Node /*node*/) { return 0; }
  static bool is_leaf(Node node) { return node->arity() == 0; }
  static Node child(Node node, std::size_t index) { return &(*node)[index]; }
  static Node zero_of(Node node) { return node; }

 private:
  std::vector<Opening> openings_;
};

class MachineTree {
 public:
  using Node = engine::NormalForm::Node;

  explicit MachineTree(const engine::NormalForm& normal) : normal_(normal) {}

  const Opening& opening(Node node) {
    const std::size_t kind = engine::NormalForm::kind_of(node);
    return kind < openings_.size() && !openings_[kind].text.empty() ? openings_[kind] : add_opening(kind);
  }
  static std::size_t count_of(Node node) { return engine::NormalForm::count_of(node); }
  static bool is_leaf(Node node) { return static_cast<std::uint32_t>(node) == 0; }
  [[nodiscard]] Node child(Node node, std::size_t index) const { return normal_.children(node)[index]; }
  static Node zero_of(Node numeral) { return numeral + count_of(numeral); }

 private:
  [[gnu::noinline]] const Opening& add_opening(std::size_t kind) {
    if (openings_.size() <= kind) openings_.resize(kind + 1);
    return openings_[kind] = Opening(normal_.example(kind));
  }

  engine::NormalForm normal_;
  std::vector<Opening> openings_;
};

template <class Tree>
[[gnu::flatten]] void print_tree(Tree tree, typename Tree::Node node,
                                 const std::function<bool(std::string_view)>& write) {
  // The arguments that are still to come, each with the number of brackets that close after it.
  std::vector<std::pair<typename Tree::Node, std::size_t>> pending;
  std::size_t waiting = 0;
  Pieces pieces(write);
  char* end = pieces.begin();
  for (std::size_t brackets = 0; pieces.is_wanted();) {
    const Opening& opening = tree.opening(node);
    end = pieces.add(end, opening);
    if (const std::size_t count = tree.count_of(node); count != 0) {
      for (std::size_t i = 1; i < count; ++i) end = pieces.add(end, opening);
      brackets += count;
      node = tree.zero_of(node);
    } else if (opening.arity != 0) {
      ++brackets;
      if (pending.size() < waiting + opening.arity) pending.resize(2 * (waiting + opening.arity));
      std::size_t last = opening.arity - 1;
      std::size_t first = 0;
      // Leaves need not wait, and so a list of them takes no room.
      for (; first < last && tree.is_leaf(tree.child(node, first)); ++first)
        end = pieces.add(pieces.add(end, tree.opening(tree.child(node, first))), ',');
      for (; last > first; --last) pending[waiting++] = {tree.child(node, last), std::exchange(brackets, 0)};
      node = tree.child(node, first);
    } else {
      end = pieces.close(end, brackets);
      if (waiting == 0) break;
      end = pieces.add(end, ',');
      std::tie(node, brackets) = pending[--waiting];
    }
  }
  pieces.flush(end);
}

class PrintNormalForm : public StrategyBase<PrintNormalForm, Term> {
 public:
  PrintNormalForm(const RuleSet& rules, const std::function<bool(std::string_view)>& write)
      : rules_(&rules), write_(&write) {}

  Outcome<Term> apply(const Term& term, Context& context) const {
    const auto use = [&](const engine::NormalForm& normal) {
      print_tree(MachineTree(normal), normal.root(), *write_);
    };
    if (engine::with_normal_form(*rules_, term, context, use)) return Status::unchanged;
    if (context.stopped()) return Status::stopped;
    const RewriteResult<Term> result = rules_->innermost()(term);
    if (!result) return Status::stopped;
    print(*result, *write_);
    return Status::unchanged;
  }

  void describe(Description& out) const { rules_->innermost().describe(out); }

 private:
  const RuleSet* rules_;
  const std::function<bool(std::string_view)>* write_;
};

}  // namespace

void print(const Term& term, const std::function<bool(std::string_view)>& write) {
  print_tree(TermTree(), &term, write);
}

std::optional<Stop> print_normal_form(const RuleSet& rules, const Term& term, const RunOptions& options,
                                      const std::function<bool(std::string_view)>& write) {
  const RewriteResult<Term> result = run(PrintNormalForm(rules, write), term, options);
  return result.stopped() ? std::optional(result.stop()) : std::nullopt;
}

}  // namespace hoist::pack::rec
