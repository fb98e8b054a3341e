// What compiled code leaves to Octave itself: library functions, slices, untyped values and most errors.
#pragma once

#include <octave/Cell.h>
#include <octave/oct.h>
#include <octave/ov-null-mat.h>
#include <octave/parse.h>

#include <initializer_list>
#include <list>
#include <string>

#include "arithmetic.hpp"

namespace tymrt {

using Value = octave_value;
using Values = std::initializer_list<Value>;

[[gnu::cold, gnu::noinline]] inline void answer_signals() { octave_quit(); }

/// Lets Ctrl-C in.
inline void poll() {
  if (rarely(octave_signal_caught != 0)) answer_signals();
}

inline Value box(double x) { return x; }
inline Value box(float x) { return x; }
inline Value box(bool x) { return x; }
inline Value box(Int x) { return octave_int32(x); }
inline const Value& box(const Value& x) { return x; }
inline Value colon() { return Value(Value::magic_colon_t); }
[[gnu::noinline]] inline Value empty() { return Matrix(); }
[[gnu::noinline]] inline Value text(const char* bytes, std::size_t size, char quote) {
  return Value(std::string(bytes, size), quote);
}

[[gnu::noinline]] inline octave_value_list list_of(Values values) {
  octave_value_list list(static_cast<octave_idx_type>(values.size()));
  octave_idx_type position = 0;
  for (const Value& value : values) list(position++) = value;
  return list;
}

[[gnu::noinline]] inline octave_value_list call(const char* name, Values arguments, int wanted) {
  const octave_value_list results = octave::feval(name, list_of(arguments), wanted);
  for (int position = 0; position < wanted; ++position) {
    if (position >= results.length() || results(position).is_undefined()) {
      error("%s: result %d is undefined", name, position + 1);
    }
  }
  return results;
}

[[gnu::noinline]] inline Value call(const char* name, Values arguments) {
  return call(name, arguments, 1)(0);
}

[[gnu::noinline]] inline Value apply(Value::binary_op operation, const Value& x, const Value& y) {
  return octave::binary_op(operation, x, y);
}
[[gnu::noinline]] inline Value apply(Value::unary_op operation, const Value& x) {
  return octave::unary_op(operation, x);
}
[[gnu::noinline]] inline Value apply(Value::compound_binary_op operation, const Value& x, const Value& y) {
  return octave::binary_op(operation, x, y);
}

/// Runs `action` on subscripts that count from `origin`, and names the variable in its errors.
template <class Action>
auto with_subscripts(const char* name, int origin, Values subscripts, Action action) {
  std::list<octave_value_list> index{list_of(subscripts)};
  for (octave_idx_type position = 0; origin == 0 && position < index.front().length(); ++position) {
    Value& subscript = index.front()(position);
    if (subscript.isnumeric()) subscript = apply(Value::op_add, subscript, 1.0);
  }
  try {
    return action(index);
  } catch (octave::index_exception& failure) {
    failure.set_var(name);
    error_with_id(failure.err_id(), "%s%s", failure.message().c_str(),
                  origin == 0 ? "; this message counts from 1" : "");
  }
}

[[gnu::noinline]] inline Value slice(Value array, const char* name, int origin, Values subscripts) {
  if (array.is_function_handle()) origin = 1;
  const octave_value_list results = with_subscripts(
      name, origin, subscripts, [&](const auto& index) { return array.subsref("(", index, 1); });
  if (results.empty() || results(0).is_undefined()) error("%s: indexing produces no result", name);
  return results(0);
}

[[gnu::noinline]] inline void store_slice(Value& array, const char* name, int origin, Values subscripts,
                                          const Value& value) {
  with_subscripts(name, origin, subscripts,
                  [&](const auto& index) { array.assign(Value::op_asn_eq, "(", index, value); });
}

/// The `[]` and the `''` that delete what they are assigned to.
inline Value deletion() { return octave_null_matrix::instance; }
inline Value text_deletion() { return octave_null_sq_str::instance; }

[[gnu::noinline]] inline Value range(const Value& first, const Value& step, const Value& last) {
  return octave::colon_op(first, step, last);
}

/// What `end` means in subscript `position` of `count`.
inline double last_index(const Value& array, double position, double count) {
  if (count == 1) return static_cast<double>(array.numel());
  return static_cast<double>(array.dims().redim(static_cast<int>(count))(static_cast<int>(position)));
}

inline bool is_true(const Value& x) { return x.is_true(); }

/// `left & right` or `left | right` in the test of an `if`, where `left` has not decided it.
inline Value combine_tests(Value::binary_op operation, const Value& left, const Value& right) {
  return left.numel() == 1 ? box(right.is_true()) : apply(operation, left, right);
}

/// Octave compares values and not classes, so `'a'` matches 97. A cell array is a list of labels.
inline bool matches_case(const Value& subject, const Value& label) {
  if (!label.iscell()) return subject.is_equal(label);
  const Cell labels = label.cell_value();
  return std::any_of(labels.data(), labels.data() + labels.numel(),
                     [&](const Value& each) { return subject.is_equal(each); });
}

/// Counts the calls in progress, so that runaway recursion is an error and not a crash.
class Frame {
 public:
  Frame() {
    poll();
    if (rarely(depth_ >= usual_limit)) check_depth();
    ++depth_;
  }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { --depth_; }

 private:
  static constexpr int usual_limit = 256;
  static constexpr int highest_limit = 2048;
  static inline int depth_ = 0;

  [[gnu::cold, gnu::noinline]] static void check_depth() {
    if (depth_ >= highest_limit || depth_ >= call("max_recursion_depth", {}).double_value()) {
      error("max_recursion_depth exceeded");
    }
  }
};

inline void check_call(const char* name, const octave_value_list& arguments, int parameters, int wanted,
                       int results) {
  const char* const id = "Octave:invalid-fun-call";
  if (arguments.length() > parameters) error_with_id(id, "%s: function called with too many inputs", name);
  if (arguments.length() < parameters) {
    error_with_id(id, "%s: function called with too few inputs (it takes %d)", name, parameters);
  }
  if (wanted > results) error_with_id(id, "%s: function called with too many outputs", name);
}

}  // namespace tymrt
