#pragma once

#include <stdexcept>

namespace hoist::linalg {

/// The base of all errors here. Thrown as itself when a user's strategy gives no plan that can run.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes that do not fit, or an index outside a matrix. Thrown when the expression is built.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// An expression was read before one of its placeholders was bound.
class UnboundPlaceholder : public Error {
 public:
  using Error::Error;
};

/// An inverse was needed of a matrix that has none, to working precision.
class SingularMatrix : public Error {
 public:
  using Error::Error;
};

}  // namespace hoist::linalg
