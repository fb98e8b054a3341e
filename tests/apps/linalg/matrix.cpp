#include <doctest/doctest.h>

#include <functional>
#include <limits>
#include <random>
#include <sstream>
#include <thread>

#include "harness/harness.hpp"
#include "hoist/support/files.hpp"
#include "plain.hpp"

namespace {

namespace la = hoist::linalg;
using hoist::test::Plain;
using la::Matrix;

template <class Action>
la::Work work_of(const Action& action) {
  const la::Work before = la::work_done();
  action();
  const la::Work after = la::work_done();
  return {after.optimisations - before.optimisations, after.steps - before.steps, after.flops - before.flops};
}

la::Work work_to_read(const Matrix& matrix) {
  return work_of([&] { static_cast<void>(matrix.data()); });
}

}  // namespace

TEST_CASE("matrices are made, read, printed and compared") {
  const Matrix m{{10, 20, 30}, {40, 50, 60}};
  CHECK(m.rows() == 2);
  CHECK(m(1, 0) == 40);
  CHECK(m == Matrix::from_columns(2, 3, m.data()));
  CHECK(m != transpose(m));
  CHECK(la::zeros(1, 2) + la::ones(1, 2) * 3 == Matrix{{3, 3}});
  CHECK(la::identity(2) == Matrix{{1, 0}, {0, 1}});
  CHECK(la::random(2, 2, 7) == la::random(2, 2, 7));
  CHECK(la::random(2, 2) != la::random(2, 2));
  CHECK(sum(m / sum(m)).value() == doctest::Approx(1));
  std::ostringstream text;
  text << m / 4;
  CHECK(text.str() == "[[2.5, 5, 7.5], [10, 12.5, 15]]");
  Matrix changed = m;
  changed -= m;
  changed += 1;
  CHECK(changed == la::ones(2, 3));
  CHECK(m(0, 0) == 10);
}

TEST_CASE("each function agrees with the standard library, over several blocks and across a transpose") {
  const Matrix a = la::random(37, 41, 1);
  const Matrix b = la::random(41, 37, 2);
  const auto check = [&](const Matrix& lazy, double (*plain)(double, double)) {
    CHECK(is_close(lazy, Plain::of(37, 41, [&](auto i, auto j) { return plain(a(i, j), b(j, i)); }).matrix(),
                   1e-13));
  };
  const Matrix t = transpose(b);
  check(exp(a) - log(t), [](double x, double y) { return std::exp(x) - std::log(y); });
  check(sin(a) * cos(t) + tan(a), [](double x, double y) { return std::sin(x) * std::cos(y) + std::tan(x); });
  check(asin(a) + acos(t) / atan(t),
        [](double x, double y) { return std::asin(x) + std::acos(y) / std::atan(y); });
  check(sinh(a) + cosh(t) * tanh(a),
        [](double x, double y) { return std::sinh(x) + std::cosh(y) * std::tanh(x); });
  check(sigmoid(a) + sqrt(abs(-t)), [](double x, double y) { return 1 / (1 + std::exp(-x)) + std::sqrt(y); });
  check(pow(a, t) + pow(2, a) * pow(a, 3),
        [](double x, double y) { return std::pow(x, y) + std::exp2(x) * x * x * x; });
  check(max(a, t) - min(a, 0.5), [](double x, double y) { return std::max(x, y) - std::min(x, 0.5); });
  CHECK(sum(a * t).value() == doctest::Approx(sum(diag(matmul(a, b))).value()));
  CHECK(is_close(softmax(a + 1000), Plain::of(a).softmax().matrix()));
}

TEST_CASE("the diagonal of a product is right in every layout") {
  for (const std::size_t inner : {1U, 6U, 7U}) {
    const Matrix a = la::random(19, inner, 1);
    const Matrix b = la::random(inner, 21, 2);
    const Matrix expected = diag(Plain::of(a).times(Plain::of(b)).matrix());
    for (const Matrix& left : {a, transpose(transpose(a).evaluated())}) {
      for (const Matrix& right : {b, transpose(transpose(b).evaluated())}) {
        CHECK(is_close(diag(matmul(left, right)), expected));
      }
    }
  }
}

TEST_CASE("NaNs are passed on, and none is made up") {
  const Matrix bad{{std::numeric_limits<double>::quiet_NaN()}};
  CHECK(std::isnan(max(bad, 0).value()));
  CHECK(std::isnan(min(0, bad).value()));
  CHECK(std::isnan((0 * matmul(bad, bad)).value()));
  CHECK(sigmoid(Matrix{{-1000, 1000}}) == Matrix{{0, 1}});
  // Each call writes over storage that has just held NaNs.
  const Matrix wide = la::ones(100, 2).evaluated();
  for (const Matrix& product : {matmul(wide, transpose(wide)), matmul(wide, la::ones(2, 100))}) {
    CHECK(std::isnan((la::ones(100, 100) * bad)(0, 0)));
    CHECK(product == la::ones(100, 100) * 2);
  }
}

TEST_CASE("every parenthesisation of a product gives the same value") {
  const Matrix a{{1, 0}};
  const Matrix b{{1, 2}, {3, 4}};
  const Matrix c{{5, 6}, {7, 8}};
  const Matrix expected{{19, 22}};
  CHECK(matmul(a, matmul(b, c)) == expected);
  CHECK(matmul(matmul(a, b), c) == expected);
  CHECK(matmul(a, matmul(b, c).evaluated()) == expected);
  CHECK(transpose(matmul(transpose(matmul(b, c)), transpose(a))) == expected);
}

TEST_CASE("nothing is computed until it is read, and then only once") {
  const Matrix a = la::random(4, 4, 1);
  const Matrix e = exp(matmul(a, a));
  CHECK(work_of([&] { static_cast<void>((e + 1).explain()); }).steps == 0);
  CHECK(work_to_read(e).steps == 2);
  CHECK(work_to_read(e).steps == 0);
  CHECK(work_to_read(e * 2).steps == 1);
}

TEST_CASE("what several expressions share is computed once") {
  const Matrix a = la::random(8, 8, 1);
  const Matrix b = la::random(8, 8, 2);
  constexpr double product = 2 * 8 * 8 * 8;
  SUBCASE("a named value, whose second user comes later") {
    const Matrix hidden = tanh(matmul(a, b));
    CHECK(work_to_read(hidden + 1).flops == product + 2 * 64);
    CHECK(work_to_read(hidden * 2).flops == 64);
  }
  SUBCASE("a factor of two products") {
    const Matrix ab = matmul(a, b);
    const Matrix second = matmul(ab, b);
    CHECK(work_to_read(matmul(ab, a)).flops == 2 * product);
    CHECK(work_to_read(second).flops == product);
  }
  SUBCASE("the factors of an inverse, which is never formed") {
    const Matrix inverted = inverse(a);
    CHECK(work_to_read(matmul(inverted, b)).steps == 2);
    const Matrix x = matmul(transpose(inverted), b);
    CHECK(work_to_read(x).flops == product);
    CHECK(is_close(matmul(transpose(a), x), b));
  }
  SUBCASE("sixty levels of sharing") {
    Matrix x = a;
    for (int level = 0; level < 60; ++level) x = sin(x) * x + matmul(x, x) / 100;
    CHECK(work_to_read(column(std::move(x), 0)).steps <= 3 * 60);
  }
}

TEST_CASE("binding again recomputes only what depends on the placeholder") {
  const Matrix a = la::random(8, 8, 1);
  const la::Placeholder x("x", 8, 1);
  const la::Placeholder bias("bias", 8, 1);
  const Matrix y = matmul(inverse(matmul(a, a)), x) + exp(column(a, 0)) + matmul(a, x) + bias;
  x.bind(la::ones(8, 1));
  bias.bind(la::zeros(8, 1));
  const Matrix first = y.evaluated();

  bias.bind(bias + 1);
  const la::Work for_bias = work_to_read(y);
  CHECK(for_bias.flops == 8);
  CHECK(for_bias.optimisations == 0);
  CHECK(is_close(y, first + 1));

  x.bind(la::zeros(8, 1));
  CHECK(work_to_read(y).flops < 3 * 128);
  CHECK(is_close(y, exp(column(a, 0)) + 1));
  la::Placeholder("unrelated", 8, 8).bind(a);
  CHECK(work_to_read(y).steps == 0);
}

TEST_CASE("an expression of the same form over other matrices is not optimised again") {
  const auto read = [] { return work_to_read(sinh(matmul(la::random(5, 7), la::random(7, 3)))); };
  CHECK(read().optimisations == 1);
  CHECK(read().optimisations == 0);
}

TEST_CASE("shapes that do not fit are reported at once, with both") {
  const Matrix a = la::ones(2, 3);
  const Matrix b = la::ones(4, 5);
  const auto message = [](const auto& build) -> std::string {
    try {
      build();
    } catch (const la::ShapeError& error) {
      return error.what();
    }
    return "no error";
  };
  CHECK(message([&] { return a + b; }) == "add: the shapes 2x3 and 4x5 differ");
  CHECK(message([&] { return matmul(a, b); }).starts_with("matmul: cannot multiply 2x3 by 4x5"));
  CHECK(message([&] { return inverse(a); }) == "inverse: a 2x3 matrix is not square");
  CHECK(message([&] { return column(a, 3); }) == "column 3 is outside a 2x3 matrix");
  CHECK(message([&] { return a(2, 0); }) == "element (2, 0) is outside a 2x3 matrix");
  CHECK(message([&] { return a.value(); }) == "value() needs a 1x1 matrix, not 2x3");
  CHECK(message([&] { la::Placeholder("x", 2, 3).bind(b); }) ==
        "the placeholder 'x' is 2x3, but its value is 4x5");
  CHECK(message([] { return Matrix{{1, 2}, {3}}; }) == "row 1 has 1 elements, but row 0 has 2");
  CHECK(message([&] { return Matrix::from_rows(2, 2, a.data()); }) == "a 2x2 matrix has 4 elements, not 6");
  CHECK(message([] { return la::zeros(0, 3); }).starts_with("a matrix cannot be 0x3"));
  CHECK(message([] {
          return la::random(static_cast<std::size_t>(-1), 3);
        }).starts_with("a matrix cannot be -1x3"));
}

TEST_CASE("an unbound placeholder is named, and the expression works once it is bound") {
  const la::Placeholder weights("weights", 1, 2);
  const Matrix doubled = weights * 2;
  CHECK_THROWS_WITH_AS(static_cast<void>(doubled(0, 0)),
                       "the placeholder 'weights' (1x2) has no value; bind it first", la::UnboundPlaceholder);
  weights.bind(Matrix{{1, 2}});
  CHECK(doubled == Matrix{{2, 4}});
}

TEST_CASE("a singular matrix is an error, whichever way its inverse is used") {
  const double infinity = std::numeric_limits<double>::infinity();
  const Matrix low_rank = matmul(la::random(60, 59, 1), la::random(59, 60, 2));
  for (const Matrix& bad :
       {la::zeros(2, 2), Matrix{{1, 2}, {2, 4}}, Matrix{{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {0.7, 0.8, 0.9}},
        Matrix{{1, infinity}, {0, 1}}, Matrix{{1e-320}}, low_rank}) {
    const Matrix b = la::ones(bad.rows(), 1);
    for (const Matrix& use : {inverse(bad), matmul(inverse(bad), b), matmul(transpose(b), inverse(bad)),
                              row(inverse(bad), 0), inverse(inverse(bad))}) {
      CHECK_THROWS_AS(static_cast<void>(use.data()), la::SingularMatrix);
    }
  }
  CHECK(is_close(inverse(Matrix{{1e-30, 0}, {0, 1e30}}), Matrix{{1e30, 0}, {0, 1e-30}}));
  CHECK(inverse(Matrix{{1, 1}, {1, 1 + 0x1p-30}})(1, 1) == 0x1p30);

  const la::Placeholder a("A", 1, 1);
  const Matrix reciprocal = inverse(a);
  for (int round = 0; round < 2; ++round) {
    a.bind(Matrix{{0}});
    CHECK_THROWS_WITH(static_cast<void>(reciprocal.value()), "inverse: the 1x1 matrix A is singular");
    CHECK_THROWS_AS(static_cast<void>(reciprocal.value()), la::SingularMatrix);
    a.bind(Matrix{{4}});
    CHECK(reciprocal.value() == 0.25);
  }
}

TEST_CASE("a chain of 100,000 operations evaluates, and is freed") {
  constexpr int length = 100'000;
  const Matrix swap{{0, 1}, {1, 0}};
  const la::Placeholder start("start", 2, 1);
  Matrix sums = start;
  Matrix products = Matrix{{1}, {2}};
  Matrix never_read = swap;
  for (int i = 0; i < length; ++i) {
    sums = sums + 1;
    products = matmul(swap, products);
    never_read = transpose(never_read);
  }
  start.bind(Matrix{{0}, {5}});
  CHECK(sums == Matrix{{length}, {length + 5}});
  start.bind(Matrix{{1}, {1}});
  CHECK(sums(0, 0) == length + 1);
  CHECK(products == Matrix{{1}, {2}});
}

TEST_CASE("long chains keep their scales apart, and share their links") {
  const Matrix large{{1e10, 0}, {0, 1e10}};
  Matrix x{{1, 2}, {3, 4}};
  for (int i = 0; i < 100; ++i) x = matmul(x, large) * 1e-10;
  CHECK(is_close(column(std::move(x), 0), Matrix{{1}, {3}}));

  Matrix older{{0}};
  Matrix newer{{1}};
  for (int i = 0; i < 2000; ++i) older = std::exchange(newer, (older + newer) / 2);
  CHECK(work_to_read(newer).flops < 3 * 2 * 2000);
  CHECK(newer.value() == doctest::Approx(2.0 / 3));
}

TEST_CASE("threads share stored matrices") {
  const Matrix a = la::random(6, 6, 3);
  const auto compute = [&] { return sum(cosh(matmul(a, a + 1))).value(); };
  double other = 0;
  std::thread thread([&] { other = compute(); });
  const double own = compute();
  thread.join();
  CHECK(own == other);
}

#ifdef HOIST_HAS_BUILTIN
TEST_CASE("the command has the pack, and does not load OpenBLAS") {
  CHECK(hoist::test::run_hoist({"rewrite", "-s", "planMatrices", "-e", "matmul(a, b)"}).out ==
        "gemm(1.0, a, b)\n");
  CHECK(!hoist::test::contains(hoist::support::read_bytes(hoist::test::command_path()), "libopenblas"));
}
#endif

TEST_CASE("a chain of cheap operations on long operands gives each element") {
  using Element = std::function<double(std::size_t)>;
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    const std::size_t rows = 500 + random() % 900;
    std::vector<std::pair<Matrix, Element>> made;
    for (unsigned seed = 0; seed < 3; ++seed) {
      const Matrix operand = la::random(rows, 1, seed).evaluated();
      made.emplace_back(operand, [operand](std::size_t i) { return operand(i, 0); });
    }
    auto [lazy, plain] = made[0];
    for (unsigned left = 1 + random() % 6; left > 0; --left) {
      const Matrix other = made[1 + left % 2].first;
      const Element y = made[1 + left % 2].second;
      const Element x = plain;
      const std::array<std::pair<Matrix, Element>, 7> choices{{
          {lazy + other, [=](std::size_t i) { return x(i) + y(i); }},
          {other - lazy, [=](std::size_t i) { return y(i) - x(i); }},
          {lazy * other, [=](std::size_t i) { return x(i) * y(i); }},
          {lazy / (other + 1), [=](std::size_t i) { return x(i) / (y(i) + 1); }},
          {la::abs(0.5 - lazy), [=](std::size_t i) { return std::abs(0.5 - x(i)); }},
          {la::max(-lazy, other), [=](std::size_t i) { return std::max(-x(i), y(i)); }},
          {la::min(lazy, other), [=](std::size_t i) { return std::min(x(i), y(i)); }},
      }};
      std::tie(lazy, plain) = choices[random() % choices.size()];
    }
    double total = 0;
    for (std::size_t i = 0; i < rows; ++i) total += plain(i);
    CHECK(la::sum(lazy)(0, 0) == doctest::Approx(total));
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < rows; ++i) wrong += std::abs(lazy(i, 0) - plain(i)) <= 1e-14 ? 0 : 1;
    CHECK(wrong == 0);
  }
}
