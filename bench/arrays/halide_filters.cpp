#include "halide_filters.hpp"

#include <Halide.h>

namespace bench {
namespace {

using Halide::Expr;
using Halide::Func;
using Halide::Var;

enum class Plan { inlined, line_buffer, tiled, sliding_rows };

Expr weighted_sum(const std::vector<float>& weights, const std::function<Expr(int)>& at) {
  Expr sum = 0.0F;
  const int radius = static_cast<int>(weights.size() / 2);
  for (std::size_t index = 0; index < weights.size(); ++index)
    sum += weights[index] * at(static_cast<int>(index) - radius);
  return sum;
}

Contender halide_contender(const Filter& filter, const std::string& name, Plan plan, bool prefetches,
                           int threads) {
  constexpr int lanes = 16;
  constexpr int strip_rows = 64;
  Halide::ImageParam in(Halide::Float(32), 2);
  in.set(Halide::Buffer<float>(filter.in, filter.side, filter.side));
  in.dim(0).set_bounds(0, filter.side).dim(1).set_bounds(0, filter.side);
  Halide::Buffer<float> out(filter.out, filter.side, filter.side);
  const Func edged = Halide::BoundaryConditions::repeat_edge(in);
  const Var x;
  const Var y;
  const Var strip;
  const Var tile;
  Func first;
  Func result;
  if (plan == Plan::sliding_rows) {
    first(x, y) = weighted_sum(filter.row, [&](int offset) { return edged(x + offset, y); });
    result(x, y) = weighted_sum(filter.column, [&](int offset) { return first(x, y + offset); });
  } else {
    first(x, y) = weighted_sum(filter.column, [&](int offset) { return edged(x, y + offset); });
    result(x, y) = weighted_sum(filter.row, [&](int offset) { return first(x + offset, y); });
  }

  result.bound(x, 0, filter.side).bound(y, 0, filter.side).split(y, strip, y, strip_rows);
  if (plan == Plan::tiled) result.split(x, tile, x, 16 * lanes);
  result.vectorize(x, lanes);
  if (threads > 1) result.parallel(strip);
  if (plan == Plan::line_buffer) first.store_at(result, strip).compute_at(result, y).vectorize(x, lanes);
  if (plan == Plan::tiled) first.compute_at(result, tile).vectorize(x, lanes);
  if (plan == Plan::sliding_rows) first.store_at(result, strip).compute_at(result, y).vectorize(x, lanes);
  if (prefetches) {
    const Var at = plan == Plan::tiled ? tile : x;
    (plan == Plan::inlined || plan == Plan::tiled ? result : first)
        .prefetch(in, at, at, plan == Plan::tiled ? 4 : 64, Halide::PrefetchBoundStrategy::NonFaulting);
  }
  result.compile_jit();
  return {"Halide " + name + (prefetches ? " with prefetch" : ""),
          [result, out]() mutable { result.realize(out); }};
}

}  // namespace

std::vector<Contender> halide_contenders(const Filter& filter, int threads) {
  setenv("HL_NUM_THREADS", std::to_string(threads).c_str(), 1);
  std::vector<Contender> contenders;
  for (const bool prefetches : {false, true}) {
    contenders.push_back(halide_contender(filter, "inlined", Plan::inlined, prefetches, threads));
    contenders.push_back(halide_contender(filter, "line buffer", Plan::line_buffer, prefetches, threads));
    contenders.push_back(halide_contender(filter, "tiled", Plan::tiled, prefetches, threads));
    contenders.push_back(halide_contender(filter, "sliding rows", Plan::sliding_rows, prefetches, threads));
  }
  return contenders;
}

}  // namespace bench
