// The peers of the compiled product: by_hand(x, y, by_columns), with no checks. `run` builds this with
// mkoctfile.
#include <octave/oct.h>

namespace {

using Size = octave_idx_type;

template <class T>
void as_written(const T* x, const T* y, T* z, Size m, Size inner, Size n) {
  for (Size i = 0; i < m; ++i) {
    for (Size j = 0; j < n; ++j) {
      T sum = 0;
      for (Size k = 0; k < inner; ++k) sum = sum + x[i + k * m] * y[k + j * inner];
      z[i + j * m] = sum;
    }
  }
}

template <class T>
void by_columns(const T* x, const T* y, T* z, Size m, Size inner, Size n) {
  for (Size j = 0; j < n; ++j) {
    for (Size k = 0; k < inner; ++k) {
      const T factor = y[k + j * inner];
      for (Size i = 0; i < m; ++i) z[i + j * m] = z[i + j * m] + x[i + k * m] * factor;
    }
  }
}

template <class Matrix>
octave_value product(const Matrix& x, const Matrix& y, bool is_by_columns) {
  using T = typename Matrix::element_type;
  Matrix z(dim_vector(x.rows(), y.columns()), T(0));
  (is_by_columns ? by_columns<T> : as_written<T>)(x.data(), y.data(), z.fortran_vec(), x.rows(), x.columns(),
                                                  y.columns());
  return z;
}

}  // namespace

DEFUN_DLD(by_hand, arguments, , "z = by_hand(x, y, by_columns)") {
  const bool is_by_columns = arguments(2).is_true();
  if (!arguments(0).is_int32_type())
    return product(arguments(0).array_value(), arguments(1).array_value(), is_by_columns);
  return product(arguments(0).int32_array_value(), arguments(1).int32_array_value(), is_by_columns);
}
