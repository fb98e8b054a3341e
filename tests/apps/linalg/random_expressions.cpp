#include <doctest/doctest.h>

#include <array>
#include <functional>
#include <random>

#include "hoist/linalg/strategy.hpp"
#include "plain.hpp"

namespace {

namespace la = hoist::linalg;
using hoist::test::Plain;
using la::Matrix;

struct Sample {
  Matrix lazy;
  Plain plain;
};

/// Draws an expression and its value together. The choices depend on the seed alone, so two generators
/// with different `values` draw the same expression over other values of the placeholders.
class ExpressionGenerator {
 public:
  ExpressionGenerator(std::uint64_t seed, std::uint64_t values) : choices_(seed), values_(values) {}

  Sample draw() {
    const std::size_t rows = extent();
    return draw(rows, extent(), 5);
  }

  std::vector<Sample> drawn;
  std::vector<bool> tamed;
  std::vector<la::Placeholder> placeholders;

 private:
  std::size_t below(std::size_t count) { return choices_() % count; }
  std::size_t extent() { return std::array<std::size_t, 6>{1, 2, 3, 3, 9, 9}[below(6)]; }
  double number() { return std::array{2.0, -1.0, 0.5, 3.0, 1.0}[below(5)]; }

  Sample draw(std::size_t rows, std::size_t columns, int depth) {
    if (below(4) == 0) {
      for (std::size_t i = drawn.size(); i-- > 0;) {
        if (drawn[i].plain.rows == rows && drawn[i].plain.columns == columns && below(3) > 0) return drawn[i];
      }
    }
    Sample sample = depth <= 0 ? leaf(rows, columns) : operation(rows, columns, depth - 1);
    // Large values would cancel, and hide real differences in the tolerance.
    tamed.push_back(sample.plain.largest() > 50);
    if (tamed.back())
      sample = each(
          la::atan, [](double x) { return std::atan(x); }, sample);
    if (below(2) == 0) drawn.push_back(sample);
    return sample;
  }

  Sample leaf(std::size_t rows, std::size_t columns) {
    const std::size_t kind = below(10);
    if (kind == 0) return {la::ones(rows, columns), Plain::of(rows, columns, [](auto, auto) { return 1; })};
    if (kind == 1 && rows == columns) return unit(rows);
    const std::uint64_t seed = choices_();
    // Only every other placeholder changes between two generators.
    const bool varies = kind > 6 && placeholders.size() % 2 == 0;
    const Plain raw = Plain::of(la::random(rows, columns, seed + (varies ? values_ : 0)));
    const Plain plain = Plain::of(rows, columns, [&](auto i, auto j) { return 2 * raw(i, j) - 1; });
    if (kind <= 6) return {plain.matrix(), plain};
    placeholders.emplace_back("p", rows, columns).bind(plain.matrix());
    return {placeholders.back(), plain};
  }

  static Sample unit(std::size_t size) {
    return {la::identity(size), Plain::of(size, size, [](auto i, auto j) { return i == j ? 1 : 0; })};
  }
  static Sample each(Matrix (*lazy)(Matrix), double (*plain)(double), const Sample& a) {
    return {lazy(a.lazy),
            Plain::of(a.plain.rows, a.plain.columns, [&](auto i, auto j) { return plain(a.plain(i, j)); })};
  }
  template <class Operator>
  static Sample both(Operator apply, const Sample& a, const Sample& b) {
    const Plain& larger = a.plain.elements.size() > 1 ? a.plain : b.plain;
    return {apply(a.lazy, b.lazy), Plain::of(larger.rows, larger.columns, [&](auto i, auto j) {
              return apply(a.plain(i, j), b.plain(i, j));
            })};
  }
  template <class Function>
  static Sample mapped(const Sample& a, const Function& apply) {
    return {apply(a.lazy),
            Plain::of(a.plain.rows, a.plain.columns, [&](auto i, auto j) { return apply(a.plain(i, j)); })};
  }
  static Sample product(const Sample& a, const Sample& b) {
    return {matmul(a.lazy, b.lazy), a.plain.times(b.plain)};
  }
  static Sample flipped(const Sample& a) {
    return {transpose(a.lazy),
            Plain::of(a.plain.columns, a.plain.rows, [&](auto i, auto j) { return a.plain(j, i); })};
  }

  Sample inverted(std::size_t size, int depth) {
    const Sample small = each(
        la::tanh, [](double x) { return std::tanh(x); }, draw(size, size, depth));
    const Sample square =
        both(std::plus(), small, mapped(unit(size), [](const auto& x) { return 10.0 * x; }));
    const Sample inverse{la::inverse(square.lazy), square.plain.inverse()};
    if (below(2) == 0) drawn.push_back(inverse);
    return below(3) == 0 ? flipped(inverse) : inverse;
  }

  Sample selection(std::size_t rows, std::size_t columns, int depth) {
    const std::size_t other = extent();
    const std::size_t index = below(other);
    if (rows == 1 && columns == 1 && below(2) == 0) {
      const Sample all = draw(other, extent(), depth);
      double total = 0;
      for (const double element : all.plain.elements) total += element;
      return {sum(all.lazy), {1, 1, {total}}};
    }
    if (rows == 1) {
      const Sample all = draw(other, columns, depth);
      return {row(all.lazy, index), Plain::of(1, columns, [&](auto, auto j) { return all.plain(index, j); })};
    }
    if (below(2) == 0) {
      const Sample all = draw(rows, other, depth);
      return {column(all.lazy, index), Plain::of(rows, 1, [&](auto i, auto) { return all.plain(i, index); })};
    }
    const Sample all =
        below(2) == 0 ? draw(rows, std::max(rows, other), depth) : draw(std::max(rows, other), rows, depth);
    return {diag(all.lazy), Plain::of(rows, 1, [&](auto i, auto) { return all.plain(i, i); })};
  }

  Sample elementwise(std::size_t rows, std::size_t columns, int depth) {
    const Sample a = draw(rows, columns, depth);
    const double k = number();
    switch (below(11)) {
      case 0:
        return mapped(a, [k](const auto& x) { return k * x; });
      case 1:
        return mapped(a, [k](const auto& x) { return x * k; });
      case 2:
        return mapped(a, [k](const auto& x) { return -x / k; });
      case 3:
        return mapped(a, [k](const auto& x) { return k - x; });
      case 4:
        return each(
            la::sin, [](double x) { return std::sin(x); }, a);
      case 5:
        return {softmax(a.lazy), a.plain.softmax()};
      case 6:
        return both(std::multiplies(), draw(1, 1, depth), a);
      case 7:
        return both(std::multiplies(), a, draw(rows, columns, depth));
      case 8:
        return both(std::minus(), a, draw(rows, columns, depth));
      default:
        return both(std::plus(), a, draw(rows, columns, depth));
    }
  }

  Sample operation(std::size_t rows, std::size_t columns, int depth) {
    const std::size_t kind = below(16);
    const std::size_t inner = extent();
    if (kind < 3 && (rows == 1 || columns == 1)) return selection(rows, columns, depth);
    if (kind == 0 && rows == columns) return inverted(rows, depth - 1);
    if (kind == 1 && rows == columns) {
      const Sample half = below(2) == 0 ? draw(rows, inner, depth) : flipped(draw(inner, rows, depth));
      return product(half, flipped(half));
    }
    if (kind == 3) return flipped(draw(columns, rows, depth));
    if (kind == 4) {
      const Sample a = draw(rows, columns, depth);
      return below(2) == 0 ? product(inverted(rows, depth - 2), a) : product(a, inverted(columns, depth - 2));
    }
    if (kind > 9) return elementwise(rows, columns, depth);
    const Sample a = draw(rows, inner, depth);
    return product(a, draw(inner, columns, depth));
  }

  std::mt19937_64 choices_;
  std::uint64_t values_;
};

void check_sample(const Matrix& lazy, const Plain& plain) {
  const std::string plan = lazy.explain();
  INFO(plan);
  CHECK(is_close(lazy, plain.matrix(), 1e-8));
}

}  // namespace

TEST_CASE("random expressions agree with plain evaluation, before and after binding again") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    ExpressionGenerator first(seed, 0);
    const Sample sample = first.draw();
    // Parts that the user still holds are stored, and others are not.
    if (seed % 2 == 0) first.drawn.clear();
    check_sample(sample.lazy, sample.plain);
    for (std::size_t i = 0; i < first.drawn.size(); i += 7)
      check_sample(first.drawn[i].lazy, first.drawn[i].plain);

    ExpressionGenerator second(seed, 1);
    const Sample again = second.draw();
    // Other values may have been tamed in other places.
    if (second.tamed != first.tamed) continue;
    for (std::size_t i = 0; i < first.placeholders.size(); i += 2)
      first.placeholders[i].bind(second.placeholders[i]);
    check_sample(sample.lazy, again.plain);
  }
}

TEST_CASE("so they do when nothing is optimised") {
  const la::UseStrategy as_written(hoist::id);
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Sample sample = ExpressionGenerator(seed, 0).draw();
    check_sample(sample.lazy, sample.plain);
  }
}
