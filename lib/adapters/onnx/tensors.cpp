#include "tensors.hpp"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "hoist/support/diagnostic.hpp"

namespace hoist::graph::onnx_model {
namespace {

using onnx::TensorProto;

/// Folding makes no tensor with more elements than this.
constexpr std::int64_t most_elements = std::int64_t{1} << 28;

/// Calls `use` with a zero of the element type. False if that is none that can be computed with.
template <class Use>
bool with_element_type(int type, const Use& use) {
  // clang-format off
  switch (type) {
    case TensorProto::FLOAT: use(float{}); return true;
    case TensorProto::DOUBLE: use(double{}); return true;
    case TensorProto::INT32: use(std::int32_t{}); return true;
    case TensorProto::INT64: use(std::int64_t{}); return true;
    case TensorProto::INT8: use(std::int8_t{}); return true;
    case TensorProto::UINT8: case TensorProto::BOOL: use(std::uint8_t{}); return true;
    default: return false;
  }
  // clang-format on
}

template <class T>
std::vector<T> elements_of(const TensorProto& tensor) {
  std::vector<T> all;
  with_element_type(tensor.data_type(), [&]<class Stored>(Stored) {
    std::vector<Stored> stored(tensor.raw_data().size() / sizeof(Stored));
    if (!stored.empty()) std::memcpy(stored.data(), tensor.raw_data().data(), stored.size() * sizeof(Stored));
    if (!tensor.has_raw_data()) {
      const auto add = [&](const auto& field) { stored.insert(stored.end(), field.begin(), field.end()); };
      add(tensor.float_data());
      add(tensor.double_data());
      add(tensor.int32_data());
      add(tensor.int64_data());
    }
    if constexpr (std::is_same_v<T, Stored>) {
      all = std::move(stored);
    } else {
      all.assign(stored.begin(), stored.end());
    }
  });
  return all;
}

template <class T>
TensorProto make_tensor(int type, const Shape& shape, const std::vector<T>& elements) {
  TensorProto tensor;
  tensor.set_data_type(type);
  tensor.mutable_dims()->Add(shape.begin(), shape.end());
  tensor.mutable_raw_data()->assign(reinterpret_cast<const char*>(elements.data()),
                                    elements.size() * sizeof(T));
  return tensor;
}

Shape shape_of(const TensorProto& tensor) { return {tensor.dims().begin(), tensor.dims().end()}; }

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1}, std::multiplies());
  return strides;
}

/// The elements of `shape`, where a step along axis `i` is one of `strides[i]` in `source`.
template <class T>
std::vector<T> strided(const T* source, const Shape& shape, const Shape& strides) {
  std::vector<T> all(static_cast<std::size_t>(count_of(shape)));
  if (all.empty()) return all;
  T* next = all.data();
  const auto copy = [&](const auto& self, const T* from, std::size_t axis, std::int64_t length) -> void {
    // The rest is one element, or one element many times.
    if (length == 1 ||
        std::all_of(strides.begin() + static_cast<std::ptrdiff_t>(axis), strides.end(), std::logical_not())) {
      next = std::fill_n(next, length, *from);
      return;
    }
    for (std::int64_t i = 0; i < shape[axis]; ++i)
      self(self, from + i * strides[axis], axis + 1, length / shape[axis]);
  };
  copy(copy, source, 0, count_of(shape));
  return all;
}

template <class T>
std::optional<std::vector<T>> broadcast(const TensorProto& tensor, const Shape& shape) {
  const Shape own = shape_of(tensor);
  if (own == shape) return elements_of<T>(tensor);
  if (own.size() > shape.size()) return std::nullopt;
  Shape strides = strides_of(own);
  strides.insert(strides.begin(), shape.size() - own.size(), 0);
  for (std::size_t i = 0, axis = shape.size() - own.size(); i < own.size(); ++i, ++axis) {
    if (own[i] != 1 && own[i] != shape[axis]) return std::nullopt;
    if (own[i] == 1) strides[axis] = 0;
  }
  return strided(elements_of<T>(tensor).data(), shape, strides);
}

/// Works out one node, whose output has elements of type `T` and a shape that inference has found.
template <class T>
class Evaluation {
 public:
  using Result = std::optional<std::vector<T>>;

  Evaluation(const Node& node, Shape shape)
      : node_(node), name_(node.proto.op_type()), shape_(std::move(shape)) {}

  [[nodiscard]] Result result() const {
    if (name_ == "Shape" || name_ == "Size") return measures();
    if (node_.inputs.empty() || std::ranges::any_of(node_.inputs, [](const Tensor* each) {
          return !each->name.empty() && each->data == nullptr;
        }))
      return std::nullopt;
    if (name_ == "Identity" || name_ == "Reshape" || name_ == "Flatten" || name_ == "Squeeze" ||
        name_ == "Unsqueeze")
      return elements_of<T>(input(0));
    if (name_ == "Cast") return cast();
    if (name_ == "Expand") return broadcast<T>(input(0), shape_);
    if (name_ == "ConstantOfShape") {
      const onnx::AttributeProto* value = node_.find("value");
      const std::vector<T> fill = value != nullptr ? elements_of<T>(value->t()) : std::vector<T>(1);
      return fill.size() == 1 ? Result(std::vector<T>(static_cast<std::size_t>(count_of(shape_)), fill[0]))
                              : std::nullopt;
    }
    if (name_ == "Transpose") return transposed();
    if (name_ == "Concat") return concatenated();
    if (name_ == "Gather") return gathered();
    if (name_ == "Slice") return sliced();
    if (name_ == "Where") return chosen();
    if (name_ == "Range") return range();
    if (name_ == "Equal" || name_ == "Less" || name_ == "Greater") return compared();
    return node_.inputs.size() <= 2 ? arithmetic() : std::nullopt;
  }

 private:
  [[nodiscard]] const TensorProto& input(std::size_t index) const {
    const TensorProto* data = index < node_.inputs.size() ? node_.inputs[index]->data : nullptr;
    return data != nullptr ? *data : TensorProto::default_instance();
  }
  /// An attribute, which later operator sets have made an input.
  [[nodiscard]] Shape integers(const char* attribute, std::size_t index) const {
    const onnx::AttributeProto* found = node_.find(attribute);
    return found != nullptr ? Shape(found->ints().begin(), found->ints().end())
                            : elements_of<std::int64_t>(input(index));
  }
  /// Counts a negative index from the end. Negative if it is outside.
  static std::int64_t within(std::int64_t index, std::size_t size) {
    const auto length = static_cast<std::int64_t>(size);
    return index >= length ? -1 : index < 0 ? index + length : index;
  }
  [[nodiscard]] std::int64_t axis() const {
    const onnx::AttributeProto* found = node_.find("axis");
    return found != nullptr ? within(found->i(), shape_of(input(0)).size()) : -1;
  }

  [[nodiscard]] Result measures() const {
    const std::optional<Shape> shape = node_.inputs[0]->shape();
    if (!shape) return std::nullopt;
    if (name_ == "Size") return std::vector<T>{static_cast<T>(count_of(*shape))};
    const onnx::AttributeProto* start = node_.find("start");
    const std::int64_t first =
        start != nullptr ? std::max<std::int64_t>(within(start->i(), shape->size()), 0) : 0;
    if (first + count_of(shape_) > std::ssize(*shape)) return std::nullopt;
    return std::vector<T>(shape->begin() + first, shape->begin() + first + count_of(shape_));
  }

  [[nodiscard]] Result cast() const {
    if constexpr (std::is_integral_v<T>) {
      const bool is_real =
          input(0).data_type() == TensorProto::FLOAT || input(0).data_type() == TensorProto::DOUBLE;
      const std::vector<double> reals = elements_of<double>(input(0));
      if (node_.outputs[0]->element_type() == TensorProto::BOOL) {
        std::vector<T> truths;
        for (const double each : reals) truths.push_back(each != 0 ? 1 : 0);
        return truths;
      }
      const auto fits = [](double each) {
        return each >= static_cast<double>(std::numeric_limits<T>::min()) &&
               each < static_cast<double>(std::numeric_limits<T>::max());
      };
      if (is_real && !std::ranges::all_of(reals, fits)) return std::nullopt;
    }
    return elements_of<T>(input(0));
  }

  [[nodiscard]] Result transposed() const {
    const Shape own = strides_of(shape_of(input(0)));
    Shape order = integers("perm", 1);
    for (std::size_t axis = order.empty() ? own.size() : 0; axis-- > 0;)
      order.push_back(static_cast<std::int64_t>(axis));
    Shape axes(own.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (!std::ranges::is_permutation(order, axes)) return std::nullopt;
    Shape strides;
    for (const std::int64_t axis : order) strides.push_back(own[static_cast<std::size_t>(axis)]);
    return strided(elements_of<T>(input(0)).data(), shape_, strides);
  }

  [[nodiscard]] Result concatenated() const {
    if (axis() < 0) return std::nullopt;
    const std::int64_t rows = count_of(std::span(shape_).first(static_cast<std::size_t>(axis())));
    std::vector<std::vector<T>> parts;
    for (std::size_t i = 0; i < node_.inputs.size(); ++i) parts.push_back(elements_of<T>(input(i)));
    std::vector<T> all;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const std::vector<T>& part : parts)
        all.insert(all.end(), part.begin() + row * (std::ssize(part) / rows),
                   part.begin() + (row + 1) * (std::ssize(part) / rows));
    }
    return all;
  }

  [[nodiscard]] Result gathered() const {
    if (axis() < 0) return std::nullopt;
    const auto along = static_cast<std::size_t>(axis());
    const Shape own = shape_of(input(0));
    const std::vector<T> source = elements_of<T>(input(0));
    const std::int64_t length = strides_of(own)[along];
    const Shape indices = elements_of<std::int64_t>(input(1));
    std::vector<T> all;
    for (std::int64_t row = 0; row < count_of(std::span(own).first(along)); ++row) {
      for (const std::int64_t written : indices) {
        const std::int64_t index = within(written, static_cast<std::size_t>(own[along]));
        if (index < 0) return std::nullopt;
        const auto first = source.begin() + (row * own[along] + index) * length;
        all.insert(all.end(), first, first + length);
      }
    }
    return all;
  }

  /// Forwards only.
  [[nodiscard]] Result sliced() const {
    const Shape own = shape_of(input(0));
    const Shape starts = integers("starts", 1);
    const Shape axes = integers("axes", 3);
    const Shape steps = integers("steps", 4);
    Shape strides = strides_of(own);
    std::int64_t offset = 0;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      const std::int64_t found = within(i < axes.size() ? axes[i] : static_cast<std::int64_t>(i), own.size());
      const std::int64_t step = i < steps.size() ? steps[i] : 1;
      if (found < 0 || step <= 0 || step > most_elements) return std::nullopt;
      const auto axis = static_cast<std::size_t>(found);
      const std::int64_t start =
          std::clamp<std::int64_t>(starts[i] < 0 ? starts[i] + own[axis] : starts[i], 0, own[axis]);
      if (shape_[axis] == 0 || start + (shape_[axis] - 1) * step >= own[axis]) return std::nullopt;
      offset += start * strides[axis];
      strides[axis] *= step;
    }
    return strided(elements_of<T>(input(0)).data() + offset, shape_, strides);
  }

  [[nodiscard]] Result chosen() const {
    const auto conditions = broadcast<std::uint8_t>(input(0), shape_);
    Result all = broadcast<T>(input(1), shape_);
    const Result others = broadcast<T>(input(2), shape_);
    if (!conditions || !all || !others) return std::nullopt;
    for (std::size_t i = 0; i < all->size(); ++i) {
      if ((*conditions)[i] == 0) (*all)[i] = (*others)[i];
    }
    return all;
  }

  [[nodiscard]] Result range() const {
    const std::vector<T> start = elements_of<T>(input(0));
    const std::vector<T> step = elements_of<T>(input(2));
    if (start.size() != 1 || step.size() != 1) return std::nullopt;
    std::vector<T> all(static_cast<std::size_t>(count_of(shape_)), start[0]);
    for (std::size_t i = 1; i < all.size(); ++i) all[i] = static_cast<T>(all[i - 1] + step[0]);
    return all;
  }

  [[nodiscard]] Result compared() const {
    Result truths;
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      with_element_type(has_old_broadcast() ? 0 : input(0).data_type(), [&]<class Operand>(Operand) {
        const auto left = broadcast<Operand>(input(name_ == "Greater" ? 1 : 0), shape_);
        const auto right = broadcast<Operand>(input(name_ == "Greater" ? 0 : 1), shape_);
        if (!left || !right) return;
        const bool is_equality = name_ == "Equal";
        std::ranges::transform(*left, *right, std::back_inserter(truths.emplace()),
                               [&](Operand a, Operand b) { return is_equality ? a == b : a < b; });
      });
    }
    return truths;
  }

  /// Before operator set 7, the attribute `broadcast` said how.
  [[nodiscard]] bool has_old_broadcast() const {
    const onnx::AttributeProto* old = node_.find("broadcast");
    return old != nullptr && old->i() != 0;
  }

  /// `combine` sets its first argument, and is false if there is no result.
  template <class Combine>
  [[nodiscard]] Result elementwise(const Combine& combine) const {
    if (has_old_broadcast()) return std::nullopt;
    Result left = broadcast<T>(input(0), shape_);
    const Result right = broadcast<T>(input(node_.inputs.size() - 1), shape_);
    if (!left || !right || left->size() != right->size()) return std::nullopt;
    const T* other = right->data();
    for (T *each = left->data(), *end = each + left->size(); each != end; ++each) {
      if (!combine(*each, *other++)) return std::nullopt;
    }
    return left;
  }

  [[nodiscard]] Result arithmetic() const {
    if constexpr (std::is_integral_v<T>) {
      if (name_ == "Add") return elementwise([](T& a, T b) { return !__builtin_add_overflow(a, b, &a); });
      if (name_ == "Sub") return elementwise([](T& a, T b) { return !__builtin_sub_overflow(a, b, &a); });
      if (name_ == "Mul") return elementwise([](T& a, T b) { return !__builtin_mul_overflow(a, b, &a); });
      if (name_ == "Neg") return elementwise([](T& a, T b) { return !__builtin_sub_overflow(0, b, &a); });
      if (name_ == "Min") return elementwise([](T& a, T b) { return a = std::min(a, b), true; });
      if (name_ == "Max") return elementwise([](T& a, T b) { return a = std::max(a, b), true; });
      if (name_ == "Not") return elementwise([](T& a, T b) { return a = b == 0, true; });
      if (name_ == "And") return elementwise([](T& a, T b) { return a = a != 0 && b != 0, true; });
      if (name_ == "Or") return elementwise([](T& a, T b) { return a = a != 0 || b != 0, true; });
      if (name_ == "Div")
        return elementwise([](T& a, T b) { return b > 0 && (a = static_cast<T>(a / b), true); });
    } else {
      const auto total = [this](auto function) {
        return this->elementwise([=](T& a, T b) { return a = function(a, b), true; });
      };
      if (name_ == "Add") return total(std::plus<T>());
      if (name_ == "Sub") return total(std::minus<T>());
      if (name_ == "Mul") return total(std::multiplies<T>());
      if (name_ == "Div") return total(std::divides<T>());
      if (name_ == "Pow") return total([](T a, T b) { return std::pow(a, b); });
      if (name_ == "Neg") return total([](T a, T /*same*/) { return -a; });
      if (name_ == "Sqrt") return total([](T a, T /*same*/) { return std::sqrt(a); });
      if (name_ == "Abs") return total([](T a, T /*same*/) { return std::abs(a); });
      if (name_ == "Floor") return total([](T a, T /*same*/) { return std::floor(a); });
      if (name_ == "Ceil") return total([](T a, T /*same*/) { return std::ceil(a); });
      if (name_ == "Exp") return total([](T a, T /*same*/) { return std::exp(a); });
      if (name_ == "Log") return total([](T a, T /*same*/) { return std::log(a); });
      if (name_ == "Sin") return total([](T a, T /*same*/) { return std::sin(a); });
      if (name_ == "Cos") return total([](T a, T /*same*/) { return std::cos(a); });
      if (name_ == "Reciprocal") return total([](T a, T /*same*/) { return 1 / a; });
    }
    return std::nullopt;
  }

  const Node& node_;
  const std::string& name_;
  Shape shape_;
};

}  // namespace

void check_size(const TensorProto& tensor, const std::string& file_name) {
  with_element_type(tensor.data_type(), [&]<class T>(T) {
    const std::size_t listed = static_cast<std::size_t>(tensor.float_data_size()) +
                               tensor.double_data_size() + tensor.int32_data_size() +
                               tensor.int64_data_size();
    const std::size_t count = tensor.has_raw_data() ? tensor.raw_data().size() / sizeof(T) : listed;
    if (static_cast<std::int64_t>(count) != count_of(tensor.dims()))
      throw support::InputError(file_name + " does not verify: the size of the tensor '" + tensor.name() +
                                "' is not that of its shape");
  });
}

std::optional<TensorProto> value_of_constant(const Node& node) {
  if (node.proto.op_type() != "Constant" || node.schema == nullptr || node.proto.attribute_size() != 1 ||
      node.outputs.size() != 1)
    return std::nullopt;
  const onnx::AttributeProto& value = node.proto.attribute(0);
  if (value.has_t() && value.t().data_location() != TensorProto::EXTERNAL) {
    TensorProto tensor = value.t();
    tensor.clear_name();
    return tensor;
  }
  if (value.name() == "value_int") return make_tensor(TensorProto::INT64, {}, Shape{value.i()});
  if (value.name() == "value_float") return make_tensor(TensorProto::FLOAT, {}, std::vector{value.f()});
  if (value.name() == "value_ints")
    return make_tensor(TensorProto::INT64, {value.ints_size()},
                       Shape(value.ints().begin(), value.ints().end()));
  if (value.name() != "value_floats") return std::nullopt;
  return make_tensor(TensorProto::FLOAT, {value.floats_size()},
                     std::vector(value.floats().begin(), value.floats().end()));
}

bool are_equal(const TensorProto& left, const TensorProto& right) {
  if (left.data_type() != right.data_type() || !std::ranges::equal(left.dims(), right.dims())) return false;
  if (left.has_raw_data() && right.has_raw_data()) return left.raw_data() == right.raw_data();
  bool is_equal = false;
  with_element_type(left.data_type(), [&]<class T>(T) {
    const auto bytes_of = [](const TensorProto& tensor) {
      return make_tensor(0, {}, elements_of<T>(tensor)).raw_data();
    };
    is_equal = bytes_of(left) == bytes_of(right);
  });
  return is_equal;
}

Term term_of(const TensorProto& tensor) {
  constexpr std::int64_t longest_list = 64;
  std::vector<Term> numbers;
  const auto read = [&]<class T>(T) {
    for (const T each : elements_of<T>(tensor))
      numbers.push_back(std::is_integral_v<T> ? Term::integer(static_cast<std::int64_t>(each))
                                              : Term::real(static_cast<double>(each)));
  };
  if (tensor.dims_size() > 1 || count_of(tensor.dims()) > longest_list ||
      !with_element_type(tensor.data_type(), read))
    return {};
  return tensor.dims_size() == 0 && numbers.size() == 1 ? numbers.front() : Term::list(numbers);
}

std::optional<TensorProto> tensor_of(const Term& numbers, int element_type) {
  const bool is_list = numbers.is(term::Kind::list);
  std::optional<TensorProto> tensor;
  with_element_type(element_type, [&]<class T>(T) {
    std::vector<T> elements;
    for (const Term& each : is_list ? numbers.children() : std::span(&numbers, 1)) {
      if (!each.is(term::Kind::integer) && (std::is_integral_v<T> || !each.is(term::Kind::real))) return;
      elements.push_back(each.is(term::Kind::real) ? static_cast<T>(each.as_real())
                                                   : static_cast<T>(each.as_integer()));
    }
    tensor = make_tensor(element_type, is_list ? Shape{std::ssize(elements)} : Shape(), elements);
  });
  return tensor;
}

std::optional<TensorProto> evaluate(const Node& node) {
  if (node.schema == nullptr || !node.schema->domain().empty() || node.outputs.size() != 1)
    return std::nullopt;
  const Tensor& output = *node.outputs.front();
  if (output.data != nullptr) return *output.data;
  const std::optional<Shape> shape = output.shape();
  if (!shape || count_of(*shape) < 0 || count_of(*shape) > most_elements) return std::nullopt;
  std::optional<TensorProto> result;
  with_element_type(output.element_type(), [&]<class T>(T) {
    const auto elements = Evaluation<T>(node, *shape).result();
    if (elements && std::ssize(*elements) == count_of(*shape))
      result = make_tensor(output.element_type(), *shape, *elements);
  });
  return result;
}

}  // namespace hoist::graph::onnx_model
