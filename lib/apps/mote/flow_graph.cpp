#include "flow_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "coverage.hpp"
#include "operators.hpp"

namespace hoist::mote::detail {
namespace {

constexpr std::size_t max_points = 500'000;
constexpr std::size_t max_inlined_nesting = 4 * max_nesting;
constexpr std::int64_t max_coverage_iterations = 4'000'000;

/// What an array variable stands for in one call.
struct Binding {
  std::size_t root;  ///< A `Symbol::id`.
  bool is_whole;     ///< Otherwise a row.
  /// The `const` array or parameter through which it came, if any.
  std::optional<std::size_t> constant = {};
  friend bool operator<(Binding a, Binding b) {
    return std::tie(a.root, a.is_whole, a.constant) < std::tie(b.root, b.is_whole, b.constant);
  }
};
using Bindings = std::map<std::size_t, Binding>;
using Frontier = std::vector<PointId>;

class FlowGraphBuilder {
 public:
  explicit FlowGraphBuilder(const Program& program) : program_(program) {
    for (const Tree& function : program.root->children) summarise(function);
  }

  FlowGraph build() && {
    run_phase(*program_.setup, {});
    instance(*program_.stages.front(), {});
    for (const Symbol* stage : program_.stages) {
      for (const auto& bound : instances_[stage]) {
        graph_.entries[bound.second] = next_point();
        run_phase(*stage, bound.first);
      }
    }
    return std::move(graph_);
  }

 private:
  struct Summary {
    Tree body;
    bool has_arrays = false;
    std::set<const Symbol*> globals = {};  ///< The global arrays that it or its callees mention.
  };
  struct Call {
    const Symbol* function = nullptr;
    Bindings bindings = {};
    Frontier returns = {};
    Frontier breaks = {};
    Frontier continues = {};
  };

  void summarise(const Tree& function) {
    Summary summary{function[0]};
    for_each_part(function, [&](const Tree& part) {
      if (part->kind == Kind::variable && part->type.is_array()) {
        summary.has_arrays = true;
        if (part->symbol->role == Role::global) summary.globals.insert(part->symbol);
      } else if (part->kind == Kind::call) {
        const Summary& callee = summaries_.at(part->symbol);
        summary.has_arrays |= callee.has_arrays;
        summary.globals.insert(callee.globals.begin(), callee.globals.end());
      }
    });
    summaries_.emplace(function->symbol, std::move(summary));
  }

  std::size_t instance(const Symbol& stage, Bindings bindings) {
    const auto [found, is_new] = instances_[&stage].emplace(std::move(bindings), graph_.entries.size());
    if (is_new) graph_.entries.push_back(0);
    return found->second;
  }

  [[nodiscard]] PointId next_point() const { return static_cast<PointId>(graph_.points.size()); }

  Point& add_point(const Place& place) {
    if (graph_.points.size() == max_points) {
      throw InputError(
          place, fmt::format("with its calls spelt out, the pipeline has more than {} steps", max_points));
    }
    link(next_point());
    frontier_ = {next_point()};
    return graph_.points.emplace_back(Point{place});
  }

  void link(PointId to) {
    for (const PointId from : frontier_) graph_.points[from].successors.push_back(to);
  }

  void join(const Frontier& other, const Place& place) {
    frontier_.insert(frontier_.end(), other.begin(), other.end());
    if (frontier_.size() > 1) add_point(place);
  }

  void run_phase(const Symbol& function, const Bindings& bindings) {
    const PointId first = next_point();
    frontier_.clear();
    add_point(function.place);
    inline_body(function, bindings);
    add_point(function.place).ends_stage = true;
    graph_.phases.push_back({function.full_name(), {first, next_point()}});
  }

  void inline_body(const Symbol& function, Bindings bindings) {
    Call caller = std::exchange(call_, {&function, std::move(bindings)});
    statement(summaries_.at(&function).body);
    join(call_.returns, function.place);
    call_ = std::move(caller);
  }

  [[nodiscard]] Binding binding(const Symbol& symbol) const {
    const auto bound = call_.bindings.find(symbol.id);
    return bound == call_.bindings.end() ? Binding{symbol.id, true} : bound->second;
  }
  [[nodiscard]] const Symbol& root(const Symbol& symbol) const {
    return program_.symbols[binding(symbol).root];
  }

  void statement(const Tree& tree) {
    if (++nesting_ > max_inlined_nesting) {
      throw InputError(tree->place,
                       fmt::format("blocks and calls together nest more than {} deep", max_inlined_nesting));
    }
    if (tree->kind == Kind::block) {
      block(tree);
    } else if (tree->kind == Kind::overwrite) {
      statement(tree[1]);
    } else if (tree->kind == Kind::branch) {
      branch(tree);
    } else if (tree->kind == Kind::for_loop || tree->kind == Kind::while_loop) {
      loop(tree);
    } else {
      simple_statement(tree);
    }
    --nesting_;
  }

  void block(const Tree& tree) {
    std::map<const Symbol*, std::size_t> next_try;
    for (std::size_t index = 0; index < tree->children.size(); ++index) {
      for_each_part(tree[index], [&](const Tree& part) {
        const Symbol* target = part->kind == Kind::assign ? base_of(part[0]) : nullptr;
        if (target == nullptr || !root(*target).is_in_arena()) return;
        std::size_t& earliest = next_try[&root(*target)];
        if (earliest <= index) earliest = find_renewal(root(*target), tree, index);
      });
      statement(tree[index]);
    }
  }

  /// Adds a point if the block renews `array` from the statement `first` on. Returns where to try again.
  std::size_t find_renewal(const Symbol& array, const Tree& block, std::size_t first) {
    using Bearing = Coverage::Bearing;
    const auto bearing = [&](const Tree& part) {
      if (part->kind == Kind::call && summaries_.at(part->symbol).globals.contains(&array))
        return Bearing::may_touch_it;
      if (part->kind != Kind::variable || &root(*part->symbol) != &array) return Bearing::none;
      return binding(*part->symbol).is_whole ? Bearing::is_the_array : Bearing::may_touch_it;
    };
    Coverage coverage(array.type, bearing, coverage_iterations_);
    std::size_t last = first;
    while (last < block->children.size() && coverage.run(block[last]) && !coverage.is_complete()) ++last;
    if (coverage.is_complete()) add_point(block[first]->place).renews = &array;
    return std::max(last, first + 1);
  }

  void branch(const Tree& tree) {
    read(tree[0], add_point(tree->place));
    Frontier other = frontier_;
    statement(tree[1]);
    std::swap(other, frontier_);
    statement(tree[2]);
    join(other, tree->place);
  }

  void loop(const Tree& tree) {
    const bool is_counted = tree->kind == Kind::for_loop;
    if (is_counted) read(tree[0], add_point(tree->place));
    const PointId head = next_point();
    Point& test = add_point(tree->place);
    if (!is_counted) read(tree[0], test);
    const bool is_fixed =
        is_literal(tree[0]) && (!is_counted || (is_literal(tree[1]) && is_literal(tree[2])));
    const bool is_entered = is_fixed && (!is_counted            ? tree[0]->integer != 0
                                         : tree[2]->integer > 0 ? tree[0]->integer < tree[1]->integer
                                                                : tree[0]->integer > tree[1]->integer);
    Frontier outer_breaks = std::exchange(call_.breaks, is_entered ? Frontier{} : frontier_);
    Frontier outer_continues = std::exchange(call_.continues, {});
    statement(tree->children.back());
    join(std::exchange(call_.continues, std::move(outer_continues)), tree->place);
    link(head);
    if (!is_counted || !is_entered) frontier_.clear();
    join(std::exchange(call_.breaks, std::move(outer_breaks)), tree->place);
  }

  void simple_statement(const Tree& tree) {
    const Tree& value = tree->children.empty() ? tree : tree->children.back();
    Point& point = add_point(tree->place);
    if (tree->kind == Kind::next) {
      point.selects = tree->symbol == nullptr ? 0 : instance(*tree->symbol, bind_arguments(tree, point));
    } else if (value->kind == Kind::call) {
      Bindings bindings = bind_arguments(value, point);
      if (summaries_.at(value->symbol).has_arrays) inline_body(*value->symbol, std::move(bindings));
    } else if (tree->kind == Kind::assign) {
      write(tree[0], point);
      read(value, point);
    } else if (tree->kind != Kind::advance) {
      read(tree, point);
    }
    Frontier* jumps = tree->kind == Kind::return_value    ? &call_.returns
                      : tree->kind == Kind::break_loop    ? &call_.breaks
                      : tree->kind == Kind::continue_loop ? &call_.continues
                                                          : nullptr;
    if (jumps == nullptr) return;
    jumps->push_back(frontier_.front());
    frontier_.clear();
  }

  Bindings bind_arguments(const Tree& call, Point& point) {
    Bindings bindings;
    for (std::size_t index = 0; index < call->children.size(); ++index) {
      const Tree& argument = call[index];
      if (!argument->type.is_array()) {
        read(argument, point);
        continue;
      }
      touch(argument, point);
      Binding bound = binding(*base_of(argument));
      if (base_of(argument)->is_const && !bound.constant) bound.constant = base_of(argument)->id;
      bound.is_whole &= argument->kind == Kind::variable;
      bindings.emplace(call->symbol->parameters[index]->id, bound);
    }
    return bindings;
  }

  /// Null for a variable outside the arena.
  FlowGraph::ArrayFacts* facts(const Symbol* symbol) {
    if (symbol == nullptr || !root(*symbol).is_in_arena()) return nullptr;
    const Symbol& array = root(*symbol);
    const std::string name =
        array.scope.empty() ? call_.function->full_name() + "." + array.name : array.full_name();
    return &graph_.arrays.try_emplace(array.id, FlowGraph::ArrayFacts{&array, name}).first->second;
  }

  void write(const Tree& target, Point& point) {
    const Symbol* base = base_of(target);
    if (const auto constant = base != nullptr ? binding(*base).constant : std::nullopt) {
      throw InputError(
          {.place = target->place,
           .message = in_quotes(base->name) + " cannot be changed: a constant array is passed for it",
           .notes = {{program_.symbols[*constant].place, "the constant"}}});
    }
    touch(target, point);
  }

  void touch(const Tree& tree, Point& point) {
    if (tree->kind == Kind::index) {
      read(tree[1], point);
      touch(tree[0], point);
    } else if (tree->kind != Kind::variable) {
      read(tree, point);
    } else if (const FlowGraph::ArrayFacts* array = facts(tree->symbol)) {
      point.touches.push_back(array->symbol);
    }
  }

  /// An address that is only printed or compared gives C nothing to keep.
  void read(const Tree& tree, Point& point, bool is_only_shown = false) {
    if (tree->kind == Kind::variable) {
      if (const FlowGraph::ArrayFacts* array = facts(tree->symbol)) point.reads.push_back(array->symbol);
    }
    const bool calls_c = tree->kind == Kind::foreign_call;
    if (calls_c)
      is_only_shown =
          tree[0]->kind == Kind::foreign && (tree[0]->text == "printf" || tree[0]->text == "fprintf");
    if (tree->kind == Kind::binary && is_comparison(tree->text)) is_only_shown = true;
    for (const Tree& child : tree->children) {
      read(child, point, is_only_shown);
      if (is_only_shown || !(tree->kind == Kind::address || (calls_c && child->type.is_array()))) continue;
      FlowGraph::ArrayFacts* array = facts(base_of(child));
      if (array != nullptr && array->symbol->role != Role::temporary) array->is_known_to_c = true;
    }
  }

  const Program& program_;
  FlowGraph graph_;
  std::map<const Symbol*, Summary> summaries_;
  std::map<const Symbol*, std::map<Bindings, std::size_t>> instances_;
  Call call_;
  Frontier frontier_;  ///< The points from which control reaches the next one.
  std::size_t nesting_ = 0;
  std::int64_t coverage_iterations_ = max_coverage_iterations;
};

}  // namespace

FlowGraph build_flow_graph(const Program& program) { return FlowGraphBuilder(program).build(); }

}  // namespace hoist::mote::detail
