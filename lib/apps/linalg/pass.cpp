#include "pass.hpp"

#include <algorithm>
#include <optional>

#include "kernels.hpp"

namespace hoist::linalg::detail {
namespace {

/// Long enough to pay for choosing a loop, and short enough for a formula's blocks to stay in the L1 cache.
constexpr std::int64_t block_elements = 512;

/// A rectangle of the result.
struct Tile {
  std::int64_t top;
  std::int64_t left;
  Shape shape;
};

class PassRunner {
 public:
  PassRunner(const Formula& formula, std::span<const View> operands, Shape shape)
      : formula_(formula),
        operands_(operands.begin(), operands.end()),
        shape_(shape),
        block_size_(std::min(block_elements, shape.size())),
        scratch_({block_size_, static_cast<std::int64_t>(formula.blocks)}),
        lanes_(formula.instructions.size()) {
    if (std::ranges::all_of(operands, [](const View& v) { return v.is_uniform() || v.is_contiguous(); })) {
      shape_ = {shape.size(), 1};
      for (View& operand : operands_) operand.row_stride = operand.is_uniform() ? 0 : 1;
      if (shape.size() >= block_elements) plan_strips();
    }
    // Squarish tiles use all of each cache line of an operand that is read across its columns.
    constexpr std::int64_t tile_columns = 16;
    tile_.rows = std::min(shape_.rows, block_size_ / std::min({shape_.columns, tile_columns, block_size_}));
    tile_.columns = block_size_ / tile_.rows;
  }

  void store(double* out) {
    for_each_tile([&](const Tile& tile) {
      double* corner = out + tile.top + tile.left * shape_.rows;
      const bool is_one_run = tile.shape.columns == 1 || tile.shape.rows == shape_.rows;
      const Lane result = compute(tile, is_one_run ? corner : nullptr);
      if (result.data == corner && !result.uniform) return;
      const double repeated = *result.data;
      for (std::int64_t j = 0; j < tile.shape.columns; ++j) {
        if (result.uniform) {
          std::fill_n(corner + j * shape_.rows, tile.shape.rows, repeated);
        } else {
          std::copy_n(result.data + j * tile.shape.rows, tile.shape.rows, corner + j * shape_.rows);
        }
      }
    });
  }

  double total() {
    double sum = 0;
    for_each_tile([&](const Tile& tile) {
      const Lane result = compute(tile, nullptr);
      const std::int64_t count = tile.shape.size();
      sum += result.uniform ? *result.data * static_cast<double>(count) : add_up(result.data, count);
    });
    return sum;
  }

 private:
  template <class Visit>
  void for_each_tile(const Visit& visit) const {
    for (std::int64_t left = 0; left < shape_.columns; left += tile_.columns) {
      for (std::int64_t top = 0; top < shape_.rows; top += tile_.rows) {
        visit(
            Tile{top,
                 left,
                 {std::min(tile_.rows, shape_.rows - top), std::min(tile_.columns, shape_.columns - left)}});
      }
    }
  }

  /// Needs operands that are uniform, or lie in one run.
  void plan_strips() {
    const std::vector<Instruction>& instructions = formula_.instructions;
    const auto suits = [](const Instruction& one) {
      return one.operation == Operation::matrix || suits_strips(one.operation);
    };
    if (instructions.back().operation == Operation::matrix || !std::ranges::all_of(instructions, suits))
      return;
    double* scratch =
        strip_scratch_
            .emplace(Shape{strip_elements, static_cast<std::int64_t>(formula_.blocks + operands_.size())})
            .data();
    const auto strip_at = [scratch](std::size_t index) {
      return scratch + static_cast<std::int64_t>(index) * strip_elements;
    };
    std::vector<Strip> results;
    results.reserve(instructions.size());
    for (const Instruction& instruction : instructions) {
      if (instruction.operation != Operation::matrix) {
        strips_.push_back({instruction.operation, results[instruction.left], results[instruction.right],
                           strip_at(instruction.block)});
        results.push_back({strips_.back().scratch});
      } else if (const View& operand = operands_[instruction.left]; operand.is_uniform()) {
        double* repeated = strip_at(formula_.blocks + instruction.left);
        std::fill_n(repeated, strip_elements, *operand.data);
        results.push_back({repeated});
      } else {
        results.push_back({operand.data, -1});
      }
    }
    strips_.back().scratch = nullptr;
  }

  static Lane load(const View& operand, const Tile& tile, double* block) {
    if (operand.is_uniform()) return {operand.data, true};
    const View part{&operand.at(tile.top, tile.left), tile.shape, operand.row_stride, operand.column_stride};
    if (part.is_contiguous()) return {part.data};
    copy_elements(part, block);
    return {block};
  }

  /// The last instruction writes to `destination`, if there is one.
  Lane compute(const Tile& tile, double* destination) {
    if (!strips_.empty() && tile.shape.rows % strip_elements == 0) {
      double* out = destination != nullptr ? destination : scratch_.data();
      run_strips(strips_, tile.top, tile.shape.rows, out);
      return {out};
    }
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const Instruction& instruction = formula_.instructions[i];
      double* block = scratch_.data() + static_cast<std::int64_t>(instruction.block) * block_size_;
      if (destination != nullptr && i + 1 == lanes_.size()) block = destination;
      if (instruction.operation == Operation::matrix) {
        lanes_[i] = load(operands_[instruction.left], tile, block);
        continue;
      }
      const Lane left = lanes_[instruction.left];
      const Lane right = lanes_[instruction.right];
      lanes_[i] = {block, left.uniform && right.uniform};
      const std::int64_t count = lanes_[i].uniform ? 1 : tile.shape.size();
      if (is_unary(instruction.operation)) {
        apply_unary(instruction.operation, left.data, block, count);
      } else {
        apply_binary(instruction.operation, left, right, block, count);
      }
    }
    return lanes_.back();
  }

  const Formula& formula_;
  std::vector<View> operands_;
  Shape shape_;
  Shape tile_;
  std::int64_t block_size_;
  Dense scratch_;
  std::vector<Lane> lanes_;
  /// Empty unless the formula runs in strips.
  std::vector<StripStep> strips_;
  std::optional<Dense> strip_scratch_;
};

}  // namespace

void Formula::assign_blocks() {
  std::vector<std::size_t> last_use(instructions.size());
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    const Instruction& user = instructions[i];
    if (user.operation != Operation::matrix) last_use[user.left] = last_use[user.right] = i;
  }
  std::vector<std::size_t> free_blocks;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    Instruction& instruction = instructions[i];
    if (instruction.operation != Operation::matrix) {
      if (last_use[instruction.left] == i) free_blocks.push_back(instructions[instruction.left].block);
      if (last_use[instruction.right] == i && instruction.right != instruction.left) {
        free_blocks.push_back(instructions[instruction.right].block);
      }
    }
    if (free_blocks.empty()) free_blocks.push_back(blocks++);
    instruction.block = free_blocks.back();
    free_blocks.pop_back();
  }
}

void run_pass(const Formula& formula, std::span<const View> operands, Dense& out) {
  PassRunner(formula, operands, out.shape()).store(out.data());
}

double sum_pass(const Formula& formula, std::span<const View> operands, Shape shape) {
  return PassRunner(formula, operands, shape).total();
}

void softmax_in_place(Dense& matrix) {
  const std::int64_t size = matrix.shape().size();
  const std::int64_t rows = matrix.shape().columns == 1 ? 1 : matrix.shape().rows;
  double* const first = matrix.data();
  // The greatest of a row is taken off first, so that no exponential overflows.
  if (rows == 1) {
    const double greatest = *std::max_element(first, first + size);
    apply_binary(Operation::sub, {first}, {&greatest, true}, first, size);
    apply_unary(Operation::exp, first, first, size);
    const double total = add_up(first, size);
    apply_binary(Operation::div, {first}, {&total, true}, first, size);
    return;
  }
  std::vector<double> of_row(static_cast<std::size_t>(rows));
  const auto reduce_and_apply = [&](Operation reduction, Operation correction) {
    std::copy_n(first, rows, of_row.data());
    for (double* column = first + rows; column != first + size; column += rows) {
      apply_binary(reduction, {of_row.data()}, {column}, of_row.data(), rows);
    }
    for (double* column = first; column != first + size; column += rows) {
      apply_binary(correction, {column}, {of_row.data()}, column, rows);
    }
  };
  reduce_and_apply(Operation::max, Operation::sub);
  apply_unary(Operation::exp, first, first, size);
  reduce_and_apply(Operation::add, Operation::div);
}

}  // namespace hoist::linalg::detail
