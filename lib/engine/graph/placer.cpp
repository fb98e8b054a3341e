#include "placer.hpp"

#include <algorithm>
#include <array>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::graph {
namespace {

void require_type(const Term& found, const Term& wanted) {
  if (!found || !wanted || found == wanted) return;
  throw support::InputError("it gives a value of type " + term::print(found) + " in place of one of type " +
                            term::print(wanted));
}

/// The label that the IR is given. What the rule wrote comes before what `attributes` lists.
Term label_for_ir(const Term& written, const CommonAttributes& common) {
  if (!written.has_attributes()) return written;
  std::vector<Term> kept;
  for (const Term& entry : written.attributes()) {
    if (!entry.is(common.type) && !entry.is(common.result) && !entry.is(common.all) &&
        !entry.is(common.use_count))
      kept.push_back(entry);
  }
  const Term& others = written.attribute(common.all);
  for (const Term& entry : others ? others.children() : std::span<const Term>()) {
    if (!entry.is(term::Kind::call) || entry.arity() != 1)
      throw support::InputError("'attributes' takes a list of name(value), not " + term::print(others));
    if (!written.attribute(entry.symbol())) kept.push_back(entry);
  }
  return written.with_attributes(kept);
}

}  // namespace

Value Placer::refuse(std::string_view reason) {
  refusal_ = reason;
  return {};
}

bool Placer::prepare(std::span<const Value> roots, Node result, bool is_matched) {
  outputs_.clear();
  first_root_ = roots.front();
  if (roots.size() > 1 && (subject_.head(result) != static_cast<std::uint32_t>(term::Kind::list) ||
                           subject_.arity(result) != roots.size()))
    throw support::InputError("its right side must list one value for each on its left side");
  for (std::size_t i = 0; i < roots.size(); ++i)
    outputs_.push_back(
        {roots[i], ir_.definition(roots[i]), roots.size() > 1 ? subject_.child(result, i) : result});

  checks_dominance_ = !is_matched || roots.size() > 1 ||
                      std::ranges::any_of(subject_.entered(), [this](Op op) { return ir_.is_phi(op); });
  built_.assign(subject_.pending_count(), Value());
  created_.clear();
  with_several_results_.clear();
  try {
    if (sort_outputs() && build_outputs()) return true;
  } catch (...) {
    discard();
    throw;
  }
  discard();
  return false;
}

/// Earliest first, so that what several outputs share is made before all of them.
bool Placer::sort_outputs() {
  for (auto next = outputs_.begin(); next + 1 != outputs_.end(); ++next) {
    const auto precedes_the_rest = [&](const Output& candidate) {
      return std::all_of(next, outputs_.end(), [&](const Output& other) {
        return other.place == candidate.place || ir_.dominates(candidate.root, other.place);
      });
    };
    const auto first = std::find_if(next, outputs_.end(), precedes_the_rest);
    if (first == outputs_.end()) return static_cast<bool>(refuse("none of its roots dominates the others"));
    std::iter_swap(next, first);
  }
  return true;
}

bool Placer::build_outputs() {
  for (Output& output : outputs_) {
    current_ = &output;
    const Term wanted = ir_.type(output.root);
    output.made = build(output.node, wanted, true);
    if (!output.made) return false;
    if (std::string problem = ir_.misfit(output.root, output.made); !problem.empty())
      throw support::InputError(std::move(problem));
    const Term found = ir_.type(output.made);
    if (!wanted || found == wanted) continue;
    // A matched integer is a literal like any other, and takes the type of its place.
    const Term constant = GraphSubject::is_pending(output.node) ? Term() : ir_.literal(output.made);
    if (constant && constant.is_integer()) output.made = create({constant, {}, wanted}, 0, true);
    if (!output.made) return false;
    require_type(ir_.type(output.made), wanted);
  }
  const auto is_same = [this](const Output& output) {
    return ir_.definition(output.made) && subject_.equal(output.root.id, output.made.id);
  };
  return !std::ranges::all_of(outputs_, is_same) || refuse("its result is what is there already");
}

Value Placer::sketch(Value root, Node result, const Term& type) {
  const Output output{root, ir_.definition(root), result};
  current_ = &output;
  checks_dominance_ = false;
  built_.assign(subject_.pending_count(), Value());
  const Value made = build(result, type, false);
  if (made) require_type(ir_.type(made), type);
  return made;
}

/// Whether the value is an operand of `op`, or of those, `levels` deep and through no phi.
bool Placer::is_below(Value value, Op op, int levels) {
  constexpr std::size_t most_operands = 4;
  if (!op || levels == 0 || ir_.is_phi(op)) return false;
  for (std::size_t i = std::min(ir_.operand_count(op), most_operands); i-- > 0;) {
    const Value operand = ir_.operand(op, i);
    if (operand == value || is_below(value, ir_.definition(operand), levels - 1)) return true;
  }
  return false;
}

/// An IR may number a whole block again to answer, so it is asked last.
bool Placer::dominates(Value value) {
  const Op place = current_->place;
  if (!checks_dominance_) return ir_.definition(value) != place;
  return is_below(value, place, 3) || ir_.dominates(value, place);
}

Value Placer::usable(Value value) {
  return dominates(value) ? value : refuse("its result uses a value that does not dominate the place");
}

Value Placer::build(Node node, const Term& place_type, bool is_output) {
  if (is_output && node == current_->root.id) return current_->root;
  if (!GraphSubject::is_pending(node)) return usable(Value(node));
  // One literal may stand at places of different types.
  if (subject_.pending(node).arity == 0) return build_pending(node, place_type, is_output);
  Value& built = built_[GraphSubject::pending_index(node)];
  if (built) return is_output && built == current_->root ? built : usable(built);
  return built = build_pending(node, place_type, is_output);
}

Term Placer::list_of_literals(Node node) {
  std::vector<Term> elements;
  for (std::size_t i = 0; i < subject_.arity(node); ++i) {
    const Node element = subject_.child(node, i);
    const Term label = subject_.label(element);
    if (!label || label.is(term::Kind::call))
      throw support::InputError("a list in the graph may hold only literals");
    elements.push_back(label.is(term::Kind::list) ? list_of_literals(element) : label);
  }
  return Term::list(elements);
}

Value Placer::build_pending(Node node, const Term& place_type, bool is_output) {
  const GraphSubject::Pending& pending = subject_.pending(node);
  const Term& written_type = pending.label.attribute(common_.type);
  const Term& result = pending.label.attribute(common_.result);
  if (result && (!result.is(term::Kind::integer) || result.as_integer() < 0))
    throw support::InputError("'result' takes a number from 0, not " + term::print(result));
  const bool is_list = pending.label.is(term::Kind::list);
  const std::span<const Node> children = is_list ? std::span<const Node>() : subject_.children(pending);

  std::array<Value, 4> few;
  std::vector<Value> many(children.size() > few.size() ? children.size() : 0);
  const std::span<Value> operands = many.empty() ? std::span(few).first(children.size()) : std::span(many);
  const Draft draft{is_list ? list_of_literals(node) : label_for_ir(pending.label, common_), operands,
                    written_type ? written_type : place_type};
  // Values that are there come first and untyped literals last, so that each can take a type from the others.
  const auto turn_of = [this](Node child) {
    if (!GraphSubject::is_pending(child)) return 0;
    const GraphSubject::Pending& below = subject_.pending(child);
    return below.label.attribute(common_.type)                    ? 1
           : below.label.is(term::Kind::call) && below.arity != 0 ? 2
                                                                  : 3;
  };
  for (int turn = 0; turn < 4; ++turn) {
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (operands[i] || turn_of(children[i]) != turn) continue;
      operands[i] = build(children[i], turn < 2 ? Term() : ir_.operand_type(draft, i), false);
      if (!operands[i]) return {};
    }
  }
  const Value made = create(draft, result ? static_cast<std::size_t>(result.as_integer()) : 0, is_output);
  if (made && written_type) require_type(ir_.type(made), written_type);
  return made;
}

/// Whether the value's definition has the draft's name, operands and written attributes.
bool Placer::resembles(Value value, const Draft& draft) {
  if (!subject_.answers_to(value.id, draft.label)) return false;
  const Op op = ir_.definition(value);
  if (!op || ir_.operand_count(op) != draft.operands.size()) return false;
  for (std::size_t i = 0; i < draft.operands.size(); ++i) {
    if (!subject_.equal(ir_.operand(op, i).id, draft.operands[i].id)) return false;
  }
  return draft.label.is(ir_.name(op)) &&
         std::ranges::all_of(draft.label.attributes(), [&](const Term& entry) {
           return ir_.attribute(value, entry.symbol()) == entry[0];
         });
}

/// A right side that spells out a part of its left side gets that part, and no copy. So does one that asks
/// for two results of one new operation.
Value Placer::create(const Draft& draft, std::size_t result, bool is_output) {
  const auto result_of = [&](Op op) {
    if (result < ir_.result_count(op)) return ir_.result(op, result);
    throw support::InputError(term::print(draft.label) + " has no result " + std::to_string(result));
  };
  Op twin;
  bool has_two_twins = false;
  const auto consider = [&](Value value) {
    if (!resembles(value, draft)) return;
    const Op op = ir_.definition(value);
    if (op == current_->place ? !is_output : !dominates(value)) return;
    has_two_twins = has_two_twins || (twin && twin != op);
    twin = op;
  };
  if (draft.label.is(term::Kind::call)) {
    for (const Value value : subject_.seen()) consider(value);
    for (const Op op : with_several_results_) consider(ir_.result(op, 0));
  }
  if (twin && (ir_.effects(twin) != Effects::none || ir_.is_phi(twin)))
    return has_two_twins ? refuse("its result could mean either of two operations with effects")
                         : result_of(twin);

  const Value made = ir_.create(draft, current_->place);
  const Op op = made ? ir_.definition(made) : Op();
  if (op) created_.push_back(op);
  if (!made || (op && ir_.effects(op) != Effects::none))
    return refuse("it would move or copy an operation with effects");
  if (!op) return made;
  if (!twin || ir_.type(ir_.result(twin, 0)) != ir_.type(made) ||
      ir_.attributes(twin) != ir_.attributes(op)) {
    if (ir_.result_count(op) == 1 && result == 0) return made;
    with_several_results_.push_back(op);
    return result_of(op);
  }
  created_.pop_back();
  editor_.discard(op);
  return result_of(twin);
}

void Placer::discard() {
  with_several_results_.clear();
  for (; !created_.empty(); created_.pop_back()) editor_.discard(created_.back());
}

Value Placer::commit(std::span<const Op> maybe_dead) {
  editor_.start_step();
  for (const Op op : created_) editor_.adopt(op);
  // Latest first: an output may be an earlier root.
  for (auto output = outputs_.rbegin(); output != outputs_.rend(); ++output) {
    if (output->made == output->root) continue;
    editor_.replace(output->root, output->made);
    for (Output& other : outputs_) {
      if (other.made == output->root) other.made = output->made;
    }
    created_.push_back(output->place);
  }
  const Value replacement = std::ranges::find(outputs_, first_root_, &Output::root)->made;
  created_.insert(created_.end(), maybe_dead.begin(), maybe_dead.end());
  editor_.erase_if_dead(created_);
  created_.clear();
  with_several_results_.clear();
  return replacement;
}

}  // namespace hoist::graph
