// Where a stage ends: which nodes below a root are stored for others, and the term for the rest.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory_resource>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "graph.hpp"
#include "rules/vocabulary.hpp"

namespace hoist::linalg::detail {
namespace {

/// A stage is cut about this deep, which bounds the optimiser's work on it and the recursion below.
constexpr std::size_t stage_depth = 256;
/// How much deeper it may go to finish a small expression, or to reach a value that must be stored anyway.
constexpr std::size_t depth_slack = 8;
constexpr double all_of_it = std::numeric_limits<double>::infinity();

double flops_as_written(const Node& node) {
  const auto elements = [](Shape shape) { return static_cast<double>(shape.size()); };
  switch (node.operation) {
    case Operation::matmul:
      return product_flops(node.shape, node.operands[0]->shape.columns);
    case Operation::lu:
      return factoring_flops(node.shape);
    case Operation::lu_inverse:
      return 2 * factoring_flops(node.shape);
    case Operation::softmax:
      return softmax_flops(node.shape);
    case Operation::sum:
      return elements(node.operands[0]->shape);
    default:
      return is_elementwise(node.operation) ? elements(node.shape) : 0;
  }
}

bool scales_by_number(const Node& node) {
  if (node.operation == Operation::neg) return true;
  if (node.operation != Operation::mul && node.operation != Operation::div) return false;
  return node.operands[1]->operation == Operation::number ||
         (node.operation == Operation::mul && node.operands[0]->operation == Operation::number);
}

class StageCutter {
 public:
  explicit StageCutter(const Node& root) : root_(root) {
    constexpr std::size_t usual_inputs = 4;
    result_.inputs.reserve(usual_inputs);
    result_.stage.inputs.reserve(usual_inputs);
    result_.stage.names.reserve(usual_inputs);
  }

  StageTerm cut() {
    if (root_.is_settled() || root_.operation == Operation::placeholder) {
      result_.term = input_term(root_);
      return std::move(result_);
    }
    open(root_, visits_[&root_] = {.demand = all_of_it});
    // The highest first, so that all of a node's users in the stage come before it.
    while (!waiting_.empty()) {
      const Node& node = *waiting_.top().second;
      waiting_.pop();
      Visit& visit = visits_[&node];
      visit.used_elsewhere = visit.used_elsewhere || node.parents > visit.uses;
      visit.held = visit.held || static_cast<std::size_t>(visit.owner->use_count()) > node.parents;
      visit.is_input = is_too_deep(node, visit) || is_worth_keeping(node, visit);
      if (!visit.is_input) open(node, visit);
    }
    result_.term = term_of(root_);
    return std::move(result_);
  }

 private:
  /// A node's height, and the node.
  using Ranked = std::pair<std::size_t, const Node*>;

  struct Visit {
    const NodePointer* owner = nullptr;
    std::size_t uses = 0;
    std::size_t depth = 0;
    /// 0 if only a part is asked for; if it is a factor, the flops of that product; else `all_of_it`.
    double demand = 0;
    /// Another expression uses it; a variable of the user's holds it.
    bool used_elsewhere = false;
    bool held = false;
    bool is_input = false;
    Term term = {};
  };

  /// Whether rules fold it into its user, so that what is worth storing lies below it.
  static bool is_folded(const Node& node, const Visit& visit) {
    if (node.operation == Operation::transpose || node.operation == Operation::scalar) return true;
    return visit.demand < all_of_it && (node.operation == Operation::lu_inverse || scales_by_number(node));
  }

  static bool is_too_deep(const Node& node, const Visit& visit) {
    const bool can_wait = is_folded(node, visit) && visit.depth < stage_depth + depth_slack;
    return visit.depth >= stage_depth && node.height > depth_slack && !can_wait &&
           node.operation != Operation::scalar;
  }

  static bool is_worth_keeping(const Node& node, const Visit& visit) {
    if (node.total_effort < worth_storing || visit.demand == 0 || is_folded(node, visit)) return false;
    if (node.operation == Operation::matmul && visit.demand < all_of_it) {
      // In a chain, it may be far cheaper never to form it.
      return visit.used_elsewhere && flops_as_written(node) <= 2 * visit.demand;
    }
    return visit.used_elsewhere || visit.held;
  }

  static double demand_on(const Node& operand, const Node& user, const Visit& visit) {
    if (is_selection(user.operation)) return 0;
    if (user.operation == Operation::matmul) return flops_as_written(user);
    if (user.operation == Operation::sum && operand.operation == Operation::matmul) return 0;
    if (user.operation == Operation::transpose || scales_by_number(user)) return visit.demand;
    return is_elementwise(user.operation) && visit.demand == 0 ? 0 : all_of_it;
  }

  void open(const Node& node, const Visit& visit) {
    result_.stage.written_flops += flops_as_written(node);
    for (const NodePointer& operand : node.operands) {
      if (!operand) continue;
      Visit& below = visits_[operand.get()];
      below.owner = &operand;
      below.depth = std::max(below.depth, visit.depth + 1);
      below.demand = std::max(below.demand, demand_on(*operand, node, visit));
      if (is_folded(node, visit)) {
        below.used_elsewhere = below.used_elsewhere || visit.used_elsewhere;
        below.held = below.held || visit.held;
      }
      if (below.uses++ > 0) continue;
      if (is_leaf(operand->operation)) {
        below.is_input = operand->operation == Operation::matrix || operand->varies;
      } else if (operand->kept) {
        below.is_input = true;
      } else {
        waiting_.emplace(operand->height, operand.get());
      }
    }
  }

  /// Equal expressions over other matrices get equal terms, and so share a plan.
  Term input_term(const Node& node) {
    const std::string stem = node.name.empty() ? "m" + std::to_string(++unnamed_) : node.name;
    std::string name = stem;
    for (int copy = 2; !names_.insert(name).second; ++copy) name = fmt::format("{}#{}", stem, copy);
    Term term =
        make_term(node.varies ? Operation::placeholder : Operation::matrix,
                  {Term::string(name), Term::integer(node.shape.rows), Term::integer(node.shape.columns)});
    result_.inputs.push_back({term, node.shape, node.varies, node.operation == Operation::lu});
    result_.stage.names.push_back(std::move(name));
    return term;
  }

  const Term& term_of(const Node& node) {
    Visit& visit = visits_[&node];
    if (visit.term) return visit.term;
    if (visit.is_input) result_.stage.inputs.push_back(*visit.owner);
    return visit.term = visit.is_input ? input_term(node) : operation_term(node);
  }

  Term operation_term(const Node& node) {
    const Operation operation = node.operation;
    switch (operation) {
      case Operation::number:
        return Term::real(node.number);
      case Operation::filled:
        return make_term(operation, {Term::real(node.number), Term::integer(node.shape.rows),
                                     Term::integer(node.shape.columns)});
      case Operation::identity:
        return make_term(operation, {Term::integer(node.shape.rows)});
      case Operation::row:
      case Operation::column:
        return make_term(operation,
                         {Term::integer(static_cast<std::int64_t>(node.number)), term_of(*node.operands[0])});
      default:
        break;
    }
    const Term& first = term_of(*node.operands[0]);
    if (operation == Operation::lu_inverse && operation_of(first) == Operation::lu) {
      return make_term(Operation::inverse, {first[0]});
    }
    return node.operands[1] ? make_term(operation, {first, term_of(*node.operands[1])})
                            : make_term(operation, {first});
  }

  const Node& root_;
  // For a small expression, this walk is much of the time that is not arithmetic.
  std::array<std::byte, 2048> buffer_;
  std::pmr::monotonic_buffer_resource arena_{buffer_.data(), buffer_.size()};
  std::pmr::unordered_map<const Node*, Visit> visits_{&arena_};
  std::priority_queue<Ranked, std::pmr::vector<Ranked>> waiting_{std::less<Ranked>(),
                                                                 std::pmr::vector<Ranked>(&arena_)};
  std::pmr::unordered_set<std::string> names_{&arena_};
  std::size_t unnamed_ = 0;
  StageTerm result_;
};

}  // namespace

StageTerm cut_stage(const Node& root) { return StageCutter(root).cut(); }

}  // namespace hoist::linalg::detail
