#include <sstream>

#include "../random_arithmetic.hpp"
#include "../workshop.hpp"

namespace hoist::test {
namespace {

const std::string simplify = "hoist-llvm -p $SOURCE/examples/llvm/peepholes.hoist -s simplify ";

constexpr const char* small_module = R"(define i32 @f(i32 %x) {
  %1 = add i32 %x, 0
  %2 = mul nsw i32 %1, 8
  %3 = sub i32 %2, 3
  ret i32 %3
}
define i32 @main() {
  %r = call i32 @f(i32 1)
  %e = sub i32 %r, 5
  ret i32 %e
}
)";

std::string random_module(std::mt19937& random, int functions) {
  std::ostringstream text;
  std::ostringstream calls;
  text << "@format = constant [6 x i8] c\"%llx\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n";
  for (int function = 0; function < functions; ++function) {
    const unsigned width = std::array{8U, 32U, 64U, 128U}[random() % 4];
    const std::string type = " i" + std::to_string(width) + ' ';
    std::ostringstream body;
    std::vector<std::string> values{"%a", "%b"};
    draw_arithmetic(random, width, values,
                    [&](const std::string& opcode, const std::string& left, const std::string& right) {
                      std::string name = "%v" + std::to_string(values.size());
                      if (opcode == "or" && random() % 2 == 0) {
                        const char* predicate = std::array{"eq", "ne", "ult", "sge", "sgt"}[random() % 5];
                        body << name << "c = icmp " << predicate << type << left << ", " << right << '\n'
                             << name << "n = xor i1 " << name << "c, true\n"
                             << name << " = zext i1 " << name << "n to" << type << '\n';
                      } else {
                        body << name << " = " << opcode << type << left << ", " << right << '\n';
                      }
                      return name;
                    });
    const std::string carried = values[random() % values.size()];
    const std::string shown = values[random() % values.size()];
    text << "define void @f" << function
         << "() {\nentry:\nbr label %loop\nloop:\n%i = phi i32 [0, %entry], [%next, %loop]\n"
         << "%a = phi" << type << "[77, %entry], [%sum, %loop]\n%b = phi" << type << "[-3, %entry], ["
         << carried << ", %loop]\n"
         << body.str() << "%mixed = xor" << type << values.back() << ", " << shown << "\n%sum = add" << type
         << "%mixed, 37\n"
         << "%wide = zext" << type
         << "%sum to i256\n%low = trunc i256 %wide to i64\ncall i32 (ptr, ...) @printf(ptr @format, i64 "
            "%low)\n"
         << "%next = add i32 %i, 1\n%more = icmp ult i32 %next, 5\nbr i1 %more, label %loop, label "
            "%done\ndone:\nret void\n}\n";
    calls << "call void @f" << function << "()\n";
  }
  return text.str() + "define i32 @main() {\n" + calls.str() + "ret i32 0\n}\n";
}

TEST_CASE("the pack passes its own tests") {
  Workshop().run("hoist check $SOURCE/examples/llvm/peepholes.hoist");
}

TEST_CASE("a C program prints the same, and keeps its source locations") {
  const Workshop shop;
  shop.run(
      "clang -g -O0 -Xclang -disable-O0-optnone -emit-llvm -c $SOURCE/tests/adapters/llvm/checksums.c -o - | "
      "opt -passes=mem2reg -o in.bc");
  shop.run(simplify + "in.bc -o out.bc && llvm-dis in.bc out.bc");
  CHECK(shop.run("lli out.bc") == shop.run("lli in.bc"));
  CHECK(shop.run("grep -c -E ' = (udiv|urem|srem|fneg) ' in.ll") != "0\n");
  CHECK(shop.attempt("grep -E ' = (udiv|urem|srem|fneg) ' out.ll").out == "");
  CHECK(shop.attempt("grep -E ' = (shl|lshr|and) ' out.ll | grep -v '!dbg'").out == "");
}

TEST_CASE("random loops print the same") {
  const Workshop shop;
  std::mt19937 random(19);
  shop.write("in.ll", random_module(random, 150));
  shop.run(simplify + "in.ll -o out.ll");
  CHECK(shop.run("lli -O0 out.ll") == shop.run("lli -O0 in.ll"));
  shop.run(
      "hoist-llvm -p $SOURCE/examples/llvm/peepholes.hoist -s 'try(simplify ; fail)' in.ll -o undone.ll");
  CHECK(shop.run("cat undone.ll") == shop.run("hoist-llvm -s id in.ll"));
}

TEST_CASE("a rule builds intrinsics and parts of aggregates") {
  const Workshop shop;
  shop.write("in.ll", small_module);
  const auto with_right_side = [&](const std::string& right, const std::string& strategy = "greedy(r)") {
    shop.write("p.hoist", "rule r: mul(?x, 8) => " + right + "\n");
    return shop.run("hoist-llvm -p p.hoist -s '" + strategy + "' in.ll");
  };
  CHECK(contains(with_right_side("call{intrinsic: smax}(?x, 3)"), "call i32 @llvm.smax.i32(i32 %1, i32 3)"));
  CHECK(contains(with_right_side("extractvalue{indices: [0]}(call{intrinsic: `smul.with.overflow`}(?x, 8))"),
                 "call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %1, i32 8)"));
  CHECK(!contains(with_right_side("call{intrinsic: ctpop}(?x)", "try(greedy(r) ; fail)"), "ctpop"));
}

TEST_CASE("a literal in a pattern matches its bits, signed or not") {
  const Workshop shop;
  shop.write("p.hoist",
             "rule r: (and(?x, 255) | and(?x, 0xFFFFFFFFFFFFFFFF) | or(?x, -2) | xor(?x, 1)) => ?x\n");
  const auto applies = [&](const std::string& opcode, const std::string& type, const std::string& constant) {
    shop.write("in.ll", "define " + type + " @f(" + type + " %x) {\n%y = " + opcode + ' ' + type + " %x, " +
                            constant + "\nret " + type + " %y\n}\n");
    return !contains(shop.run("hoist-llvm -p p.hoist -s 'greedy(r)' in.ll"), "%y");
  };
  CHECK(applies("and", "i8", "-1"));
  CHECK(applies("and", "i64", "-1"));
  CHECK(applies("or", "i8", "254"));
  CHECK(applies("xor", "i1", "true"));
  CHECK(!applies("and", "i16", "-1"));
  CHECK(!applies("xor", "i8", "-1"));
}

TEST_CASE("instructions are shared only if all that they say is the same") {
  const Workshop shop;
  shop.write("in.ll", R"(declare void @use(...)
define void @f(<2 x i8> %v, ptr %p, i64 %i) {
  %a = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 1, i32 0>
  %b = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 0, i32 0>
  %c = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 1, i32 0>
  %d = getelementptr nuw i8, ptr %p, i64 %i
  %e = getelementptr i8, ptr %p, i64 %i
  call void (...) @use(<2 x i8> %a, <2 x i8> %b, <2 x i8> %c, ptr %d, ptr %e)
  ret void
})");
  CHECK(contains(shop.run("hoist-llvm -s 'greedy(shareEqual)' in.ll"),
                 "%a, <2 x i8> %b, <2 x i8> %a, ptr %d, ptr %e)"));
  shop.write(
      "p.hoist",
      "rule r: shufflevector{mask: [0, 0]}(?v, ?v) => shufflevector{mask: [2, 2]}(?v, ?v)\n"
      "rule s: getelementptr{nuw: false}(?p, ?i) => getelementptr{sourceType: i8, nuw: true}(?p, ?i)\n");
  const std::string text = shop.run("hoist-llvm -p p.hoist -s 'greedy(rules)' in.ll");
  CHECK(contains(text, "<2 x i32> <i32 2, i32 2>"));
  CHECK(contains(text, "%e = getelementptr nuw i8"));
}

TEST_CASE("a saturation keeps types apart, and wraps what it computes") {
  const Workshop shop;
  shop.write("in.ll", R"(define i32 @f(i8 %x) {
  %a = add i8 %x, 100
  %b = add i8 %a, 100
  %c = add i8 %b, 56
  %d = zext i8 %c to i16
  %e = zext i16 %d to i32
  %f = mul i32 %e, 1
  ret i32 %f
})");
  CHECK(contains(
      shop.run(
          "hoist-llvm -p $SOURCE/examples/llvm/peepholes.hoist -s 'saturate(rules)' in.ll --trace t.jsonl"),
      "{\n  %f = zext i8 %x to i32\n  ret i32 %f\n}"));
  CHECK(contains(shop.run("hoist trace verify t.jsonl"), "steps verified"));

  std::mt19937 random(29);
  shop.write("in.ll", random_module(random, 10));
  shop.run(
      "hoist-llvm -p $SOURCE/examples/llvm/peepholes.hoist -s 'saturate{nodes: 100}(rules)' in.ll -o out.ll");
  CHECK(shop.run("lli -O0 out.ll") == shop.run("lli -O0 in.ll"));
}

TEST_CASE("the plugin does what the command does") {
  const Workshop shop;
  shop.write("in.ll", small_module);
  const std::string text = shop.run(
      "opt -load-pass-plugin $BUILT/hoist-llvm-plugin.so -passes=hoist "
      "-hoist-pack=$SOURCE/examples/llvm/peepholes.hoist "
      "-hoist-strategy=simplify -S in.ll");
  CHECK(contains(text, "%1 = shl i32 %x, 3\n  %2 = add i32 %1, -3\n"));
  CHECK(text == shop.run(simplify + "in.ll"));
}

TEST_CASE("every command takes a trace") {
  const Workshop shop;
  shop.write("in.ll", small_module);
  shop.write("p.hoist",
             "rule addZero: add(?x, 0) => ?x\nrule wrong: mul(?x, 8) => shl(?x, 2)\n"
             "rule toAdd: sub(?x, ?c:int) => add(?x, $(0 - ?c))\nrule wide: shl{width: 64}(?x, 2) => ?x\n");
  CHECK(shop.run("hoist-llvm -p p.hoist -s 'greedy(rules)' in.ll --trace t.jsonl") ==
        shop.run("hoist-llvm -p p.hoist -s 'greedy(rules)' in.ll"));
  shop.run("rm in.ll p.hoist");
  CHECK(
      contains(shop.run("hoist trace show t.jsonl"), "- %2 = mul nsw i32 %x, 8\n    + %4 = shl i32 %x, 2\n"));
  CHECK(contains(shop.run("hoist trace stats t.jsonl"), "toAdd"));
  CHECK(shop.run("hoist trace verify t.jsonl") == "4 steps verified\n");
  CHECK(contains(shop.run("hoist trace why-not t.jsonl wide"),
                 "expected `64` for the attribute `width`, found `32`"));
  CHECK(contains(shop.run("hoist trace bisect t.jsonl --test 'lli {}'"), "step 2: wrong"));
  CHECK(contains(shop.run("hoist trace view t.jsonl -o page.html >/dev/null && cat page.html"), "shl i32"));
  const support::ProcessResult forged =
      shop.attempt("sed 's/shl i32 %x, 2/shl i32 %x, 3/' t.jsonl >f.jsonl; hoist trace verify f.jsonl");
  CHECK(forged.status == 1);
  CHECK(contains(forged.err, "step 2: wrong"));
}

TEST_CASE("bad input is named, and leaves no output") {
  const Workshop shop;
  shop.write("in.ll", small_module);
  const auto with_rule = [&](const std::string& rule) {
    shop.write("p.hoist", "rule r: " + rule + "\n");
    return shop.refusal("hoist-llvm -p p.hoist -s 'greedy(r)' in.ll");
  };
  CHECK(contains(with_rule("mull(?x, 8) => ?x"), "p.hoist:1:9: error: in 'r': unknown operation 'mull'"));
  CHECK(contains(with_rule("mul{exact: true}(?x, 8) => ?x"), "'mul' has no attribute 'exact'"));
  CHECK(contains(with_rule("mul(?x{widht: 8}, 8) => ?x"), "no value has the attribute 'widht'"));
  CHECK(contains(with_rule("mul(?x, 8) => fadd(?x, ?x)"),
                 "the rule 'r' would make the graph ill-formed: fadd cannot take (i32, i32)"));
  CHECK(contains(with_rule("mul(?x, 8) => icmp{predicate: eq}(?x, 0)"),
                 "of type i1 in place of one of type i32"));
  CHECK(contains(with_rule("mul(?x, 8) => call{intrinsic: smacks}(?x)"), "LLVM has no intrinsic smacks"));
  CHECK(contains(with_rule("mul(?x, 8) => call{intrinsic: smax}(?x)"), "call cannot take (i32)"));
  CHECK(contains(with_rule("mul(?x, 8) => zext(trunc(?x))"), "nothing says what type trunc has"));
  shop.write("broken.ll", "define i32 @f() {\n  ret i32 %nothing\n}\n");
  CHECK(
      contains(shop.refusal("hoist-llvm -s id broken.ll"), "broken.ll:2:11: error: use of undefined value"));
  shop.write("invalid.ll", "define i32 @f() {\n  %x = add i32 %x, 1\n  ret i32 %x\n}\n");
  CHECK(contains(shop.refusal("hoist-llvm -s id invalid.ll"), "invalid.ll does not verify"));
}

}  // namespace
}  // namespace hoist::test
