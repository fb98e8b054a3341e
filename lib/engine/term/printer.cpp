#include "hoist/term/printer.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <ostream>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "hoist/term/binders.hpp"
#include "hoist/term/integers.hpp"
#include "lexicon.hpp"
#include "parts.hpp"
#include "sharing_plan.hpp"
#include "spelling.hpp"

namespace hoist::term {
namespace {

using detail::SharingPlan;

/// How tightly a position binds: a looser term there needs parentheses.
enum class Level : std::uint8_t { any, sum, product, negation, head };

struct Operator {
  Symbol symbol;
  std::string_view spelling;
  Level level;
};

const Operator* operator_of(const Term& term) {
  static const std::array<Operator, 5> operators{{{Symbol("add"), " + ", Level::sum},
                                                  {Symbol("sub"), " - ", Level::sum},
                                                  {Symbol("mul"), " * ", Level::product},
                                                  {Symbol("div"), " / ", Level::product},
                                                  {Symbol("neg"), "-", Level::negation}}};
  if (term.has_attributes()) return nullptr;
  for (const Operator& candidate : operators) {
    const bool unary = candidate.level == Level::negation;
    if (!term.is(candidate.symbol, unary ? 1 : 2)) continue;
    if (term[0].is(Kind::meta_run) || term.children().back().is(Kind::meta_run)) return nullptr;
    // `-1` would read back as a literal.
    const Term* first = term.children().data();
    while (unary && first->is(Kind::apply)) first = first->children().data();
    return unary && (first->is_integer() || first->is(Kind::real)) ? nullptr : &candidate;
  }
  return nullptr;
}

/// Hands out names that hide no symbol of the term and no name in use.
class NameSupply {
 public:
  struct Name {
    std::string text;
    Symbol hint;
    std::size_t suffix;
  };

  NameSupply(const Term& root, std::span<const std::string> scope) : taken_(scope.begin(), scope.end()) {
    std::unordered_set<Symbol> symbols;
    // A type is read apart from the binders around it, so its symbols are never hidden.
    detail::visit_within<detail::Reach::attributes>(root, [&](const Term& term, std::uint32_t) {
      if (term.is(Kind::call) || term.is(Kind::local)) symbols.insert(term.symbol());
      return true;
    });
    for (const Symbol symbol : symbols) taken_.emplace(symbol.name());
  }

  Name take(Symbol hint) {
    const bool usable = detail::is_plain_name(hint.name()) && !detail::is_keyword(hint.name());
    const std::string stem(usable ? hint.name() : "x");
    for (std::size_t& next = next_suffix_[hint];;) {
      const std::size_t suffix = next++;
      std::string text = suffix == 0 ? stem : stem + std::to_string(suffix);
      if (taken_.insert(text).second) return {std::move(text), hint, suffix};
    }
  }

  void give_back(const Name& name) {
    taken_.erase(name.text);
    next_suffix_[name.hint] = name.suffix;
  }

 private:
  std::unordered_set<std::string> taken_;
  std::unordered_map<Symbol, std::size_t> next_suffix_;
};

class Printer {
 public:
  Printer(const Term& root, const PrintOptions& options) : root_(root), options_(options) {
    if (options.name_shared && options.limit == 0 && SharingPlan::is_worthwhile(root)) {
      shared_names_.resize(plan_.emplace(root).size());
    }
  }

  std::string print() {
    later_scope(root_, SharingPlan::outside, {0, options_.width != 0});
    while (!tasks_.empty()) {
      if (options_.limit != 0 && text_.size() > options_.limit) return text_ + "...";
      const Task task = tasks_.back();
      tasks_.pop_back();
      perform(task);
    }
    return std::move(text_);
  }

 private:
  enum class Action : std::uint8_t { term, text, space, enter_let, leave_binder, define, end_definition };

  struct Layout {
    std::uint32_t indent;
    bool may_break;

    [[nodiscard]] Layout nested() const { return {indent + 2, may_break}; }
  };

  struct Task {
    Action action;
    Level level = Level::any;
    Layout layout = {};
    const Term* term = nullptr;
    std::string_view text = {};
    std::size_t value = SharingPlan::outside;
  };

  // Tasks are a stack: the parts of a term are scheduled last to first.
  void later(std::string_view text) { tasks_.push_back({.action = Action::text, .text = text}); }
  void later(const Term& term, Level level, Layout layout) {
    tasks_.push_back({Action::term, level, layout, &term});
  }
  /// A line break if the layout allows one; else `flat`.
  void later_space(Layout layout, std::string_view flat = " ") {
    tasks_.push_back({.action = Action::space, .layout = layout, .text = flat});
  }

  /// The body of a binder, or the whole term, after the shared values that live there.
  void later_scope(const Term& body, std::size_t binder, Layout layout) {
    later(body, Level::any, layout);
    if (!plan_) return;
    const std::vector<std::size_t>& dependants = (*plan_)[binder].dependants;
    for (auto value = dependants.rbegin(); value != dependants.rend(); ++value) {
      if (plan_->is_named(*value))
        tasks_.push_back({.action = Action::define, .layout = layout, .value = *value});
    }
  }

  void perform(const Task& task) {
    switch (task.action) {
      case Action::term:
        return write_term(*task.term, task.level, task.layout);
      case Action::space:
        if (task.layout.may_break) return break_line(task.layout.indent);
        [[fallthrough]];
      case Action::text:
        text_ += task.text;
        return;
      case Action::enter_let:
        enter_binder(std::move(waiting_lets_.back()), task.value);
        return waiting_lets_.pop_back();
      case Action::leave_binder:
        names().give_back(bound_.back());
        return leave_binders(1);
      case Action::define:
        return write_definition(task.value, task.layout);
      case Action::end_definition:
        return leave_binders(task.value);
    }
  }

  void break_line(std::size_t indent) {
    text_ += '\n';
    line_start_ = text_.size();
    // Without a cap, the text of a deep term would be quadratic.
    text_.append(std::min(indent, options_.width / 2), ' ');
  }

  NameSupply& names() { return names_ ? *names_ : names_.emplace(root_, options_.scope); }

  void enter_binder(NameSupply::Name name, std::size_t value) {
    bound_.push_back(std::move(name));
    binder_values_.push_back(value);
  }

  void leave_binders(std::size_t count) {
    bound_.resize(bound_.size() - count);
    binder_values_.resize(bound_.size());
  }

  [[nodiscard]] std::size_t value_of(const Term& term) const {
    return plan_ ? plan_->find(term, binder_values_) : SharingPlan::outside;
  }

  void write_definition(std::size_t value, Layout layout) {
    const SharingPlan::Value& shared = (*plan_)[value];
    shared_names_[value] = names().take(Symbol("t")).text;
    text_ += "let " + shared_names_[value] + " = ";
    later_space(layout);
    later(" in");
    // Its indices count from where it is used, past binders that it does not depend on.
    tasks_.push_back({.action = Action::end_definition, .value = shared.distance});
    for (std::uint32_t i = 0; i < shared.distance; ++i) enter_binder({}, SharingPlan::outside);
    write_node(*shared.term, Level::any, layout.nested());
  }

  void write_term(const Term& term, Level level, Layout layout) {
    if (const std::size_t value = value_of(term); value != SharingPlan::outside && plan_->is_named(value)) {
      text_ += shared_names_[value];
    } else {
      write_node(term, level, layout);
    }
  }

  void write_node(const Term& term, Level level, Layout layout) {
    layout.may_break = layout.may_break && !fits_on_line(term);
    if (term.has_attributes() && !term.is(Kind::call)) {
      later_attributes(term, layout);
      level = Level::head;
    }
    switch (term.kind()) {
      case Kind::form:
        return write_form(term, level, layout);
      case Kind::call:
        if (const Operator* infix = operator_of(term)) return write_operator(term, *infix, level, layout);
        text_ += spelling_of(term.symbol());
        if (term.arity() != 0) later_bracketed("(", term.children(), ")", layout);
        if (term.has_attributes()) later_attributes(term, layout);
        return;
      case Kind::apply:
        later_bracketed("(", term.children().subspan(1), ")", layout);
        return later(term[0], Level::head, layout);
      case Kind::list:
        return later_bracketed("[", term.children(), "]", layout);
      case Kind::lambda:
        parenthesise_if(level != Level::any);
        return write_lambda(term, layout);
      case Kind::let:
        parenthesise_if(level != Level::any);
        return write_let(term, layout);
      case Kind::meta:
        if (term.arity() != 0) later_bracketed("[", term.children(), "]", layout);
        [[fallthrough]];
      default:
        text_ += leaf_text(term);
    }
  }

  [[nodiscard]] std::string leaf_text(const Term& term) const {
    switch (term.kind()) {
      case Kind::integer:
      case Kind::big_integer:
        return integer_text(term);
      case Kind::real:
        return detail::spell_real(term.as_real());
      case Kind::string:
        return detail::spell_string(term.as_string());
      case Kind::variable:
        return variable_name(term.index());
      case Kind::meta:
        return '?' + std::string(term.name());
      case Kind::meta_run:
        return '?' + std::string(term.name()) + "...";
      default:
        return detail::spell_name(term.name());
    }
  }

  [[nodiscard]] std::string variable_name(std::size_t index) const {
    if (index < bound_.size()) return bound_[bound_.size() - 1 - index].text;
    const std::span<const std::string> scope = options_.scope;
    index -= bound_.size();
    if (index < scope.size()) return scope[scope.size() - 1 - index];
    return '$' + std::to_string(index - scope.size());
  }

  const std::string& spelling_of(Symbol symbol) {
    auto [entry, is_new] = spellings_.try_emplace(symbol);
    if (is_new) entry->second = detail::spell_name(symbol.name());
    return entry->second;
  }

  void parenthesise_if(bool needed) {
    if (!needed) return;
    text_ += '(';
    later(")");
  }

  void write_operator(const Term& term, const Operator& infix, Level level, Layout layout) {
    parenthesise_if(level > infix.level);
    const auto tighter = static_cast<Level>(static_cast<int>(infix.level) + 1);
    later(term.children().back(), tighter, layout.nested());
    if (term.arity() == 1) return later(infix.spelling);
    later(infix.spelling.substr(1));
    later_space(layout.nested());
    later(term[0], infix.level, layout);
  }

  void later_bracketed(std::string_view open, std::span<const Term> parts, std::string_view close,
                       Layout layout) {
    later(close);
    for (std::size_t i = parts.size(); i-- > 0;) {
      later(parts[i], Level::any, layout.nested());
      if (i == 0) break;
      later_space(layout.nested());
      later(",");
    }
    if (layout.may_break) later_space(layout.nested(), "");
    later(open);
  }

  void later_attributes(const Term& term, Layout layout) {
    const std::span<const Term> entries = term.attributes();
    later("}");
    for (std::size_t i = entries.size(); i-- > 0;) {
      later(entries[i][0], Level::any, layout.nested());
      later(": ");
      later(spelling_of(entries[i].symbol()));
      later(i == 0 ? "{" : ", ");
    }
  }

  void write_form(const Term& term, Level level, Layout layout) {
    switch (term.as_form()) {
      case Form::test:
        later(term[1], Level::head, layout);
        later(":");
        return later(term[0], Level::head, layout);
      case Form::alias:
        parenthesise_if(level > Level::negation);
        later(term[1], Level::negation, layout);
        later(" @ ");
        return later(term[0], Level::head, layout);
      case Form::either:
        parenthesise_if(true);
        for (std::size_t i = term.arity(); i-- > 0;) {
          later(term[i], Level::sum, layout.nested());
          if (i == 0) break;
          later("| ");
          later_space(layout.nested());
        }
        return;
      case Form::computed:
        return later_bracketed("$(", term.children(), ")", layout);
    }
  }

  void write_lambda(const Term& outermost, Layout layout) {
    text_ += "fun";
    const Term* body = &outermost;
    do {
      NameSupply::Name name = names().take(body->symbol());
      const Term& type = body->parameter_type();
      text_ += type ? " (" + name.text + " : " + print_type(type) + ")" : ' ' + name.text;
      enter_binder(std::move(name), value_of(*body));
      tasks_.push_back({Action::leave_binder});
      body = body->children().data();
    } while (!plan_ && body->is(Kind::lambda) && !body->has_attributes());
    text_ += " =>";
    later_scope(*body, binder_values_.back(), layout.nested());
    later_space(layout.nested());
  }

  void write_let(const Term& term, Layout layout) {
    text_ += "let " + waiting_lets_.emplace_back(names().take(term.symbol())).text + " = ";
    const std::size_t value = value_of(term);
    tasks_.push_back({Action::leave_binder});
    later_scope(term[1], value, layout);
    tasks_.push_back({.action = Action::enter_let, .value = value});
    later_space(layout);
    later(" in");
    later(term[0], Level::any, layout.nested());
  }

  [[nodiscard]] bool fits_on_line(const Term& term) const {
    const std::size_t column = text_.size() - line_start_;
    if (term.arity() == 0) return true;
    if (column + term.size() > options_.width) return false;
    return column + term::print(term, {.limit = options_.width}).size() <= options_.width;
  }

  const Term& root_;
  const PrintOptions& options_;
  std::string text_;
  std::size_t line_start_ = 0;
  std::vector<Task> tasks_;
  std::unordered_map<Symbol, std::string> spellings_;
  std::optional<NameSupply> names_;
  std::vector<NameSupply::Name> bound_;
  /// The names of the lets whose values are being printed.
  std::vector<NameSupply::Name> waiting_lets_;
  std::optional<SharingPlan> plan_;
  std::vector<std::size_t> binder_values_;
  std::vector<std::string> shared_names_;
};

}  // namespace

std::string print(const Term& term, const PrintOptions& options) {
  return term ? Printer(term, options).print() : "<null>";
}

std::string print_type(const Term& type) {
  static const Symbol array("array");
  static const Symbol tuple("tuple");
  using detail::is_type;
  if (type.has_attributes()) return print(type);
  if (type.is(array, 2) && is_type(type[1])) return '[' + print(type[0]) + ']' + print_type(type[1]);
  if (!type.is(Kind::call) || type.arity() == 0) return print(type);
  // Never with an operator: a bracket at the start would read as a tuple's, or as an array's.
  const bool is_tuple = type.is(tuple) && type.arity() >= 2 && std::ranges::all_of(type.children(), is_type);
  std::string text = is_tuple ? "(" : detail::spell_name(type.name()) + '(';
  for (const Term& part : type.children()) {
    text += (&part == type.children().data() ? "" : ", ") + (is_tuple ? print_type(part) : print(part));
  }
  return text + ')';
}

}  // namespace hoist::term

namespace hoist {
std::ostream& operator<<(std::ostream& stream, const Term& term) { return stream << term::print(term); }
}  // namespace hoist
