#include "hoist/linalg/strategy.hpp"

#include <doctest/doctest.h>

#include <sstream>

#include "harness/harness.hpp"
#include "hoist/linalg.hpp"
#include "hoist/term/parser.hpp"

#ifdef HOIST_HAS_BUILTIN
#include "hoist/builtin/replay.hpp"
#endif

namespace {

namespace la = hoist::linalg;
using la::Matrix;

/// The calls of a plan, without their costs.
std::string calls_of(const Matrix& matrix) {
  std::istringstream plan(matrix.explain());
  std::string calls;
  for (std::string line; std::getline(plan, line) && !line.starts_with("result");) {
    line.erase(line.find_last_not_of(' ', line.find('#') - 1) + 1);
    calls += (calls.empty() ? "" : "; ") + line.substr(line.find('=') + 2);
  }
  return calls;
}

struct Operands {
  Matrix a = la::random(20, 20, 1).named("A");
  Matrix b = la::random(20, 20, 2).named("B");
  Matrix c = la::random(20, 20, 3).named("C");
  Matrix v = la::random(20, 1, 4).named("v");
};

}  // namespace

TEST_CASE_FIXTURE(Operands, "the rules choose the calls") {
  CHECK(calls_of(matmul(2 * transpose(a), b / 4) * 3) == "gemm(1.5 * A', B)");
  CHECK(calls_of(2 * c - matmul(a, transpose(b))) == "gemm(-1.0 * A, B', plus 2.0 * C)");
  CHECK(calls_of(matmul(transpose(v), a)) == "gemv(v', A)");
  CHECK(calls_of(matmul(a, transpose(a))) == "syrk(A)");
  CHECK(calls_of(matmul(transpose(a), a) / 2) == "syrk(0.5 * A')");
  CHECK(calls_of(matmul(inverse(a), b)) == "lu(A); solve(t1, B)");
  CHECK(calls_of(matmul(b, inverse(a))) == "lu(A); solve(t1', B'); copy(t2')");
  CHECK(calls_of(matmul(matmul(c, inverse(a)), v)) == "lu(A); solve(t1, v); gemv(C, t2)");
  CHECK(calls_of(matmul(inverse(a), b) * matmul(inverse(a), c)) ==
        "lu(A); solve(t1, B); solve(t1, C); pass(t2 * t3)");
  CHECK(calls_of(matmul(matmul(a, b), v)) == "gemv(B, v); gemv(A, t1)");
  CHECK(calls_of(matmul(matmul(matmul(transpose(a), v), transpose(v)), b)) ==
        "gemv(A', v); gemv(v', B); gemm(t1, t2)");
  CHECK(calls_of(matmul(a, b) + matmul(a, b)) == "gemm(2.0 * A, B)");
  CHECK(calls_of(matmul(a, b) + matmul(a, c)) == "pass(B + C); gemm(A, t1)");
  CHECK(calls_of(exp(matmul(a, b)) * matmul(a, b)) == "gemm(A, B); pass(exp(t1) * t1)");
  CHECK(calls_of(diag(matmul(a, b))) == "diagProduct(A, B)");
  CHECK(calls_of(column(matmul(a, b), 3)) == "gemv(A, B[:, 3])");
  CHECK(calls_of(row(exp(matmul(a, b)) + c, 1)) == "gemv(A[1, :], B); pass(exp(t1) + C[1, :])");
  CHECK(calls_of(sigmoid(a + b + transpose(c)) * (a - 1)) == "pass(sigmoid(A + B + C') * (A - 1.0))");
  CHECK(calls_of(sum((a - b) * c)) == "pass(sum((A - B) * C))");
}

TEST_CASE_FIXTURE(Operands, "a named product is still not formed where a part or a chain is cheaper") {
  const Matrix ab = matmul(a, b);
  CHECK(calls_of(matmul(ab, v)) == "gemv(B, v); gemv(A, t1)");
  CHECK(calls_of(diag(ab) * column(ab, 0)) == "diagProduct(A, B); gemv(A, B[:, 0]); pass(t1 * t2)");
}

TEST_CASE_FIXTURE(Operands, "explain gives the plan and its cost") {
  const la::Placeholder x("x", 20, 1);
  CHECK(tanh(matmul(matmul(inverse(a), b), x)).explain() ==
        "t1 = lu(A)           # 20x20, 5333 flops, kept\n"
        "t2 = gemv(B, x)      # 20x1, 800 flops\n"
        "t3 = solve(t1, t2)   # 20x1, 800 flops\n"
        "t4 = pass(tanh(t3))  # 20x1, 20 flops\n"
        "result t4: 6953 flops (as written: 32820)\n");
  CHECK(a.explain() == "result A: 0 flops (as written: 0)\n");
  CHECK(la::to_term(a + 20) == hoist::term::parse(R"(matrix("A", 20, 20) + 20.0)"));
}

TEST_CASE_FIXTURE(Operands, "a user's rules extend the pack") {
  hoist::pack::Library library(la::registry());
  library.load_text("mine",
                    "import linalg\n"
                    "rule logExp: log(exp(?a)) => ?a\n"
                    "rule unknown: sin(?a) => magic(?a)\n"
                    "rule misshapen: cos(?a) => row(0, ?a)\n"
                    "rule endless: tan(?a) => tan(tan(?a))\n");
  const la::UseStrategy mine(library.strategy("planMatricesWith(mine.rules)"), {.fuel = 1000});
  CHECK(calls_of(matmul(log(exp(transpose(a))), a)) == "syrk(A')");
  CHECK(is_close(log(exp(a)), a));
  for (const Matrix& spoilt : {sin(a), cos(a), cos(a) + b, tan(a)}) {
    CHECK_THROWS_AS(static_cast<void>(spoilt.data()), la::Error);
  }
}

#ifdef HOIST_HAS_BUILTIN
TEST_CASE_FIXTURE(Operands, "a trace names every optimisation, and verifies") {
  const hoist::test::TemporaryDirectory folder;
  const std::string path = folder.file("plan.jsonl");
  {
    const hoist::pack::Library library(la::registry());
    hoist::trace::Recorder<hoist::Term> recorder(path,
                                                 hoist::builtin::record_options(library, "planMatrices"));
    const la::UseStrategy traced(library.strategy("planMatrices"), {.observers = {&recorder}});
    static_cast<void>((exp(matmul(matmul(transpose(a), b), v)) * matmul(c, v) / matmul(c, v)).data());
  }
  CHECK(hoist::test::run_hoist({"trace", "verify", path}).status == 0);
  const std::string steps = hoist::test::run_hoist({"trace", "show", path}).out;
  for (const char* name : {"shareCommon", "orderChain", "useGemv", "foldTranspose", "fuseElementwise"}) {
    CHECK(hoist::test::contains(steps, name));
  }
}
#endif
