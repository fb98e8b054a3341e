// Arrays that share Octave's storage and copy it before the first write.
#pragma once

#include <tuple>
#include <utility>

#include "scalars.hpp"

namespace tymrt {

template <class T>
using Storage = std::conditional_t<
    std::is_same_v<T, double>, NDArray,
    std::conditional_t<std::is_same_v<T, float>, FloatNDArray,
                       std::conditional_t<std::is_same_v<T, Int>, int32NDArray, boolNDArray>>>;

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_type(const Value& value, const char* what,
                                                             const char* expected) {
  error_with_id("tym:type", "%s must be %s, not a %s %s%s%s", what, expected, value.dims().str().c_str(),
                value.issparse() ? "sparse " : "", value.iscomplex() ? "complex " : "",
                value.class_name().c_str());
}

inline bool holds_reals(const Value& value) {
  return (value.isnumeric() || value.islogical()) && !value.iscomplex() && !value.issparse();
}

/// The distance of a subscript from the origin; negative if the subscript is not whole.
template <class Subscript>
Index offset_of(Subscript subscript, int origin) {
  if constexpr (std::is_integral_v<Subscript>) {
    return Index{subscript} - origin;
  } else {
    const Index whole = std::fabs(subscript) < 0x1p53 ? static_cast<Index>(subscript) : -1;
    return static_cast<double>(whole) == subscript ? whole - origin : -1;
  }
}

template <class T>
class Array {
 public:
  [[gnu::noinline]] Array() { measure(); }
  [[gnu::noinline]] explicit Array(const dim_vector& shape) : storage_(shape) { measure(); }
  [[gnu::noinline]] explicit Array(const Value& value) { adopt(value); }
  /// From the elements of a literal, row after row.
  [[gnu::noinline]] Array(Index rows, Index columns, std::initializer_list<T> elements)
      : Array(dim_vector(rows, columns)) {
    for (Index next = 0; next < count_; ++next) cell(next / columns, next % columns) = elements.begin()[next];
  }
  [[gnu::noinline]] Array(const Array& other) : storage_(other.share()) { measure(); }
  [[gnu::noinline]] Array& operator=(const Array& other) {
    storage_ = other.share();
    measure();
    return *this;
  }
  [[gnu::noinline]] ~Array() = default;

  const Storage<T>& share() const {
    owned_ = false;
    return storage_;
  }
  /// Must come before a write through `cell` or `data`, unless the array is new.
  [[gnu::always_inline]] void own() {
    if (rarely(!owned_)) unshare();
  }

  T* data() const { return data_; }
  const dim_vector& shape() const { return storage_.dims(); }
  Index count() const { return count_; }
  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  /// The last subscript runs over all the remaining dimensions.
  Index folded_columns() const { return columns_ * pages_; }
  Index pages() const { return pages_; }
  Index length() const {
    if (count_ == 0) return 0;
    Index longest = std::max(rows_, columns_);
    for (int dimension = 2; pages_ > 1 && dimension < shape().ndims(); ++dimension) {
      longest = std::max<Index>(longest, shape()(dimension));
    }
    return longest;
  }

  // These take offsets, which count from 0.
  T& cell(Index i) const { return data_[i]; }
  T& cell(Index i, Index j) const { return data_[i + j * rows_]; }
  T& cell(Index i, Index j, Index k) const { return data_[i + (j + k * columns_) * rows_]; }
  bool has(Index i) const { return below(i, count_); }
  bool has(Index i, Index j) const { return below(i, rows_) && below(j, folded_columns()); }
  bool has(Index i, Index j, Index k) const {
    return below(i, rows_) && below(j, columns_) && below(k, pages_);
  }

  template <class... Subscripts>
  [[gnu::always_inline]] T at(const char* name, int origin, Subscripts... subscripts) const {
    if (rarely(!has(offset_of(subscripts, origin)...)))
      fail_read(name, origin, static_cast<double>(subscripts)...);
    return cell(offset_of(subscripts, origin)...);
  }

  template <class... Subscripts>
  [[gnu::always_inline]] void set(T value, const char* name, int origin, Subscripts... subscripts) {
    if (rarely(!has(offset_of(subscripts, origin)...))) {
      grow(value, name, origin, static_cast<double>(subscripts)...);
    } else {
      own();
      cell(offset_of(subscripts, origin)...) = value;
    }
  }

  /// Lets Octave assign, in place if nothing else shares the storage.
  [[gnu::noinline]] void store(const char* name, int origin, Values subscripts, const Value& value) {
    Value array(storage_);
    storage_ = Storage<T>();
    measure();
    store_slice(array, name, origin, subscripts, value);
    adopt(array);
  }

 private:
  static bool below(Index offset, Index extent) {
    return static_cast<std::uint64_t>(offset) < static_cast<std::uint64_t>(extent);
  }

  void adopt(const Value& value) {
    if constexpr (std::is_same_v<T, double>) storage_ = value.array_value();
    if constexpr (std::is_same_v<T, float>) storage_ = value.as_single().float_array_value();
    if constexpr (std::is_same_v<T, Int>) storage_ = value.as_int32().int32_array_value();
    if constexpr (std::is_same_v<T, bool>) {
      storage_ = (value.islogical() ? value : call("logical", {value})).bool_array_value();
    }
    measure();
  }

  void measure() {
    data_ = const_cast<T*>(reinterpret_cast<const T*>(storage_.data()));
    count_ = storage_.numel();
    rows_ = shape()(0);
    columns_ = shape()(1);
    pages_ = 1;
    for (int dimension = 2; dimension < shape().ndims(); ++dimension) pages_ *= shape()(dimension);
    owned_ = false;
  }

  [[gnu::cold, gnu::noinline]] void unshare() {
    data_ = reinterpret_cast<T*>(storage_.fortran_vec());
    owned_ = true;
  }

  template <class... Reals>
  [[noreturn, gnu::cold, gnu::noinline]] void fail_read(const char* name, int origin,
                                                        Reals... subscripts) const {
    slice(Value(share()), name, origin, {Value(subscripts)...});
    error_with_id("Octave:invalid-index", "%s: subscripts must be whole numbers", name);
  }

  template <class... Reals>
  [[gnu::noinline]] void grow(T value, const char* name, int origin, Reals... subscripts) {
    const bool appends = sizeof...(Reals) == 1 && (subscripts + ...) == static_cast<double>(count_ + origin);
    if (!appends || count_ == 0 || pages_ != 1 || (rows_ != 1 && columns_ != 1)) {
      return store(name, origin, {Value(subscripts)...}, box(value));
    }
    storage_.resize1(count_ + 1, typename Storage<T>::element_type(value));  // keeps room for more
    measure();
  }

  Storage<T> storage_;
  T* data_ = nullptr;
  Index count_ = 0;
  Index rows_ = 0;
  Index columns_ = 0;
  Index pages_ = 1;
  /// True only while nothing else shares the storage.
  mutable bool owned_ = false;
};

template <class T>
[[gnu::noinline]] Value box(const Array<T>& array) {
  return Value(array.share());
}

/// `what` names the value in an error.
template <class T>
[[gnu::noinline]] Array<T> unbox_array(const Value& value, const char* what) {
  if (!holds_reals(value)) fail_type(value, what, "an array of real numbers");
  return Array<T>(value);
}

template <class T>
[[gnu::noinline]] T unbox_scalar(const Value& value, const char* what) {
  if (!holds_reals(value) || value.numel() != 1) fail_type(value, what, "one real number");
  return convert<T>(value.double_value());
}

inline dim_vector shape_of(std::initializer_list<double> sizes) {
  dim_vector shape = dim_vector::alloc(static_cast<int>(sizes.size()));
  int dimension = 0;
  for (const double size : sizes) {
    const Index whole = offset_of(std::fabs(size), 0);
    if (whole < 0) error("createArray: %g is not a valid size", size);
    shape(dimension++) = size < 0 ? 0 : whole;
  }
  shape.chop_trailing_singletons();
  return shape;
}

template <class T, class... Sizes>
Array<T> unfilled_array(Sizes... sizes) {
  return Array<T>(shape_of({sizes...}));
}

template <class T, class... Sizes>
Array<T> zeroed_array(Sizes... sizes) {
  const Array<T> array = unfilled_array<T>(sizes...);
  std::fill_n(array.data(), array.count(), T{});
  return array;
}

/// Whether one loop can run over these. Octave has rules of its own for 1x1 arrays, and broadcasts others.
template <class First, class... Rest>
bool same_shape(const First& first, const Rest&... rest) {
  return first.count() > 1 && ((first.shape() == rest.shape()) && ...);
}

}  // namespace tymrt
