#include "rules.hpp"

#include "hoist/core.hpp"

namespace hoist::mote::detail {

Strategy<Tree> named_rule(std::string_view name, std::function<Rewrite(const Tree&)> rewrite) {
  return rule<Tree>(name, std::move(rewrite));
}

bool is_elementwise(const Tree& tree) {
  return tree->type.is_array() && (tree->kind == Kind::unary || tree->kind == Kind::binary ||
                                   tree->kind == Kind::cast || tree->kind == Kind::math);
}

bool is_reread(const Tree& parent, std::size_t operand) {
  return parent->kind == Kind::product && parent[1 - operand]->type.shape.size() == 2;
}

std::set<const Symbol*> arrays_behind(const Symbol* symbol) {
  std::set<const Symbol*> found = {symbol};
  for (std::vector<const Symbol*> pending = {symbol}; !pending.empty();) {
    const Symbol* next = pending.back();
    pending.pop_back();
    // All arrays at fixed addresses count as one, since they may overlap.
    if (next->address) found.insert(nullptr);
    for (const Symbol* argument : next->arguments) {
      if (found.insert(argument).second) pending.push_back(argument);
    }
  }
  return found;
}

Tree rewrite_to_loops(Program& program, const Options& options) {
  const auto phase = [](std::string_view name, const Strategy<Tree>& rules) -> Strategy<Tree> {
    return named(name, innermost(rules));
  };
  const Strategy<Tree> statements = statement_rules(program);
  Strategy<Tree> strategy = phase("sequenceCalls", statements);
  if (options.fuse)
    strategy =
        strategy >> Strategy<Tree>(named("inlineArrays", try_all(repeat(inlining_rules(program.root)))));
  strategy = strategy >> phase("storeOperands",
                               statements | ring_rules(program.root) | storage_rules(program, options.fuse));
  strategy = strategy >> phase("fuseLoops", statements | fusion_rules(program));
  RewriteResult<Tree> result =
      run(strategy, program.root, options.start_run ? options.start_run() : RunOptions{});
  if (!result) throw Stopped(result.stop());
  return *result;
}

}  // namespace hoist::mote::detail
