#include <string_view>

#include "hoist/term/parser.hpp"
#include "meanings.hpp"

namespace hoist::pack::soundness {
namespace {

// `left == right`, as a pack would write `meaning left = right`. A schedule does not change a value.
constexpr std::string_view standard_meanings_text = R"([
  id(?x) == ?x,
  select(?c, ?a, ?b) == if(?c, ?a, ?b),

  build(?n, ?f) == map(?f, indices(?n)),
  generate(?n, ?f) == map(?f, indices(?n)),
  ifold(?f, ?z, ?n) == if(?n == 0, ?z, reduce(?f, ?z, indices(?n))),
  sum(?xs) == reduce(add, 0, ?xs),
  dot(?xs, ?ys) == sum(map(fun p => fst(p) * snd(p), zip(?xs, ?ys))),
  unzip(?ps) == pair(map(fst, ?ps), map(snd, ?ps)),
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

  map2D(?f, ?m) == map(fun row => map(?f, row), ?m),
  pad2D(?n, ?m) == pad2D(?n, ?n, ?n, ?n, ?m),
  pad2D(?l, ?r, ?m) == pad2D(?l, ?r, ?l, ?r, ?m),
  pad2D(?t, ?b, ?l, ?r, ?m) == pad(?t, ?b, map(fun row => pad(?l, ?r, row), ?m)),
  padConst2D(?n, ?v, ?m) == padConst2D(?n, ?n, ?n, ?n, ?v, ?m),
  padConst2D(?l, ?r, ?v, ?m) == padConst2D(?l, ?r, ?l, ?r, ?v, ?m),
  padConst2D(?t, ?b, ?l, ?r, ?v, ?m) == padConst(?t, ?b, ?v, map(fun row => padConst(?l, ?r, ?v, row), ?m)),
  slide2D(?n, ?m) == slide2D(?n, 1, ?n, 1, ?m),
  slide2D(?n, ?step, ?m) == slide2D(?n, ?step, ?n, ?step, ?m),
  slide2D(?h, ?down, ?w, ?across, ?m) ==
    map(transpose, slide(?h, ?down, map(fun row => slide(?w, ?across, row), ?m))),

  mapSeq(?f, ?xs) == map(?f, ?xs),
  mapSeqUnroll(?f, ?xs) == map(?f, ?xs),
  mapVec(?f, ?xs) == map(?f, ?xs),
  mapStream(?f, ?xs) == map(?f, ?xs),
  mapPar(?f, ?xs) == map(?f, ?xs),
  reduceSeq(?f, ?z, ?xs) == reduce(?f, ?z, ?xs),
  reduceSeqUnroll(?f, ?z, ?xs) == reduce(?f, ?z, ?xs),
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
  const Term equations = term::parse_pattern(standard_meanings_text);
  for (const Term& equation : equations.children()) add_meaning(table, {equation[0], equation[1], {}}, true);
}

}  // namespace hoist::pack::soundness
