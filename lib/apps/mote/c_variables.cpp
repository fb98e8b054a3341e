#include "c_variables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "hoist/loops/emit.hpp"

namespace hoist::mote::detail {
namespace {

constexpr std::string_view shared_attribute = R"(/* Arrays of different types take turns in the same bytes. */
#ifdef __GNUC__
#define MOTE_SHARED __attribute__((may_alias))
#else
#define MOTE_SHARED
#endif)";

bool is_on_stack(const Symbol& symbol) {
  if (symbol.role == Role::parameter || symbol.role == Role::counter) return true;
  return (symbol.role == Role::local || symbol.role == Role::temporary) && !symbol.type.is_array() &&
         !symbol.address;
}

/// Names such as these may be macros of a header, or are kept for the generated code.
bool is_risky_name(const std::string& name) {
  const bool has_lower_case =
      std::ranges::any_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  return !loops::is_free_c_name(name) || !has_lower_case || name.starts_with("mote_") || name == "setup" ||
         name == "loop" || name == "llabs";
}

}  // namespace

std::string CVariables::claim(const std::string& wanted, bool is_local) {
  std::string stem = wanted;
  std::ranges::replace_if(
      stem, [](char letter) { return letter == '.' || letter == ':'; }, '_');
  if (is_risky_name(stem)) stem = "my_" + stem + (stem.ends_with("_t") ? "_" : "");
  std::string name = stem;
  const std::set<std::string>& locals = is_local ? local_names_ : all_local_names_;
  for (int number = 2; taken_.contains(name) || locals.contains(name); ++number)
    name = fmt::format("{}_{}", stem, number);
  (is_local ? local_names_ : taken_).insert(name);
  if (is_local) all_local_names_.insert(name);
  return name;
}

const std::string& CVariables::name(const Symbol& symbol) {
  std::string& name = names_[symbol.id];
  // The prefix keeps `sensor.read` apart from a header's `sensor_read`.
  if (name.empty())
    name = claim(is_on_stack(symbol) ? symbol.name : "py_" + symbol.full_name(), is_on_stack(symbol));
  return name;
}

const std::string& CVariables::head_name(const Symbol& ring) {
  std::string& head = head_names_[ring.id];
  if (head.empty()) head = claim(name(ring) + "_head", is_on_stack(ring));
  return head;
}

C CVariables::value(const Symbol& symbol, bool is_read) {
  if (!is_on_stack(symbol)) {
    statics_.insert(symbol.id);
  } else if (symbol.role != Role::counter) {
    locals_read_[symbol.id] |= is_read || symbol.type.is_array();
  }
  const C plain = loops::variable(name(symbol), {symbol.type.element});
  return symbol.address && !symbol.type.is_array() ? loops::unary("*", plain) : plain;
}

C CVariables::head(const Symbol& ring) {
  const C plain = loops::variable(head_name(ring));
  return ring.is_parameter() ? loops::unary("*", plain) : plain;
}

loops::Type CVariables::pointer_type(const Type& array) {
  if (array.number() == nullptr) return {array.element, 1};
  shared_types_.insert(array.element);
  return {"mote_" + array.element, 1};
}

std::vector<C> CVariables::parameters(const Symbol& function) {
  std::vector<C> declarations;
  for (const Symbol* parameter : function.parameters) {
    if (parameter->role != Role::parameter) continue;
    const Type& type = parameter->type;
    locals_read_[parameter->id] = false;
    declarations.push_back(
        loops::declare(name(*parameter), type.is_array() ? pointer_type(type) : loops::Type{type.element}));
    if (type.is_ring) declarations.push_back(loops::declare(head_name(*parameter), {"int", 1}));
  }
  return declarations;
}

std::vector<C> CVariables::take_locals() {
  std::vector<C> lines;
  const auto mark_unused = [&](const std::string& name) {
    lines.push_back(loops::evaluate(loops::cast({"void"}, loops::variable(name))));
  };
  for (const auto& local : locals_read_) {
    const Symbol& symbol = program_.symbols[local.first];
    const C zero = symbol.type.number() != nullptr ? loops::integer(0) : loops::list({loops::integer(0)});
    if (symbol.role != Role::parameter)
      lines.push_back(loops::declare(name(symbol), {symbol.type.element}, zero));
    if (!local.second) mark_unused(name(symbol));
    if (!local.second && symbol.type.is_ring) mark_unused(head_name(symbol));
  }
  locals_read_.clear();
  local_names_.clear();
  return lines;
}

C CVariables::static_declaration(const Symbol& symbol, const std::function<C(const Tree&)>& constant) {
  const Type& type = symbol.type;
  const auto declare = [&](loops::Type c_type, C initial, std::vector<C> extents = {}) {
    return loops::declare(name(symbol), std::move(c_type), std::move(initial), std::move(extents),
                          loops::Storage::internal);
  };
  const auto fixed_pointer = [&](const std::string& element, const C& address) {
    return declare({element + "* const"}, loops::cast({element, 1}, address));
  };
  if (symbol.address)
    return fixed_pointer(
        "volatile " + type.element,
        loops::variable(fmt::format("0x{:x}u", static_cast<std::uint64_t>(*symbol.address))));
  if (symbol.is_in_arena()) {
    const C start =
        loops::element(loops::variable("mote_arena.bytes"), loops::integer(arena_.offsets.at(symbol.id)));
    return fixed_pointer(pointer_type(type).name, loops::cast({"void", 1}, loops::unary("&", start)));
  }
  const C initial = symbol.value ? constant(symbol.value) : C();
  if (!type.is_array()) return declare({type.element}, initial);
  if (symbol.is_parameter()) return declare(pointer_type(type), {});
  return declare({type.element, 0, symbol.role == Role::table}, initial, {loops::integer(type.count())});
}

std::vector<C> CVariables::statics(const std::function<C(const Tree&)>& constant) {
  std::vector<C> variables;
  for (const std::size_t id : statics_) {
    const Symbol& symbol = program_.symbols[id];
    variables.push_back(static_declaration(symbol, constant));
    if (!head_names_.contains(id)) continue;
    variables.push_back(loops::declare(head_name(symbol), {"int", symbol.is_parameter() ? 1 : 0}, {}, {},
                                       loops::Storage::internal));
  }
  std::vector<C> items;
  if (!shared_types_.empty()) items.push_back(loops::verbatim("\n" + std::string(shared_attribute)));
  for (const std::string& type : shared_types_)
    items.push_back(loops::verbatim(fmt::format("typedef {} MOTE_SHARED mote_{};", type, type)));
  if (arena_.bytes > 0) {
    items.push_back(loops::verbatim(
        fmt::format("\nstatic union {{\n  unsigned char bytes[{}];\n  uint{}_t alignment;\n}} mote_arena;",
                    arena_.bytes, 8 * arena_.alignment)));
  }
  items.insert(items.end(), variables.begin(), variables.end());
  return items;
}

}  // namespace hoist::mote::detail
