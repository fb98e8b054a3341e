#include "workload.hpp"

#include <mlir/IR/Operation.h>

#include <array>
#include <random>
#include <sstream>

namespace bench {
namespace {

constexpr unsigned constant_count = 33;
constexpr unsigned argument_count = 8;

/// One function. Its constants stand at its top, once each, as MLIR's driver leaves them.
class FunctionWriter {
 public:
  FunctionWriter(std::ostream& out, std::mt19937& random) : out_(out), random_(random) {}

  void write(std::size_t number, std::size_t size) {
    out_ << "func.func @f" << number << '(';
    for (unsigned i = 0; i < argument_count; ++i) out_ << (i == 0 ? "%a" : ", %a") << i << ": i32";
    out_ << ") -> i32 {\n";
    for (unsigned i = 0; i < constant_count; ++i)
      out_ << "%c" << i << " = arith.constant " << i << " : i32\n";
    std::string last = "%a0";
    // The division keeps a phrase from matching together with the one before it.
    while (count_ + constant_count + 2 < size) last = op("divsi", phrase(last), argument());
    out_ << "return " << last << " : i32\n}\n";
  }

 private:
  unsigned draw(unsigned count) { return static_cast<unsigned>(random_() % count); }
  std::string argument() { return "%a" + std::to_string(1 + draw(argument_count - 1)); }
  std::string constant(unsigned least, unsigned count) { return "%c" + std::to_string(least + draw(count)); }

  std::string op(const char* name, const std::string& left, const std::string& right) {
    std::string result = "%v" + std::to_string(count_++);
    out_ << result << " = arith." << name << ' ' << left << ", " << right << " : i32\n";
    return result;
  }

  std::string phrase(const std::string& x) {
    const std::string y = argument();
    const std::string small = constant(2, 14);
    const std::string large = constant(16, 17);
    switch (draw(18)) {
      case 0:
        return op("addi", op("addi", x, small), large);
      case 1:
        return op("addi", op("subi", x, small), large);
      case 2:
        return op("addi", x, op("subi", "%c0", y));
      case 3:
      case 4: {
        const std::string first = op("muli", x, y);
        const std::string sum = op("addi", first, op("muli", x, "%a0"));
        return draw(3) == 0 ? op("maxsi", sum, first) : sum;
      }
      case 5:
        return op("muli", x, "%c" + std::to_string(2U << draw(5)));
      case 6:
        return op("divui", x, draw(2) == 0 ? "%c8" : small);
      case 7:
        return op("xori", op("xori", x, small), large);
      case 8:
        return op("andi", x, op("ori", x, y));
      default: {
        const std::array names{"addi", "subi", "muli", "xori", "andi", "ori", "shrsi", "minsi"};
        const std::string inner = op(names[draw(names.size())], x, y);
        return op(names[draw(names.size())], op("remsi", inner, large), x);
      }
    }
  }

  std::ostream& out_;
  std::mt19937& random_;
  std::size_t count_ = 0;
};

}  // namespace

std::string random_module(std::size_t operations, std::size_t function_size) {
  std::mt19937 random(17);
  std::ostringstream text;
  for (std::size_t number = 0; number * function_size < operations; ++number)
    FunctionWriter(text, random).write(number, function_size);
  return text.str();
}

Digest digest_of(mlir::Operation& module) {
  Digest digest;
  llvm::DenseMap<mlir::Value, std::uint64_t> hashes;
  module.walk([&](mlir::Operation* op) {
    llvm::hash_code hash = llvm::hash_combine(op->getName(), op->getAttrDictionary());
    for (const mlir::Value operand : op->getOperands()) {
      const auto argument = llvm::dyn_cast<mlir::BlockArgument>(operand);
      hash = llvm::hash_combine(hash, argument ? argument.getArgNumber() : hashes.lookup(operand));
    }
    if (op->getNumResults() == 1) hashes[op->getResult(0)] = hash;
    if (op->getNumOperands() == 0) return;
    ++digest.operations;
    digest.hash += hash;
  });
  return digest;
}

}  // namespace bench
