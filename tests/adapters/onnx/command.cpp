#include <onnx/defs/parser.h>

#include <cstring>

#include "../workshop.hpp"

namespace hoist::test {
namespace {

void write_model(const Workshop& shop, const std::string& graph, int opset = 13) {
  onnx::ModelProto model;
  const std::string text =
      "<ir_version: 7, opset_import: [\"\" : " + std::to_string(opset) + "]>\nmodel " + graph;
  const auto status = onnx::OnnxParser::Parse(model, text.c_str());
  INFO(status.ErrorMessage());
  REQUIRE(status.IsOK());
  shop.write("in.onnx", model.SerializeAsString());
}

struct Optimised {
  onnx::GraphProto graph;

  explicit Optimised(const std::string& text, int opset = 13) {
    const Workshop shop;
    write_model(shop, text, opset);
    onnx::ModelProto model;
    REQUIRE(model.ParseFromString(shop.run("hoist-onnx -p onnx -s optimiseOnnx in.onnx")));
    graph = model.graph();
  }

  [[nodiscard]] std::string operations() const {
    std::string names;
    for (const onnx::NodeProto& node : graph.node()) names += (names.empty() ? "" : " ") + node.op_type();
    return names;
  }

  /// The elements of a constant input of the first node.
  template <class T = float>
  [[nodiscard]] std::vector<T> constant(int input) const {
    for (const onnx::TensorProto& tensor : graph.initializer()) {
      if (tensor.name() != graph.node(0).input(input)) continue;
      std::vector<T> elements(tensor.raw_data().size() / sizeof(T));
      std::memcpy(elements.data(), tensor.raw_data().data(), tensor.raw_data().size());
      return elements;
    }
    return {};
  }
};

const std::string convolution = R"(
  <float[2,1,1,2] w = {1, 2, 3, 4}, float[2] scale = {4, 9}, float[2] shift = {1, 2}, float[2] mean = {3, 5},
   float[2] variance = {3, 8}, float[2,1,1] factor = {10, 100}, float[2] row = {1, 2}, float half = {0.5}>
  { c = Conv <strides = [2, 1]> (x, w)
    n = BatchNormalization <epsilon = 1.0> (c, scale, shift, mean, variance) )";

TEST_CASE("normalisation, scales and shifts fold into a convolution, which keeps its attributes") {
  const Optimised model("(float[N,1,4,3] x) => (float[N,2,2,2] y)" + convolution +
                        "m = Mul(factor, n) y = Add(m, half) }");
  REQUIRE(model.operations() == "Conv");
  CHECK(model.constant(1) == std::vector<float>{20, 40, 900, 1200});
  CHECK(model.constant(2) == std::vector<float>{-49.5, -1299.5});
  CHECK(model.graph.node(0).attribute(0).ints(0) == 2);
  CHECK(model.graph.node(0).output(0) == "y");
  CHECK(model.graph.initializer_size() == 2);
}

TEST_CASE("what has a second consumer, or lies along another axis, stays") {
  CHECK(
      Optimised("(float[N,1,4,3] x) => (float[N,2,2,2] y)" + convolution + "y = Add(n, c) }").operations() ==
      "Conv BatchNormalization Add");
  CHECK(Optimised("(float[N,1,4,3] x) => (float[N,2,2,2] y)" + convolution + "y = Mul(n, row) }")
            .operations() == "Conv Mul");
  const std::string product =
      "(float[2,3] a, float[3,4] b, float[4] c) => (float[2,4] y) { p = MatMul(a, b) ";
  CHECK(Optimised(product + "y = Add(c, p) }").operations() == "Gemm");
  CHECK(Optimised(product + "s = Add(p, c) y = Mul(s, p) }").operations() == "MatMul Add Mul");
}

TEST_CASE("a normalisation takes in a scale and a shift") {
  const Optimised model(
      R"((float[1,2,3] x) => (float[1,2,3] y) <float[2] s = {2, 3}, float[2] b = {1, 5}, float[2,1] k = {10, 20}>
    { n = BatchNormalization(x, s, b, s, s) m = Mul(n, k) y = Add(m, k) })");
  REQUIRE(model.operations() == "BatchNormalization");
  CHECK(model.constant(1) == std::vector<float>{20, 60});
  CHECK(model.constant(2) == std::vector<float>{20, 120});
}

TEST_CASE("transposes, reshapes and identities") {
  const Optimised merged(
      "(float[2,3,4] x) => (float[3,4,2] y) { t = Transpose <perm = [1, 0, 2]> (x) y = Transpose <perm = [0, "
      "2, 1]> (t) }");
  REQUIRE(merged.operations() == "Transpose");
  CHECK(merged.graph.node(0).attribute(0).ints(0) == 1);
  CHECK(merged.graph.node(0).attribute(0).ints(1) == 2);
  // The output needs a name of its own.
  CHECK(Optimised("(float[2,3] x) => (float[2,3] y) { t = Transpose(x) d = Dropout(t) y = Transpose(d) }")
            .operations() == "Identity");
  CHECK(Optimised(
            "(float[2,3] x) => (float[2,3] y, float[2,3] z) { r = Relu(x) y = Identity(r) z = Identity(r) }")
            .operations() == "Relu Identity");
  CHECK(Optimised("(float[2,3,4] x) => (float[2,3,4] y) { f = Flatten(x) s = Shape(x) r = Reshape(f, s) y = "
                  "Relu(r) }",
                  21)
            .operations() == "Relu");
}

TEST_CASE("constants are folded") {
  const Optimised model(R"((float[6] x) => (float[6] y)
    <int64[2,3] m = {1, 2, 3, 4, 5, 6}, int64[2] pick = {-1, 0}, int64[1] one = {1}, int64[1] end = {99}, int64[1] flat = {-1}>
    { t = Transpose(m) g = Gather(t, pick) s = Slice(g, one, end, one) two = Constant <value_int = 2> () d = Mul(s, two)
      c = Concat <axis = 1> (g, d) r = Reshape(c, flat) f = Cast <to = 1> (r) y = Add(x, f) })");
  REQUIRE(model.operations() == "Add");
  CHECK(model.constant(1) == std::vector<float>{3, 6, 12, 1, 4, 8});
}

TEST_CASE("comparisons, choices and ranges are folded") {
  const Optimised model(
      R"((int64[4] x) => (int64[4] y) <int64 from = {1}, int64 to = {9}, int64 step = {2}, int64 five = {5}>
    { r = Range(from, to, step) big = Greater(r, five) same = Equal(r, from) either = Or(big, same)
      c = Where(either, step, r) y = Sub(x, c) })");
  REQUIRE(model.operations() == "Sub");
  CHECK(model.constant<std::int64_t>(1) == std::vector<std::int64_t>{2, 3, 5, 2});
}

TEST_CASE("padding, differences and quotients fold into a convolution, and a normalisation into a Gemm") {
  const Optimised padded(R"((float[1,1,4,4] x) => (float[1,1,5,6] y)
    <float[1,1,1,1] w = {6}, int64[8] pads = {0, 0, 1, 0, 0, 0, 0, 2}, float two = {2}>
    { p = Pad(x, pads) c = Conv(p, w) d = Sub(c, two) y = Div(d, two) })");
  REQUIRE(padded.operations() == "Conv");
  CHECK(padded.constant(1) == std::vector<float>{3});
  CHECK(padded.constant(2) == std::vector<float>{-1});
  const Optimised dense(R"((float[N,2] x) => (float[N,2] y)
    <float[2,2] w = {1, 2, 3, 4}, float[2] b = {5, 6}, float[2] scale = {4, 9}, float[2] mean = {3, 5}, float[2] variance = {3, 8}>
    { p = MatMul(x, w) s = Add(p, b) y = BatchNormalization <epsilon = 1.0> (s, scale, b, mean, variance) })");
  REQUIRE(dense.operations() == "Gemm");
  CHECK(dense.constant(1) == std::vector<float>{2, 6, 6, 12});
  CHECK(dense.constant(2) == std::vector<float>{9, 9});
}

TEST_CASE(
    "transposes cancel across other nodes, equal nodes are shared, and a batch size needs no arithmetic") {
  CHECK(Optimised(R"((float[2,3] x) => (float[2,3] y)
    { t = Transpose(x) r = LeakyRelu <alpha = 0.5> (t) y = Transpose(r) })")
            .operations() == "LeakyRelu");
  CHECK(Optimised(R"((float[2] x) => (float[2] y) <float[2] a = {1, 2}, float[2] b = {1, 2}>
    { p = Mul(x, a) q = Mul(x, b) y = Sub(p, q) })")
            .operations() == "Mul Sub");
  const Optimised flat(
      R"((float[N,3,2] x) => (float[N,6] y) <int64 zero = {0}, int64[1] axes = {0}, int64[1] rest = {-1}>
    { s = Shape(x) n = Gather(s, zero) u = Unsqueeze(n, axes) c = Concat <axis = 0> (u, rest) y = Reshape(x, c) })");
  REQUIRE(flat.operations() == "Reshape");
  CHECK(flat.constant<std::int64_t>(1) == std::vector<std::int64_t>{0, -1});
}

TEST_CASE("tensors are read from files beside the model, and from no others") {
  const Workshop shop;
  write_model(shop, "(float[1] x) => (float[1] y) <float[1] w = {0}> { n = Neg(w) y = Mul(x, n) }");
  onnx::ModelProto model;
  REQUIRE(model.ParseFromString(shop.run("mkdir inner; cat in.onnx")));
  const auto keep_in = [&](const char* location, const char* offset) {
    onnx::TensorProto& tensor = *model.mutable_graph()->mutable_initializer(0);
    tensor.clear_float_data();
    tensor.clear_external_data();
    tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] : {std::pair("location", location), std::pair("offset", offset)}) {
      auto& entry = *tensor.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
    shop.write("inner/in.onnx", model.SerializeAsString());
    return std::string("hoist-onnx -p onnx -s optimiseOnnx inner/in.onnx");
  };
  const auto bytes_of = [](float number) {
    return std::string(reinterpret_cast<const char*>(&number), sizeof number);
  };
  shop.write("inner/weights", "ab" + bytes_of(1.25F));
  shop.write("weights", bytes_of(1.25F));
  CHECK(contains(shop.run(keep_in("weights", "2")), bytes_of(-1.25F)));
  CHECK(contains(shop.refusal(keep_in("weights", "7")), "does not reach to the offset 7"));
  CHECK(contains(shop.refusal(keep_in("../weights", "0")), "outside the model's folder"));
  CHECK(contains(shop.refusal(keep_in("missing", "0")), "which is no file"));
}

TEST_CASE("a tensor that a subgraph uses keeps its name, and a default is no constant") {
  const Optimised model(R"((float[2] x, bool c) => (float[2] y) { r = Relu(x) i = Identity(r)
    y = If (c) <then_branch = yes () => (float[2] a) { a = Neg(i) }, else_branch = no () => (float[2] b) { b = Abs(i) }> })");
  REQUIRE(model.operations() == "Relu If");
  CHECK(model.graph.node(0).output(0) == "i");
  CHECK(Optimised("(float[2] x = {1, 2}) => (float[2] y) { y = Neg(x) }").operations() == "Neg");
}

TEST_CASE("a trace is verified, and bisect gets a model") {
  const Workshop shop;
  write_model(shop, "(float[N,1,4,3] x) => (float[N,2,2,2] y)" + convolution + "y = Relu(n) }");
  shop.run("hoist-onnx -p onnx -s optimiseOnnx in.onnx -o out.onnx --trace t.jsonl");
  CHECK(contains(shop.run("hoist trace show t.jsonl"),
                 "- n = BatchNormalization <epsilon = 1.0> (c, scale, shift, mean, variance)"));
  CHECK(contains(shop.run("hoist trace verify t.jsonl"), "steps verified"));
  CHECK(contains(shop.run("hoist trace bisect t.jsonl --test 'hoist-onnx -s id {} | grep -aq BatchNorm'"),
                 "step 1: foldBatchNorm"));
}

TEST_CASE("bad input is named, and leaves no output") {
  const Workshop shop;
  write_model(shop, "(float[2,3] x) => (float[2,3] y) { y = Relu(x) }");
  const auto with_right_side = [&](const std::string& right) {
    shop.write("p.hoist", "rule r: Relu(?x) => " + right + "\n");
    return shop.refusal("hoist-onnx -p p.hoist -s 'greedy(r)' in.onnx");
  };
  CHECK(contains(with_right_side("Rellu(?x)"), "p.hoist:1:21: error: in 'r': unknown operation 'Rellu'"));
  CHECK(contains(with_right_side("Elu{beta: 1.0}(?x)"), "'Elu' has no attribute 'beta'"));
  for (const char* right :
       {"Transpose(?x)", "Not(?x)", "Add(?x)", "MatMul(?x, ?x)", "Cast{to: 7}(?x)", "Elu{alpha: [1]}(?x)"})
    CHECK(contains(with_right_side(right), "the rule 'r' would make the graph ill-formed"));
  shop.write("text.onnx", "no model\n");
  CHECK(contains(shop.refusal("hoist-onnx -s id text.onnx"), "text.onnx is no ONNX model"));
  write_model(shop, "(float[2] x) => (float[2] y) { y = Relu(z) }");
  CHECK(contains(shop.refusal("hoist-onnx -s id in.onnx"), "in.onnx does not verify"));
}

}  // namespace
}  // namespace hoist::test
