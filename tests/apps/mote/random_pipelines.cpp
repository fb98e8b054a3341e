#include <cstdlib>
#include <random>

#include "applications.hpp"

namespace mote_tests {

/// Writes pipelines over unsigned arrays, whose arithmetic is exact, with all the ways there are to write,
/// half write, read and pass one. Each draw is a statement of its own, so that any compiler makes the same.
class RandomPipeline {
 public:
  explicit RandomPipeline(std::uint64_t seed) : random_(seed) {}

  Sources make() {
    std::string module =
        "dice: uint32_t = 1\nlog: uint32_t ring[4]\nw: const uint32_t[4][4] = [1, 2, 0, 5, 3, 1, 4, 0, 0, 7, "
        "1, 2, 9, 0, 2, 1]\n"
        "g0: uint32_t[4]\ng1: uint32_t[4]\ng2: uint32_t[4] = [5, 6, 7, 8]\n"
        "def roll() -> int:\n  dice = dice * 1664525 + 1013904223\n  return dice >> 30\n";
    for (; helpers_ < 3; ++helpers_) module += function("h" + std::to_string(helpers_), {"p", "q"}, {});
    module += function("init", {}, {});
    module += function("s0", {}, {"s1", "s3", "s4"});
    module += function("s1", {"p", "q"}, {"s2"});
    module += function("s2", {"p", "q"}, {"s4"});
    module += function("s3", {"p", "q"}, {"s4"});
    module += function("s4", {"p", "q"}, {});
    return {{"pipeline.py", "[a.s0, [a.s1, a.s2], [a.s3], a.s4]"}, {"a.py", module}};
  }

 private:
  template <class Item>
  Item one_of(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }

  /// Fills in a pattern. `T` is its one target, `V` any vector variable, `E` an expression, `K` a constant,
  /// `I` an index, `C` a condition, `H` a helper, `N` a next stage and `B` a block.
  std::string expand(const std::string& pattern, int depth, const std::string& indent) {
    const std::string target = one_of(vectors_);
    std::string text;
    for (const char letter : pattern) {
      switch (letter) {
        case 'T':
          text += target;
          break;
        case 'V':
          text += one_of(ready_.empty() || random_() % 12 == 0 ? vectors_ : ready_);
          break;
        case 'E':
          text += expression(depth);
          break;
        case 'K':
          text += std::to_string(1 + random_() % 99);
          break;
        case 'I':
          text += random_() % 3 == 0 ? "roll()" : std::to_string(random_() % 4);
          break;
        case 'C':
          text += expand(one_of<std::string>({"roll() > 0", "roll() > 1", "roll() > 1 or V * V % 3 == 0"}), 0,
                         indent);
          break;
        case 'H':
          text += helpers_ == 0 ? "show" : "h" + std::to_string(random_() % helpers_);
          break;
        case 'N':
          text += one_of(successors_);
          break;
        case 'B':
          text += block(depth - 1, indent + "  ", 2);
          break;
        case '\n':
          text += "\n" + indent;
          break;
        default:
          text += letter;
      }
    }
    if (pattern.starts_with("T =") || pattern.starts_with("for i")) ready_.push_back(target);
    return text;
  }

  std::string expression(int depth) {
    if (depth <= 0) return expand(one_of<std::string>({"V", "V", "(V + K)", "log"}), 0, "");
    return expand(one_of<std::string>({"(E + E)", "(E (*) E + K)", "(E * w)", "(w * E)", "(transpose(w) * E)",
                                       "(E + E * E)", "(E ^ V[I])", "E", "(E + [K, V[I], K, max(E)])"}),
                  depth - 1, "");
  }

  std::string statement(int depth, const std::string& indent) {
    std::vector<std::string> patterns = {"T = E",
                                         "T = E",
                                         "T = E",
                                         "T = K",
                                         "T[I] = V[I] + K",
                                         "H(V, V)",
                                         "H(T, E)",
                                         "log.push(V[I])",
                                         "show(V, E)",
                                         "for i in range(4): T[i] = V[3 - i] + i",
                                         "for i in range(3): T[i] = K",
                                         "T[0] = K\nfor i in range(1, 4): T[i] = T[i - 1] * 3",
                                         "for i in range(4):\n  if C: T[i] = K\n  else: T[i] = V[I]",
                                         "for i in range(4):\n  if C: T[i] = K",
                                         "for i in range(4):\n  T[i] = K\n  if C: break",
                                         "for i in range(4):\n  T[i] = K\n  H(V, V)",
                                         "small = E\nwide = small + E\nprintf(\"%u \", uint32_t(wide * V))",
                                         "once = E\nT = once + E",
                                         "if roll() + roll() == 0: return"};
    if (!successors_.empty()) patterns.insert(patterns.end(), 2, "if C: next(V, E, to=a.N)");
    if (depth > 0)
      patterns.insert(patterns.end(), {"if C:B", "if C:B\nelse:B", "for k in range(roll()):B",
                                       "for k in range(2):B", "while roll() > 1:B"});
    return "\n" + indent + expand(one_of(patterns), depth, indent);
  }

  std::string block(int depth, const std::string& indent, int length) {
    const std::size_t known = ready_.size();
    std::string text;
    for (int index = 0; index < length; ++index) text += statement(depth, indent);
    if (indent.size() > 2) ready_.resize(known);
    return text;
  }

  std::string function(const std::string& name, const std::vector<std::string>& parameters,
                       std::vector<std::string> successors) {
    successors_ = std::move(successors);
    ready_ = parameters;
    vectors_ = {"g0", "g1", "g2", "x", "y", "z", "x", "y", "z", "m[0]", "m[1]"};
    vectors_.insert(vectors_.end(), parameters.begin(), parameters.end());
    const std::string signature = parameters.empty() ? "():" : "(p: uint32_t[4], q: uint32_t[4]):";
    std::string text = name != "h0" ? ""
                                    : "def show" + signature +
                                          "\n  printf(\"%u %u\\n\", p * w[0] + p[2], q * w[3] + q[1])\n";
    text += "def " + name + signature +
            "\n  x: uint32_t[4]; y: uint32_t[4]; z: uint32_t[4]; m: uint32_t[2][4]\n"
            "  small: uint8_t[4]; wide: uint64_t[4]; once: uint32_t[4]";
    text += expand("\nT = K", 0, "  ");
    text += block(2, "  ", name.starts_with('h') ? 3 : 6);
    if (!successors_.empty()) text += expand("\nif C: next(V, V, to=a.N)", 0, "  ");
    return text + expand("\nshow(V, V)", 0, "  ") + "\n";
  }

  std::mt19937_64 random_;
  std::size_t helpers_ = 0;
  std::vector<std::string> vectors_;
  std::vector<std::string>
      ready_;  ///< Those that are likely to be written by now: most reads take one, so that arrays can share.
  std::vector<std::string> successors_;
};

TEST_CASE("mote: random pipelines print the same with sharing and fusion on and off, under ASan") {
  const char* wanted = std::getenv("HOIST_MOTE_SEEDS");
  const std::uint64_t seeds = wanted != nullptr ? std::stoull(wanted) : 10;
  std::int64_t shared_bytes = 0;
  std::int64_t unshared_bytes = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const Sources sources = RandomPipeline(seed).make();
    INFO("seed ", seed, "\n", sources.at("a.py"));
    const Compilation tight = compile(sources, {.passes = 40});
    const Compilation plain = compile(sources, {.passes = 40, .share = false, .fuse = seed % 2 == 0});
    const std::string expected = build_and_run(plain.c_source, {"-fsanitize=address"});
    REQUIRE(expected.size() > 100);
    REQUIRE((build_and_run(tight.c_source, {"-fsanitize=address"}) == expected));
    shared_bytes += tight.memory.bytes;
    unshared_bytes += tight.memory.unshared_bytes;
  }
  CHECK(shared_bytes < unshared_bytes * 2 / 3);
}

}  // namespace mote_tests
