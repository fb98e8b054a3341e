// Cancels `?x + neg(?x)` in a shuffled sum, modulo associativity and commutativity, and checks what is left.
// Maude, if it is installed, does the same; its time is the one that it reports for the reduction.

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "hoist/pack/library.hpp"
#include "hoist/support/files.hpp"
#include "hoist/support/process.hpp"
#include "hoist/term/parser.hpp"

namespace {

/// Each time is the best of so many.
constexpr int runs = 5;

constexpr const char* pack_text = R"(
operator add: assoc comm unit(0)
rule cancel: ?x + neg(?x) => 0
)";

constexpr const char* maude_module = R"(
fmod CANCEL is protecting NAT . sort E .
  op v : Nat -> E . op neg : E -> E . ops zero rest : -> E . op _&_ : E E -> E [assoc comm id: zero] .
  var X : E . eq X & neg(X) = zero .
endfm
)";

/// `terms` operands that cancel in pairs, and `rest`.
std::vector<std::string> shuffled_operands(int terms) {
  std::vector<std::string> operands{"rest"};
  for (int i = 0; i < terms / 2; ++i) {
    operands.push_back("v(" + std::to_string(i) + ")");
    operands.push_back("neg(" + operands.back() + ")");
  }
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same sum on every run
  std::ranges::shuffle(operands, random);
  return operands;
}

std::string joined(const std::vector<std::string>& operands, const char* sign) {
  std::string text;
  for (const std::string& operand : operands) text += (text.empty() ? "" : sign) + operand;
  return text;
}

/// Negative if the result is wrong.
double milliseconds(const hoist::Strategy<hoist::Term>& strategy, const hoist::Term& sum) {
  double best = 1e300;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const auto result = strategy(sum);
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    if (!result || *result != hoist::Term::call("rest")) return -1;
    best = std::min(best, elapsed.count());
  }
  return best;
}

std::string maude_milliseconds(const std::vector<std::string>& operands) {
  if (!hoist::support::find_program("maude")) return "-";
  const hoist::support::TemporaryDirectory folder;
  const std::string script = folder.file("cancel.maude");
  std::string text = maude_module;
  for (int run = 0; run < runs; ++run) text += "red _&_(" + joined(operands, ", ") + ") .\n";
  hoist::support::write_file_whole(script, text + "quit\n");
  const std::string out = hoist::support::run_process({"maude", "-no-banner", "-no-advise", script}).out;
  int best = INT_MAX;
  std::size_t at = 0;
  for (int run = 0; run < runs; ++run) {
    at = out.find("cpu (", at + 1);
    const std::size_t result = out.find("result ", at);
    if (result == std::string::npos || !out.substr(result).starts_with("result E: rest\n")) return "wrong";
    best = std::min(best, std::stoi(out.substr(at + 5)));
  }
  return std::to_string(best);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an error ends the benchmark
  hoist::pack::Library library;
  library.load_text("cancellation", pack_text);
  std::printf("%8s %12s %16s %12s\n", "terms", "norm (ms)", "innermost (ms)", "Maude (ms)");
  for (const int terms : {250, 1000, 2000}) {
    const std::vector<std::string> operands = shuffled_operands(terms);
    const hoist::Term sum = hoist::term::parse(joined(operands, " + "));
    const double outermost = milliseconds(library.strategy("norm(cancel)"), sum);
    const double innermost = milliseconds(library.strategy("innermost(cancel)"), sum);
    if (outermost < 0 || innermost < 0) {
      std::puts("wrong result");
      return 1;
    }
    std::printf("%8d %12.1f %16.1f %12s\n", terms, outermost, innermost,
                maude_milliseconds(operands).c_str());
  }
  return 0;
}
