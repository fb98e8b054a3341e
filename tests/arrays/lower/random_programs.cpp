#include <array>
#include <cstdlib>
#include <optional>

#include <hoist/support/diagnostic.hpp>

#include "programs.hpp"

using namespace programs;

namespace {

/// Each `$` is filled with an earlier program. What is then ill typed is thrown away.
constexpr std::array forms = {
    "map(fun x => x * 2 - 1, $)",
    "map(map(fun x => x + 1), $)",
    "map(fun y => y + y, map(neg, $))",
    "map(fun r => reduce(sub, 1, r), $)",
    "map(fun r => reduceSeq(sub, 0, map(abs, r)), $)",
    "map(fun r => map(fun c => dot(r, c), $), $)",
    "map(fun x => map(fun y => x - y, $), $)",
    "map(fun r => let t = sum(r) in map(fun x => x - t, r), $)",
    "map(fun p => fst(p) - snd(p), zip($, $))",
    "map(fun x => if(x > 0, x, sum($)), $)",
    "reduceSeq(fun s r => map(fun p => fst(p) - snd(p), zip(s, r)), $, $)",
    "ifold(fun s k => build(length(s), fun i => get(i, s) + k), $, 3)",
    "ifold(fun s k => transpose(transpose(map(pad(1, 0), map(take(length(get(0, s)) - 1), s)))), $, 2)",
    "slide2D(3, 1, pad2D(1, $)) |> map2D(fun w => dot(join([[1, 0, -1], [2, 0, -2], [1, 0, -1]]), join(w)))",
    "map(sum, slide(2, 1, $))",
    "transpose($)",
    "join($)",
    "split(2, $)",
    "slide(2, 1, $)",
    "pad(1, 2, $)",
    "padConst(1, 0, 3, $)",
    "drop(1, $)",
    "map(join, $)",
    "map(transpose, $)",
    "toMem($)",
    "map(fun x => u8(x * 50) + 200, $)",
    "map2D(fun x => i16(x) * 3000 / 7, $)",
    "map2D(fun x => select(x > 1, i8(x), max(u8(x), 2)), $)",
    "map(fun r => reduce(add, u32(0), map(u16, r)), $)",
    "map(fun x => i64(x) - get(u8(x), build(256, fun i => i * 2)), $)",
    "map2D(f64, $)",
    "scan(sub, 1, $)",
    "map(scan(max, 0), $)",
    "scan(fun s r => map(fun p => fst(p) - snd(p), zip(s, r)), $, $)",
    "scatterBy(fun x => i32(x) + 2, fun n x => n + 1, build(5, fun i => u16(0)), $)",
    "map(fun r => scatter(sub, $, map(i8, r), r), $)",
};

constexpr std::array rules = {
    "mapFusion",        "mapFission",
    "reduceMapFusion",  "zipMap",
    "splitJoin(2)",     "mapJoin",
    "splitMap",         "joinJoin",
    "transposePair",    "transposeMap",
    "mapTranspose",     "mapSwap",
    "transposeJoin",    "beta",
    "inline",           "normalStep",
    "expandMap",        "parallelize",
    "toLanes",          "unroll",
    "isMap ; store",    "rotateSlide",
    "bufferSlide",      "split(2)",
    "split(3)",         "tile(2, 3)",
    "reorder(2, 1)",    "reorder(3, 1, 2)",
    "reorder(1, 3, 2)", "vectorize(4)",
    "splitFold(2)",     "splitReduce(2)",
    "liftReduce",       "isMap ; pack(storeRight)",
    "hoistFromMap",     "slideMap",
    "padMap",           "slideTranspose",
    "transposeSlide",   "splitSlide",
    "separateDot",      "separable",
    "rotateVectors(2)",
};

class RandomPrograms {
 public:
  RandomPrograms(unsigned seed, std::int64_t rows, std::int64_t columns)
      : inputs{random_input({rows, columns}), random_input({columns})}, generator_(seed) {}

  const std::vector<Input> inputs;

  /// Over the parameters `a` and `v`, whose sizes are literal or symbolic.
  [[nodiscard]] Term function_of(const std::string& body, bool is_symbolic) const {
    const std::string matrix = is_symbolic ? "[M][N]" : inputs[0].tensor.shape_text();
    const std::string vector = is_symbolic ? "[N]" : inputs[1].tensor.shape_text();
    return hoist::term::parse("fun (a : " + matrix + "f64) (v : " + vector + "f64) => " + body);
  }

  /// The type of the result, if the program is well typed for the inputs, and small.
  [[nodiscard]] std::optional<hoist::array::Type> type_of(const Term& program) const {
    try {
      const hoist::array::Signature signature = hoist::array::infer(program);
      const auto count = signature.result.count().evaluate(hoist::lower::match_inputs(signature, inputs));
      return count > 0 && count <= 4 * std::ssize(inputs[0].tensor.values) ? std::optional(signature.result)
                                                                           : std::nullopt;
    } catch (const hoist::support::InputError&) {
      return std::nullopt;
    }
  }

  Term next(bool is_symbolic) {
    std::vector<std::string> parts = {"a", "v", "transpose(a)"};
    while (parts.size() < 6) {
      std::string body = pick(forms);
      for (std::size_t hole = body.find('$'); hole != std::string::npos; hole = body.find('$')) {
        body.replace(hole, 1, generator_() % 2 == 0 ? parts.back() : pick(parts));
      }
      if (type_of(function_of(body, is_symbolic))) parts.push_back(body);
    }
    return function_of(parts.back(), is_symbolic);
  }

  std::string next_strategy() {
    return std::string(pick(std::array{"topdown(", "bottomup("})) + pick(rules) + ")";
  }

 private:
  template <class Choices>
  typename Choices::value_type pick(const Choices& choices) {
    return choices[generator_() % choices.size()];
  }

  std::mt19937 generator_;
};

/// Applies some rules, and checks after each that the type and the value are kept.
Term randomly_rewritten(RandomPrograms& random, Term program, int& steps) {
  const std::optional<hoist::array::Type> type = random.type_of(program);
  const std::vector<double> value = interpreted(program, random.inputs);
  for (int attempt = 0, applied = 0; attempt < 20 && applied < 4; ++attempt) {
    const std::string strategy = random.next_strategy();
    CAPTURE(program);
    CAPTURE(strategy);
    const hoist::RewriteResult<Term> result = library().strategy(strategy)(program);
    REQUIRE_FALSE(result.stopped());
    if (!result) continue;
    REQUIRE(hoist::array::infer(*result).result.to_string() ==
            type.value_or(hoist::array::Type()).to_string());
    if (!random.type_of(*result)) continue;  // it asks that a symbolic size divide, and this one does not
    REQUIRE(interpreted(*result, random.inputs) == value);
    program = *result;
    ++applied;
    ++steps;
  }
  return program;
}

}  // namespace

TEST_CASE("random rules keep the type and the value of random programs, and their C agrees") {
  const char* more = std::getenv("HOIST_RANDOM_BATCHES");
  const int batches = more != nullptr ? std::stoi(more) : 2;
  int steps = 0;
  for (int batch = 0; batch < batches; ++batch) {
    CAPTURE(batch);
    RandomPrograms random(static_cast<unsigned>(batch), 4, 6);
    const bool is_symbolic = batch % 2 == 0;
    // One function holds the whole batch, so that the C compiler runs once.
    Term all = random.function_of("0", is_symbolic);
    for (int count = 0; count < 12; ++count) {
      const Term program = randomly_rewritten(random, random.next(is_symbolic), steps);
      all = all.with_child(0, all[0].with_child(0, Term::call("pair", {program[0][0], all[0][0]})));
    }
    CAPTURE(all);
    const std::vector<double> value = interpreted(all, random.inputs);
    CHECK(checked(lowered("id", all)).run(random.inputs).values == value);
    // The plain reference for the placement and the passes is to have none.
    hoist::lower::Function plain =
        hoist::lower::lay_out(rewritten("lowerToC", all), "kernel", {.placement = library().strategy("id")});
    plain.passes = hoist::loops::passes(library(), "id", 0);
    CHECK(hoist::lower::Executable(plain, {"-fopenmp"}).run(random.inputs).values == value);
  }
  CHECK(steps > 20 * batches);
}

TEST_CASE("auto keeps the value of random programs, for each target") {
  const char* more = std::getenv("HOIST_RANDOM_BATCHES");
  const std::array targets = {"avx2,l2=8K", "sse,threads=1", "avx512", "neon"};
  for (std::size_t batch = 0; batch < (more != nullptr ? std::stoul(more) : targets.size()); ++batch) {
    CAPTURE(batch);
    // The rows are long enough to have whole vectors, and a remainder.
    RandomPrograms random(static_cast<unsigned>(100 + batch), 4, 38);
    const std::string target = targets[batch % targets.size()];
    const hoist::Strategy<Term> automatic = library_for(target).strategy("auto");
    // Only a loop of unknown length counts as long.
    const bool is_symbolic = batch % 3 != 2;
    Term written = random.function_of("0", is_symbolic);
    Term scheduled = written;
    const auto add = [](Term& all, const Term& program) {
      all = all.with_child(0, all[0].with_child(0, Term::call("pair", {program[0][0], all[0][0]})));
    };
    for (int count = 0; count < 6; ++count) {
      const Term program = random.next(is_symbolic);
      CAPTURE(program);
      const hoist::RewriteResult<Term> result = automatic(program);
      REQUIRE(result.succeeded());
      REQUIRE(interpreted(*result, random.inputs) == interpreted(program, random.inputs));
      add(written, program);
      add(scheduled, *result);
    }
    CAPTURE(written);
    hoist::lower::Function function = lowered("id", scheduled);
    function.vector_bits = hoist::array::Target::parse(target).vector_bits;
    CHECK(checked(function).run(random.inputs).values == interpreted(written, random.inputs));
  }
}
