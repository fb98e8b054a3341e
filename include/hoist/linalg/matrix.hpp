#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace hoist::linalg {
namespace detail {
struct Node;
struct Access;
}  // namespace detail

/// A matrix of doubles, or an expression for one. Operations only build a graph; reading an element, printing
/// and comparing evaluate it, and the value is kept. Copying is O(1), and no operation changes a matrix that
/// exists.
///
/// \include lazy_matrices/main.cpp
///
/// Threads may share a matrix that was made from numbers or by `evaluated()`. Any other expression belongs
/// to one thread at a time.
class Matrix {
 public:
  /// From its rows: `Matrix{{1, 2}, {3, 4}}`.
  Matrix(std::initializer_list<std::initializer_list<double>> rows);
  /// From a copy of `rows * columns` numbers, row after row.
  [[nodiscard]] static Matrix from_rows(std::size_t rows, std::size_t columns,
                                        std::span<const double> elements);
  /// From a copy of `rows * columns` numbers, column after column.
  [[nodiscard]] static Matrix from_columns(std::size_t rows, std::size_t columns,
                                           std::span<const double> elements);

  /// The number of rows, which is known without evaluating.
  [[nodiscard]] std::size_t rows() const;
  /// The number of columns, which is known without evaluating.
  [[nodiscard]] std::size_t columns() const;

  /// An element, counting from 0. Evaluates the whole matrix.
  [[nodiscard]] double operator()(std::size_t row, std::size_t column) const;
  /// The element of a 1x1 matrix.
  [[nodiscard]] double value() const;
  /// The elements, column after column. Valid while the matrix lives and none of its placeholders is bound.
  [[nodiscard]] std::span<const double> data() const;
  /// The value as it is now: binding a placeholder does not change it.
  [[nodiscard]] Matrix evaluated() const;

  /// The calls that compute it, one a line, and their cost. Computes nothing.
  [[nodiscard]] std::string explain() const;
  /// Gives it, and its copies, a name for plans, traces and errors.
  Matrix named(std::string name) const;  // NOLINT(modernize-use-nodiscard): also called for its effect

 private:
  friend struct detail::Access;
  explicit Matrix(std::shared_ptr<detail::Node> node) : node_(std::move(node)) {}

  std::shared_ptr<detail::Node> node_;
};

/// A matrix whose value comes later, and may be replaced.
class Placeholder : public Matrix {
 public:
  /// A placeholder of this shape that has no value yet. Plans and errors call it `name`.
  Placeholder(std::string name, std::size_t rows, std::size_t columns);

  /// Takes the value that `value` has now, so `w.bind(w - step)` is an update. Expressions over this
  /// placeholder then recompute what depends on it, when they are next read.
  void bind(const Matrix& value) const;
};

/// Whether the shapes and all elements are equal.
[[nodiscard]] bool operator==(const Matrix& left, const Matrix& right);
/// Whether the shapes are equal, and `|x - y| <= tolerance * max(1, |x|, |y|)` for all elements.
[[nodiscard]] bool is_close(const Matrix& left, const Matrix& right, double tolerance = 1e-9);
/// `[[1, 2], [3, 4]]`, in the stream's number format.
std::ostream& operator<<(std::ostream& stream, const Matrix& matrix);

/// Running totals of what a thread has done.
struct Work {
  /// Runs of the optimiser.
  std::uint64_t optimisations = 0;
  /// Lines of plans that were carried out. Each makes one matrix.
  std::uint64_t steps = 0;
  /// The floating-point operations of those steps.
  double flops = 0;
};
/// The totals of the calling thread.
[[nodiscard]] Work work_done();

}  // namespace hoist::linalg
