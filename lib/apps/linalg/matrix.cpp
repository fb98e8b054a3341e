#include "hoist/linalg/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "graph.hpp"
#include "hoist/linalg/errors.hpp"

namespace hoist::linalg {
namespace detail {

const NodePointer& Access::node(const Matrix& matrix) {
  if (!matrix.node_) throw Error("this matrix has been moved from");
  return matrix.node_;
}

Shape checked_shape(std::size_t rows, std::size_t columns) {
  const Shape shape{static_cast<std::int64_t>(rows), static_cast<std::int64_t>(columns)};
  if (std::min(shape.rows, shape.columns) < 1 || std::max(shape.rows, shape.columns) > Shape::max_extent) {
    throw ShapeError(fmt::format("a matrix cannot be {}: its rows and columns number from 1 to {}",
                                 shape.text(), Shape::max_extent));
  }
  return shape;
}

Matrix stored_matrix(Value value) {
  auto node = std::make_shared<Node>(Operation::matrix, value->shape());
  node->value = std::move(value);
  return Access::wrap(std::move(node));
}

namespace {

Matrix from_elements(Shape shape, std::span<const double> elements, bool by_rows) {
  if (static_cast<std::int64_t>(elements.size()) != shape.size()) {
    throw ShapeError(
        fmt::format("a {} matrix has {} elements, not {}", shape.text(), shape.size(), elements.size()));
  }
  auto dense = std::make_shared<Dense>(shape);
  copy_elements({elements.data(), shape, by_rows ? shape.columns : 1, by_rows ? 1 : shape.rows},
                dense->data());
  return stored_matrix(std::move(dense));
}

Matrix from_literal(std::initializer_list<std::initializer_list<double>> rows) {
  const Shape shape = checked_shape(rows.size(), rows.size() == 0 ? 0 : rows.begin()->size());
  std::vector<double> elements;
  for (const std::initializer_list<double>& row : rows) {
    if (row.size() != rows.begin()->size()) {
      throw ShapeError(fmt::format("row {} has {} elements, but row 0 has {}", &row - rows.begin(),
                                   row.size(), shape.columns));
    }
    elements.insert(elements.end(), row);
  }
  return from_elements(shape, elements, true);
}

template <class Alike>
bool all_alike(const Matrix& left, const Matrix& right, const Alike& alike) {
  return Access::node(left)->shape == Access::node(right)->shape &&
         std::ranges::equal(left.data(), right.data(), alike);
}

}  // namespace
}  // namespace detail

using detail::Access;

Matrix::Matrix(std::initializer_list<std::initializer_list<double>> rows)
    : Matrix(detail::from_literal(rows)) {}

Matrix Matrix::from_rows(std::size_t rows, std::size_t columns, std::span<const double> elements) {
  return detail::from_elements(detail::checked_shape(rows, columns), elements, true);
}

Matrix Matrix::from_columns(std::size_t rows, std::size_t columns, std::span<const double> elements) {
  return detail::from_elements(detail::checked_shape(rows, columns), elements, false);
}

std::size_t Matrix::rows() const { return static_cast<std::size_t>(Access::node(*this)->shape.rows); }
std::size_t Matrix::columns() const { return static_cast<std::size_t>(Access::node(*this)->shape.columns); }

double Matrix::operator()(std::size_t row, std::size_t column) const {
  if (row >= rows() || column >= columns()) {
    throw ShapeError(fmt::format("element ({}, {}) is outside a {} matrix", static_cast<std::int64_t>(row),
                                 static_cast<std::int64_t>(column), node_->shape.text()));
  }
  return data()[row + column * rows()];
}

double Matrix::value() const {
  if (rows() != 1 || columns() != 1)
    throw ShapeError("value() needs a 1x1 matrix, not " + node_->shape.text());
  return data()[0];
}

std::span<const double> Matrix::data() const {
  return {detail::evaluate(*Access::node(*this))->data(), rows() * columns()};
}

Matrix Matrix::evaluated() const { return detail::stored_matrix(detail::evaluate(*Access::node(*this))); }

Matrix Matrix::named(std::string name) const {
  Access::node(*this)->name = std::move(name);
  return *this;
}

Placeholder::Placeholder(std::string name, std::size_t rows, std::size_t columns)
    : Matrix(Access::wrap(std::make_shared<detail::Node>(detail::Operation::placeholder,
                                                         detail::checked_shape(rows, columns)))) {
  named(std::move(name));
}

void Placeholder::bind(const Matrix& value) const {
  detail::Node& node = *Access::node(*this);
  if (node.operation != detail::Operation::placeholder) {
    throw Error("this placeholder has been assigned to; use bind() to give one a value");
  }
  if (const detail::Shape given = Access::node(value)->shape; given != node.shape) {
    throw ShapeError(fmt::format("the placeholder '{}' is {}, but its value is {}", node.name,
                                 node.shape.text(), given.text()));
  }
  detail::bind_value(node, detail::evaluate(*Access::node(value)));
}

bool operator==(const Matrix& left, const Matrix& right) {
  return detail::all_alike(left, right, [](double x, double y) { return x == y; });
}

bool is_close(const Matrix& left, const Matrix& right, double tolerance) {
  return detail::all_alike(left, right, [tolerance](double x, double y) {
    const double size = std::max({1.0, std::abs(x), std::abs(y)});
    return x == y || (std::isfinite(size) && std::abs(x - y) <= tolerance * size);
  });
}

std::ostream& operator<<(std::ostream& stream, const Matrix& matrix) {
  // Evaluated first, so that an error prints nothing.
  const std::span<const double> elements = matrix.data();
  const std::streamsize width = stream.width(0);
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    stream << (i == 0 ? "[[" : "], [");
    for (std::size_t j = 0; j < matrix.columns(); ++j) {
      (stream << (j == 0 ? "" : ", ")).width(width);
      stream << elements[i + j * matrix.rows()];
    }
  }
  return stream << "]]";
}

Work work_done() { return detail::thread_work(); }

}  // namespace hoist::linalg
