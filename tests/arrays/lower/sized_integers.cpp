// Integers of 8 to 64 bits, and casts: in the interpreter, in scalar and vector C, and in data files.

#include <hoist/support/diagnostic.hpp>

#include "programs.hpp"

namespace sized_integers_test {
namespace {

using namespace programs;
using hoist::term::parse;
using hoist::test::contains;
using hoist::test::run_hoist;

std::string value_of(const std::string& program) {
  return hoist::term::print(hoist::array::evaluate(parse(program)));
}

std::string type_of(const std::string& program) {
  return hoist::array::infer(parse(program)).result.to_string();
}

/// Each pair of these is given to each operation.
constexpr std::int64_t edges[] = {-1, 3, -128, 200, 32767, -2147483647, 4294967295, INT64_MIN + 12345};
constexpr double reals[] = {-0.7, 2.9,  -129.5, 255.5, 256,    -32769,   65535.9,   0x1p31,
                            -3e9, 1e10, 0x1p63, -1e19, 0x1p64, INFINITY, -INFINITY, NAN};

/// A program of `is` and `js` of type `i64` and `rs` of type `f64`, whose result is a list of arrays of
/// `i64`.
class Comparison {
 public:
  Comparison() {
    for (std::size_t at = 0; at < 64; ++at) {
      add_integer(0, edges[at / 8]);
      add_integer(1, edges[at % 8]);
      inputs_[2].tensor.values.push_back(reals[at % 16]);
      arguments_[2].push_back(Term::real(reals[at % 16]));
    }
  }

  /// Each element is an expression of `x` and `y` of these types, `r` of `f32` and `d` of `f64`.
  void add(const std::string& left, const std::string& right, std::initializer_list<std::string> elements) {
    for (const std::string& element : elements) {
      texts_.push_back(element + " of " + left + " and " + right);
      rows_ += (rows_.empty() ? "" : ", ") +
               ("map(i64, toMem(LOOP(fun i => let x = get(i, toMem(map(" + left +
                ", is))) in let y = get(i, toMem(map(" + right +
                ", js))) in let r = get(i, toMem(map(f32, rs))) in let d = get(i, rs) in " + element +
                ", indices(64))))");
    }
  }

  void check() const {
    const Term expected = hoist::array::evaluate(Term::apply(
        program("map"), {Term::list(arguments_[0]), Term::list(arguments_[1]), Term::list(arguments_[2])}));
    const auto compare = [&](const char* how, const hoist::lower::Executable& executable) {
      CAPTURE(how);
      CHECK(executable.warnings().empty());
      const std::vector<std::int64_t> found = executable.run(inputs_).integers;
      for (std::size_t row = 0; row < texts_.size(); ++row) {
        std::size_t at = 0;
        while (at < 64 && found.at(row * 64 + at) == expected[row][at].as_integer()) ++at;
        CHECK_MESSAGE(at == 64, texts_[row], " differs at ", at);
      }
    };
    compare("scalars", checked(lowered("id", program("mapSeq"))));
    hoist::lower::Function vectors = lowered("id", program("mapVec"));
    compare("the baseline's vectors", hoist::lower::Executable(vectors, {"-Wall", "-Wextra", "-Werror"}));
    // Each width has instructions of its own.
    for (vectors.vector_bits = 256; vectors.vector_bits <= hoist::lower::native_vector_bits();
         vectors.vector_bits *= 2)
      compare("this machine's vectors", hoist::lower::Executable(vectors, {"-march=native"}));
  }

 private:
  void add_integer(std::size_t input, std::int64_t value) {
    inputs_[input].tensor.values.push_back(static_cast<double>(value));
    inputs_[input].tensor.integers.push_back(value);
    arguments_[input].push_back(Term::integer(value));
  }

  [[nodiscard]] Term program(const std::string& loop) const {
    std::string rows = rows_;
    for (std::size_t at = rows.find("LOOP"); at != std::string::npos; at = rows.find("LOOP", at))
      rows.replace(at, 4, loop);
    return parse("fun (is : [64]i64) (js : [64]i64) (rs : [64]f64) => [" + rows + "]");
  }

  std::vector<Input> inputs_ = std::vector<Input>(3, {"input", {{64}, {}}});
  std::vector<Term> arguments_[3];
  std::vector<std::string> texts_;
  std::string rows_;
};

}  // namespace

TEST_CASE("sized integers: the type where two numbers meet") {
  CHECK(type_of("u8(1) + 1") == "u8");
  CHECK(type_of("u8(1) + u16(1)") == "u16");
  CHECK(type_of("u8(1) + i8(1)") == "i16");
  CHECK(type_of("u32(1) * i8(1)") == "i64");
  CHECK(type_of("u64(1) - i32(1)") == "u64");
  CHECK(type_of("0xFFFFFFFFFFFFFFFF + 1") == "u64");
  CHECK_THROWS_AS(type_of("0x10000000000000000"), hoist::support::InputError);
  CHECK(type_of("i64(1) * 0.5") == "real");
  CHECK(type_of("sqrt(u8(4))") == "real");
  CHECK(type_of("reduce(add, i32(0), map(u8, [1, 2]))") == "i32");
  CHECK(type_of("u16(get(0, asVector(2, [1, 2])))") == "<2>u16");
  CHECK_THROWS_WITH_AS(type_of("u8([1])"), doctest::Contains("'u8' needs a scalar"),
                       hoist::support::InputError);
}

TEST_CASE("sized integers: an operation is exact, and its result wraps") {
  CHECK(value_of("[u8(200) + 100, u8(3) - 4, u8(200) / 300, min(u8(200), 300), -u8(1)]") ==
        "[44, 255, 0, 200, 255]");
  CHECK(value_of("[u8(200) < 300, u8(0) > -1, u8(44) == 300, i8(-1) < u8(1)]") ==
        "[true, true, false, true]");
  CHECK(value_of("[i8(200), abs(i8(-128)), i8(-128) / -1, i8(-7) % 4, ceilDiv(i8(7), 2)]") ==
        "[-56, -128, -128, -3, 4]");
  CHECK(value_of("[u64(-1), u64(-1) / 2, max(u64(-1), 1)]") ==
        "[18446744073709551615, 9223372036854775807, 18446744073709551615]");
}

TEST_CASE("sized integers: a float saturates, and a truth value is 0 or 1") {
  CHECK(value_of("[u8(300.0), u8(-1.0), u8(2.9), u8(0.0 / 0.0), u8(1 < 2)]") == "[255, 0, 2, 0, 1]");
  CHECK(value_of("[i32(-2.9), i32(1e10), i32(-inf)]") == "[-2, 2147483647, -2147483648]");
  CHECK(value_of("[f32(16777217), f32(1) / 2]") == "[16777216.0, 0.5]");
}

TEST_CASE("sized integers: a whole literal takes the type of its place in the interpreter too") {
  CHECK(value_of("if(false, u8(1), 200) + 100") == "44");
  CHECK(value_of("get(1, [u8(1), 300])") == "44");
  CHECK(value_of("map(add(100), padConst(1, 0, 200, [u8(1)]))") == "[44, 101]");
  CHECK(value_of("reduce(fun s x => s * 2 / 3 + x, 200, [u8(0)])") == "48");
  CHECK(value_of("u8(if(true, 300, 0.5))") == "255");
  CHECK(value_of("if(true, 200, 0.5) + u8(100)") == "300.0");
  CHECK(value_of("let f = fun x => if(false, x, 200) + 100 in pair(f(u8(0)), f(0))") == "pair(44, 300)");
}

TEST_CASE("sized integers: C gives what the interpreter gives") {
  Comparison comparison;
  // C leaves open what an overflow of `i32` or `i64` gives.
  for (const char* type : {"i8", "u8", "i16", "u16", "u32", "u64"})
    comparison.add(type, type,
                   {"(x + y) / 3", "-(x * y - 7) % 5", "x / y", "max(abs(x), y)", "ceilDiv(x, y)"});
  for (const std::string type : {"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"}) {
    comparison.add(type, type, {"select(x < y, min(x, 300), y)", "f32(x) / 4", type + "(r)", type + "(d)"});
  }
  comparison.add(
      "u8", "i8",
      {"x * y", "u8(x > y)", "u8(i32(x) * y / 4)", "select(and(x > 9, r > 0), x, 1)", "x / (i + 250)"});
  comparison.add("u16", "i32", {"i16(y) + u8(x)", "u8(f32(x) * 0.5)", "f64(y) - x", "x == i"});
  comparison.add(
      "u32", "i16",
      {"x * y", "min(x, y)", "u16(x) + i8(y)", "x + u8(254.99999999)", "i64(x * 0x9E3779B97F4A7C15 / 7)",
       "get(i % 2, [0.5, 0xF000000000000000]) / 4", "f64(f32(0.1)) * 1e17 + y"});
  comparison.check();
}

TEST_CASE("sized integers: a blur of 8-bit pixels is computed in lanes of 16 bits") {
  const std::string strategy = "normalize ; topdown(vectorize(32))";
  CHECK(contains(hoist::lower::generate_c(lowered(strategy, example("blur8"))),
                 "hoist_resize_uint8_t_to_uint16_tx32(*"));
  Input image = random_input({3, 70});
  for (double& pixel : image.tensor.values) pixel = 127 + pixel * 31;
  CHECK(checked(lowered(strategy, example("blur8"))).run({&image, 1}).values ==
        interpreted(example("blur8"), {image}));
}

TEST_CASE("sized integers: hoist run reads and writes each type, and refuses what does not fit") {
  const hoist::test::TemporaryDirectory folder;
  const auto run = [&](const std::string& type, const std::string& input, const std::string& csv,
                       const std::string& output) {
    const auto result =
        run_hoist({"run", "-e", "fun (a : [N]" + type + ") => a", "-i", input, "-o", output}, csv);
    return result.succeeded() ? result.out : result.err;
  };
  const std::tuple<const char*, const char*, std::string> trips[] = {
      {"u8", "u1", "0\n255\n"},
      {"i16", "i2", "-32768\n32767\n"},
      {"u64", "u8", "9007199254740993\n18446744073709551615\n"}};
  for (const auto& [type, code, csv] : trips) {
    CHECK(run(type, "-", csv, folder.file("a.npy")).empty());
    CHECK(
        contains(hoist::support::read_bytes(folder.file("a.npy")), std::string(code) + "', 'fortran_order'"));
    CHECK(run(type, folder.file("a.npy"), "", "-") == csv);
  }
  CHECK(contains(run("i64", folder.file("a.npy"), "", "-"), "but the parameter 'a' has type [N]i64"));
  CHECK(contains(run("u8", "-", "1,256\n", "-"), "holds 256, but"));
  CHECK(contains(run("u64", "-", "-1\n", "-"), "holds -1, but"));
  CHECK(contains(run("i8", "-", "0.5\n", "-"), "holds 0.5, but"));
}

TEST_CASE("sized integers: the soundness check knows that they wrap") {
  const hoist::test::TemporaryDirectory folder;
  const auto is_sound = [&](const std::string& rule) {
    const auto result =
        run_hoist({"check", "--sound", folder.write("p.hoist", "## A rule.\nrule r: " + rule + "\n")});
    CHECK_FALSE(contains(result.out + result.err, "has no meaning"));
    return result.succeeded();
  };
  CHECK(is_sound("u8(u16(u8(?a)) + u16(u8(?b))) => u8(?a) + u8(?b)"));
  CHECK_FALSE(is_sound("u16(u8(?a) - u8(?b)) => u16(u8(?a)) - u16(u8(?b))"));
  CHECK(is_sound("length(scan(?op, ?zero, ?xs)) => length(?xs)"));
  CHECK_FALSE(is_sound("get(0, scan(add, ?zero, ?xs)) => ?zero"));
}

}  // namespace sized_integers_test
