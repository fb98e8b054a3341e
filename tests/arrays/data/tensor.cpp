#include <cmath>

#include <hoist/data/png.hpp>
#include <hoist/support/diagnostic.hpp>

#include "arrays/lower/programs.hpp"

using namespace programs;
using hoist::array::Scalar;
using hoist::lower::Tensor;
using hoist::support::InputError;

namespace {

Tensor csv(const std::string& text) {
  return hoist::lower::parse_csv(hoist::support::decode_source("t.csv", text));
}

Tensor npy(const std::string& header, const std::string& data) {
  return hoist::lower::parse_npy(
      "t.npy", std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size()) + '\0' + header + data);
}

}  // namespace

TEST_CASE("CSV reads the same however it was saved") {
  for (const std::string text :
       {"1.5,-2\n3,4e1\n",
        "\xEF\xBB\xBF"
        "1.5, -2\r\n\r\n3, 40",
        "1,5;-2\n3;40\n;\n", "1.5\t-2\n+3\t40\n", "Run 7\nx,y\n\"1.5\",\"-2\"\n3,40,\n",
        "# made by savetxt\n 1.5  -2\n 3  40\n"}) {
    CAPTURE(text);
    CHECK(csv(text).shape == Shape{2, 2});
    CHECK(csv(text).values == std::vector<double>{1.5, -2, 3, 40});
  }
  CHECK_THROWS_WITH_AS(csv("1,2\n3,x\n"), doctest::Contains("t.csv:2:3: error: this cell is not a number"),
                       InputError);
  CHECK_THROWS_WITH_AS(csv("1,x\n3,4\n"), doctest::Contains("t.csv:1:3"), InputError);
  CHECK_THROWS_WITH_AS(csv("1,2\n3\n"), doctest::Contains("t.csv:2:1: error: this row has 1"), InputError);
  CHECK_THROWS_WITH_AS(csv("#DIV/0!\n3\n"), doctest::Contains("t.csv:1:1"), InputError);
  CHECK_THROWS_WITH_AS(csv("1,5;1.000\n"), doctest::Contains("both points and commas"), InputError);
  CHECK_THROWS_WITH_AS(csv("x,y\n"), doctest::Contains("no row of numbers"), InputError);
}

TEST_CASE("a missing value in CSV is an error at its cell") {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"x\nNA\n2\n3\n", ":2:1:"},    {"null\n2\n", ":1:1:"},        {"x,y\nNA,NA\n1,2\n", ":2:1:"},
      {"NA 2\n3 4\n", ":1:1:"},      {"1,2\n,\n3,4\n", ":2:1:"},    {"x,y\n,\n3,4\n", ":2:1:"},
      {",\n3,4\n", ":1:1:"},         {"1\t2\n\t\n3\t4\n", ":2:1:"}, {"x\n1\n\"\"\n", ":3:1:"},
      {"x;y\n;N/A\n1;2\n", ":2:1:"}, {"1,2\n3,\n", ":2:3:"}};
  for (const auto& [text, place] : cases)
    CHECK_THROWS_WITH_AS(csv(text), doctest::Contains(place), InputError);
  for (const char* text : {"Na,K\n1,2\n", "x,y,notes\n1,2,\n", "NA,EU\n1,2\n", "A title,\n,\nx,y\n1,2\n,\n",
                           "A title\n,\n1,2\n"})
    CHECK(csv(text).values == std::vector<double>{1, 2});
}

TEST_CASE("between tabs, commas that may mark thousands are refused") {
  CHECK_THROWS_WITH_AS(csv("7\t1,200\n12,500\t3\n"),
                       doctest::Contains("t.csv:1:3: error: '1,200' is ambiguous"), InputError);
  CHECK(csv("1,200\t0,125\n").values == std::vector<double>{1.2, 0.125});
  CHECK(csv("1,200\t12,5\n").values == std::vector<double>{1.2, 12.5});
  CHECK(csv("1,200;12,500\n").values == std::vector<double>{1.2, 12.5});
}

TEST_CASE("a PGM's comments are no pixels, and no pixel is above its maximum") {
  using hoist::lower::parse_pgm;
  for (const char* text : {"P5 2 1 255#note\nAB", "P5 2 1 255#note\nAB\n", "P5 2 1 255\n# note\nAB",
                           "P5 2 1 255\r\nAB", "P2 2 1 255 # note\n65 66"})
    CHECK(parse_pgm("t", text).values == std::vector<double>{65, 66});
  CHECK(parse_pgm("t", "P5 2 1 255\n#\n").values == std::vector<double>{35, 10});
  CHECK_THROWS_WITH_AS((void)parse_pgm("t", "P5 2 1 255#note\nA"), doctest::Contains("cut short"),
                       InputError);
  for (const char* text : {"P5 2 1 65\nAB", "P2 2 1 65 65 66"})
    CHECK_THROWS_WITH_AS((void)parse_pgm("t", text), doctest::Contains("column 2 is 66"), InputError);
}

TEST_CASE("a PNG may be over a million pixels wide") {
  Tensor image{{1, 1'000'001}, std::vector<double>(1'000'001)};
  image.values.back() = 7;
  const Tensor back = hoist::lower::parse_png("t", hoist::lower::format_png("t", image), false);
  CHECK(back.shape == image.shape);
  CHECK(back.values.back() == 7);
}

TEST_CASE("a colour turns into one grey at 8 and at 16 bits") {
  using namespace std::string_literals;
  const std::string red_8 =
      "\x89\x50\x4e\x47\x0d\x0a\x1a\x0a\x00\x00\x00\x0d\x49\x48\x44\x52\x00\x00\x00\x01\x00\x00\x00\x01"
      "\x08\x02\x00\x00\x00\x90\x77\x53\xde\x00\x00\x00\x0c\x49\x44\x41\x54\x78\x9c\x63\xf8\xcf\xc0\x00"
      "\x00\x03\x01\x01\x00\xc9\xfe\x92\xef\x00\x00\x00\x00\x49\x45\x4e\x44\xae\x42\x60\x82"s;
  const std::string red_16 =
      "\x89\x50\x4e\x47\x0d\x0a\x1a\x0a\x00\x00\x00\x0d\x49\x48\x44\x52\x00\x00\x00\x01\x00\x00\x00\x01"
      "\x10\x02\x00\x00\x00\xc0\xe7\x8f\x9d\x00\x00\x00\x0d\x49\x44\x41\x54\x78\x9c\x63\xf8\xff\x9f\x01"
      "\x08\x00\x0a\xfc\x01\xff\x13\xc9\x85\x09\x00\x00\x00\x00\x49\x45\x4e\x44\xae\x42\x60\x82"s;
  CHECK(hoist::lower::parse_png("t", red_8, false).values.at(0) == 126);
  CHECK(std::round(hoist::lower::parse_png("t", red_16, false).values.at(0) / 257) == 126);
}

TEST_CASE(".npy reads either byte order and either layout") {
  using namespace std::string_literals;
  CHECK(npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", "\xFF\xFF\0\4\0\2\0\5\0\3\1\0"s)
            .values == std::vector<double>{-1, 2, 3, 4, 5, 256});
  CHECK(npy("{'descr': '<f2', 'fortran_order': False, 'shape': (), }", "\0\xBE"s).values ==
        std::vector<double>{-1.5});
  CHECK_THROWS_WITH_AS(
      npy("{'descr': '<f4', 'fortran_order': False, 'shape': (4611686018427387904, 4), }", ""),
      doctest::Contains("0 bytes of data"), InputError);
  CHECK_THROWS_WITH_AS(npy("{'descr': '|O', 'fortran_order': False, 'shape': (1,), }", ""),
                       doctest::Contains("not floats"), InputError);
}

TEST_CASE("what is written reads back, and what is cut short is refused") {
  const Tensor image{{2, 3}, {0, 1, 2, 100, 200, 255}};
  const std::string bytes = hoist::lower::format_npy(image, Scalar::f32);
  const std::string grey = hoist::lower::format_pgm(image);
  for (const Tensor& back : {hoist::lower::parse_npy("t", bytes), hoist::lower::parse_pgm("t", grey),
                             hoist::lower::parse_pgm("t", "P2 # plain\n3 2 255\n0 1 2\n100 200 255"),
                             csv(hoist::lower::format_csv(image, Scalar::f64))}) {
    CHECK(back.shape == image.shape);
    CHECK(back.values == image.values);
  }
  for (std::size_t size = 0; size < bytes.size(); ++size)
    CHECK_THROWS_AS((void)hoist::lower::parse_npy("t", bytes.substr(0, size)), InputError);
  for (std::size_t size = 0; size < grey.size(); ++size)
    CHECK_THROWS_AS((void)hoist::lower::parse_pgm("t", grey.substr(0, size)), InputError);
}

TEST_CASE("shapes give the sizes") {
  const auto sizes = [](const char* program, const std::vector<Input>& inputs) {
    return hoist::lower::match_inputs(hoist::array::infer(hoist::term::parse(program)), inputs);
  };
  using Values = hoist::array::Size::Values;
  CHECK(sizes("fun (a : [N * M]f32) (b : [N + 2]f32) => a", {random_input({1, 12}), random_input({5, 1})}) ==
        Values{{"M", 4}, {"N", 3}});
  CHECK_THROWS_WITH_AS(sizes("fun (a : [N]f32) => split(4, a)", {random_input({6})}),
                       doctest::Contains("split needs 4 to divide N, but N = 6"), InputError);
  CHECK_THROWS_WITH_AS(sizes("fun (a : [1]i32) => a", {{"x.csv", {{1}, {0.5}}}}),
                       doctest::Contains("x.csv holds 0.5"), InputError);
}
