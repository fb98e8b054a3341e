#include <string_view>

#include "hoist/term/parser.hpp"
#include "hoist/verify/detail/meanings.hpp"

namespace hoist::pack::soundness {
namespace {

// `left == right`, as a pack would write `meaning left = right`. A schedule does not change a value.
constexpr std::string_view standard_meanings_text = R"([
  select(?c, ?a, ?b) == if(?c, ?a, ?b),
  ifold(?f, ?z, ?n) == if(?n == 0, ?z, reduce(?f, ?z, indices(?n))),
  concat(?xs, ?ys) == join([?xs, ?ys]),

  window(?start, ?n, ?xs) == build(?n, fun i => get(?start + i, ?xs)),
  take(?n, ?xs) == window(0, ?n, ?xs),
  drop(?n, ?xs) == window(?n, length(?xs) - ?n, ?xs),
  split(?n, ?xs) == build(exactDiv(length(?xs), ?n), fun i => window(i * ?n, ?n, ?xs)),
  slide(?n, ?step, ?xs) == build(exactDiv(length(?xs) - ?n, ?step) + 1, fun i => window(i * ?step, ?n, ?xs)),
  pad(?l, ?r, ?xs) ==
    build(natural(?l) + length(?xs) + natural(?r), fun i => get(max(0, min(i - ?l, length(?xs) - 1)), ?xs)),
  padConst(?l, ?r, ?v, ?xs) == build(natural(?l) + length(?xs) + natural(?r),
    fun i => if(and(?l <= i, i < ?l + length(?xs)), get(i - ?l, ?xs), filled(?v, get(0, ?xs)))),
  extend(?n, ?xs) == pad(0, ?n - length(?xs), ?xs),
  transpose(?m) == build(length(get(0, ?m)), fun j => map(fun row => get(j, row), ?m)),

  mapSeq(?f, ?xs) == map(?f, ?xs),
  mapSeqUnroll(?f, ?xs) == map(?f, ?xs),
  mapVec(?f, ?xs) == map(?f, ?xs),
  mapStream(?f, ?xs) == map(?f, ?xs),
  mapPar(?f, ?xs) == map(?f, ?xs),
  reduceSeq(?f, ?z, ?xs) == reduce(?f, ?z, ?xs),
  reduceSeqUnroll(?f, ?z, ?xs) == reduce(?f, ?z, ?xs),
  scanVec(?f, ?z, ?xs) == scan(?f, ?z, ?xs),
  toMem(?x) == ?x,
  circularBuffer(?n, ?xs) == slide(?n, 1, ?xs),
  rotateValues(?n, ?xs) == slide(?n, 1, ?xs),
  asVector(?n, ?xs) == split(?n, ?xs),
  asScalar(?xs) == join(?xs),
  broadcast(?x) == ?x,

  matmul(?a, ?b) == (let columns = transpose(?b) in map(fun row => map(fun c => dot(row, c), columns), ?a)),
  identity(?n) == build(?n, fun i => build(?n, fun j => if(i == j, 1, 0)))
])";

}  // namespace

void add_standard_meanings(SenseTable& table) {
  for (const auto& [name, parameters, definition] : matching::derived_symbols()) {
    Term body = term::parse(definition);
    for (std::size_t i = 0; i < parameters.size(); ++i) body = Term(body[0]);
    table[term::Symbol(name)].push_back({.arity = parameters.size(), .body = body.share()});
  }
  const Term equations = term::parse_pattern(standard_meanings_text);
  for (const Term& equation : equations.children())
    table[equation[0].symbol()].push_back(sense_of({equation[0], equation[1], {}}, true));
}

}  // namespace hoist::pack::soundness
