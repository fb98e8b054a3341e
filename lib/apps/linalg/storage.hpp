#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "operation.hpp"

namespace hoist::linalg::detail {

/// Numbers that somebody else owns. Strides of 0 repeat one number.
struct View {
  const double* data = nullptr;
  Shape shape;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;

  [[nodiscard]] const double& at(std::int64_t row, std::int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  [[nodiscard]] View transposed() const {
    return {data, {shape.columns, shape.rows}, column_stride, row_stride};
  }
  [[nodiscard]] bool is_uniform() const { return row_stride == 0 && column_stride == 0; }
  /// Whether it lies as a `Dense` of its shape does.
  [[nodiscard]] bool is_contiguous() const {
    return (row_stride == 1 || shape.rows == 1) && (column_stride == shape.rows || shape.columns == 1);
  }
};

/// A stored matrix, column after column. Its elements start out undefined.
class Dense {
 public:
  explicit Dense(Shape shape);
  Dense(const Dense&) = delete;
  Dense& operator=(const Dense&) = delete;
  ~Dense();

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] double* data() { return data_; }
  [[nodiscard]] const double* data() const { return data_; }
  [[nodiscard]] View view() const { return {data_, shape_, 1, shape_.rows}; }

  /// The row interchanges, if it holds LU factors.
  std::vector<int> pivots;

 private:
  Shape shape_;
  double* data_;
};

using Value = std::shared_ptr<const Dense>;

/// Writes the elements to `out`, column after column.
void copy_elements(const View& from, double* out);

}  // namespace hoist::linalg::detail
