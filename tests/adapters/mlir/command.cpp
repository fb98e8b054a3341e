#include <map>
#include <sstream>
#include <utility>

#include "../random_arithmetic.hpp"
#include "../workshop.hpp"

namespace hoist::test {
namespace {

const std::string simplify = "hoist-mlir -p $SOURCE/examples/mlir/peepholes.hoist -s simplify ";
const std::string execute =
    " --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts | mlir-cpu-runner "
    "--entry-point-result=i64";

std::string random_module(std::mt19937& random, int loops) {
  const std::map<std::string, std::string> names{{"lshr", "shrui"}, {"ashr", "shrsi"}, {"udiv", "divui"},
                                                 {"sdiv", "divsi"}, {"urem", "remui"}, {"srem", "remsi"}};
  std::ostringstream text;
  text << "func.func @main() -> i64 {\n%from = arith.constant 0 : index\n%to = arith.constant 5 : "
          "index\n%step = arith.constant 1 : index\n"
          "%seed = arith.constant 77 : i64\n%prime = arith.constant 1000003 : i64\n%sum0 = arith.constant 1 "
          ": i64\n";
  for (int loop = 0; loop < loops; ++loop) {
    text << "%r" << loop << ":2 = scf.for %i = %from to %to step %step iter_args(%a = %sum" << loop
         << ", %b = %seed) -> (i64, i64) {\n";
    std::vector<std::string> values{"%a", "%b"};
    draw_arithmetic(random, 64, values, [&](const std::string& opcode, std::string left, std::string right) {
      std::string name = "%v" + std::to_string(values.size());
      for (std::string* operand : {&left, &right}) {
        const std::string constant = name + (operand == &left ? "l" : "r");
        if (operand->front() != '%')
          text << constant << " = arith.constant " << std::exchange(*operand, constant) << " : i64\n";
      }
      text << name << " = arith." << (names.contains(opcode) ? names.at(opcode) : opcode + 'i') << ' ' << left
           << ", " << right << " : i64\n";
      return name;
    });
    text << "%scaled = arith.muli %a, %prime : i64\n%next = arith.addi %scaled, " << values.back()
         << " : i64\nscf.yield %next, " << values[random() % values.size()] << " : i64, i64\n}\n%sum"
         << loop + 1 << " = arith.xori %r" << loop << "#0, %r" << loop << "#1 : i64\n";
  }
  text << "return %sum" << loops << " : i64\n}\n";
  return text.str();
}

/// The body of a function of `%x : i32` and `%m : memref<i32>`, after one rule.
std::string rewritten(const Workshop& shop, const std::string& rule, const std::string& body) {
  shop.write("in.mlir", "func.func @f(%x: i32, %m: memref<i32>) {\n" + body + "\nreturn\n}\n");
  shop.write("p.hoist", "rule r: " + rule + "\n");
  return shop.run("hoist-mlir -p p.hoist -s 'greedy(r)' in.mlir");
}

TEST_CASE("the pack passes its own tests") {
  Workshop().run("hoist check $SOURCE/examples/mlir/peepholes.hoist");
}

TEST_CASE("random loops give the same") {
  const Workshop shop;
  std::mt19937 random(23);
  shop.write("in.mlir", random_module(random, 80));
  shop.run(simplify + "in.mlir -o out.mlirbc");
  CHECK(shop.run("mlir-opt out.mlirbc" + execute) == shop.run("mlir-opt in.mlir" + execute));
  CHECK(std::stoi(shop.run("mlir-opt out.mlirbc | wc -l")) < std::stoi(shop.run("wc -l <in.mlir")) / 2);
  CHECK(shop.run("hoist-mlir -p $SOURCE/examples/mlir/peepholes.hoist -s 'try(simplify ; fail)' in.mlir") ==
        shop.run("hoist-mlir -s id in.mlir"));
}

TEST_CASE("attributes, types, results, regions and other dialects") {
  const Workshop shop;
  const std::string twice =
      "%y = arith.addi %x, %x overflow<nsw> : i32 loc(\"a.c\":3:4)\nmemref.store %y, %m[] : memref<i32>";
  const std::string flagged = rewritten(
      shop, "`arith.addi`{overflowFlags: ?f}(?x, ?x) => `arith.shli`{overflowFlags: ?f}(?x, 1)", twice);
  CHECK(contains(flagged, "arith.shli %arg0, %c1_i32 overflow<nsw> : i32 loc("));
  CHECK(contains(flagged, "loc(\"a.c\":3:4)"));
  CHECK(contains(
      rewritten(shop, "`arith.addi`(?x, ?x) => `arith.select`(`arith.cmpi`{predicate: slt}(?x, 0), ?x, 7)",
                twice),
      "arith.cmpi slt, %arg0, %c0_i32"));
  CHECK(contains(rewritten(shop, "`arith.addi`(?x, ?x) => `arith.mului_extended`{result: 1}(?x, 2)", twice),
                 "memref.store %high"));
  CHECK(contains(rewritten(shop, "`arith.addi`(?x, ?x) => `math.absi`(?x)", twice), "math.absi %arg0"));
  CHECK(contains(
      rewritten(shop, "`toy.twice`{mode: ?m}(?x) => `toy.add`{mode: ?m}(?x, ?x)",
                "%y = \"toy.twice\"(%x) {mode = 3 : i8} : (i32) -> i32\nmemref.store %y, %m[] : memref<i32>"),
      "\"toy.twice\"(%arg0)"));  // it may have effects
  const std::string dead =
      "%c = arith.constant true\n%y = scf.if %c -> i32 {\n%z = arith.addi %x, %x : i32\nscf.yield %z : "
      "i32\n} else {\nscf.yield %x : i32\n}";
  CHECK(!contains(rewritten(shop, "`arith.subi`(?x, ?x) => 0", dead), "arith"));
}

TEST_CASE("constants are folded by their dialect, and a graph region may have cycles") {
  const Workshop shop;
  shop.write("in.mlir", R"(func.func @f() -> i8 {
  %a = arith.constant 100 : i8
  %b = arith.addi %a, %a : i8
  %c = math.absi %b : i8
  return %c : i8
}
%zero = arith.constant 0 : i32
%dead = arith.addi %loop, %zero : i32
%loop = arith.muli %dead, %dead : i32
%live = arith.addi %next, %zero : i32
%next = "toy.register"(%live) : (i32) -> i32
)");
  const std::string text = shop.run(simplify + "in.mlir");
  CHECK(contains(text, "{\n    %c56_i8 = arith.constant 56 : i8\n    return %c56_i8"));
  CHECK(contains(text, "}\n  %0 = \"toy.register\"(%0) : (i32) -> i32\n}"));
}

TEST_CASE("a saturation gives the same values") {
  const Workshop shop;
  std::mt19937 random(31);
  shop.write("in.mlir", random_module(random, 8));
  shop.run(
      "hoist-mlir -p $SOURCE/examples/mlir/peepholes.hoist -s 'saturate{nodes: 100}(rules)' in.mlir -o "
      "out.mlir");
  CHECK(shop.run("mlir-opt out.mlir" + execute) == shop.run("mlir-opt in.mlir" + execute));
  CHECK(std::stoi(shop.run("wc -l <out.mlir")) < std::stoi(shop.run("wc -l <in.mlir")));
}

TEST_CASE("a trace is in MLIR's syntax, and is verified") {
  const Workshop shop;
  shop.write("in.mlir",
             "func.func @f(%x: i32) -> i32 {\n%c = arith.constant 8 : i32\n%y = arith.muli %x, %c : "
             "i32\nreturn %y : i32\n}\n");
  shop.run(simplify + "in.mlir --trace t.jsonl");
  CHECK(contains(shop.run("hoist trace show t.jsonl"),
                 "+ %new0 = arith.constant 3 : i32; %new1 = arith.shli %arg0, %new0 : i32"));
  CHECK(shop.run("hoist trace verify t.jsonl") == "1 step verified\n");
  CHECK(contains(shop.run("hoist trace bisect t.jsonl --test 'mlir-opt {} | grep -q muli'"),
                 "step 1: mulPowerOfTwo"));
}

TEST_CASE("bad input is named, and leaves no output") {
  const Workshop shop;
  shop.write("in.mlir", "func.func @f(%x: i32) -> i32 {\n%y = arith.addi %x, %x : i32\nreturn %y : i32\n}\n");
  const auto with_right_side = [&](const std::string& right) {
    shop.write("p.hoist", "rule r: `arith.addi`(?x, ?x) => " + right + "\n");
    return shop.refusal("hoist-mlir -p p.hoist -s 'greedy(r)' in.mlir");
  };
  CHECK(contains(with_right_side("`arith.twice`(?x)"),
                 "p.hoist:1:33: error: in 'r': unknown operation 'arith.twice'"));
  CHECK(contains(with_right_side("`arith.muli`{nsw: true}(?x, 2)"), "'arith.muli' has no attribute 'nsw'"));
  for (const char* right :
       {"`arith.addf`(?x, ?x)", "`arith.muli`(?x)", "`arith.muli`(?x, 2{type: i8})", "`arith.cmpi`(?x, ?x)",
        "`arith.select`(?x)", "`arith.muli`{overflowFlags: often}(?x, 2)",
        "`arith.muli`{overflowFlags: 3}(?x, 2)", "1.5", "`scf.if`(1{type: i1})"})
    CHECK(contains(with_right_side(right), "the rule 'r' would make the graph ill-formed"));
  shop.write("broken.mlir", "func.func @f(%x: f32) -> i32 {\n  return %x : f32\n}\n");
  CHECK(contains(shop.refusal("hoist-mlir -s id broken.mlir"), "broken.mlir:2:3: error"));
}

}  // namespace
}  // namespace hoist::test
