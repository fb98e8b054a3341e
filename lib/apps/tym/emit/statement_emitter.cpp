#include "emit/statement_emitter.hpp"

#include "analysis.hpp"

namespace hoist::tym {
namespace {

/// A loop that walks an array once, with no loop inside, ends soon enough to need no look at Ctrl-C.
bool ends_soon(const Tree& loop) {
  const Tree& body = loop->children.back();
  const auto may_take_long = [](const Node& node) {
    return node.is_loop() || node.kind == Kind::call || node.kind == Kind::store_slice ||
           (!node.type.is_scalar() && node.kind != Kind::variable) ||
           (node.kind == Kind::store && node[0]->access == Access::checked);
  };
  if (any_node(body, may_take_long)) return false;
  for (const Tree& element : proved_elements(body)) {
    for (const Tree& offset : element->after_first()) {
      if (as_shifted_counter(offset).counter == loop->name) return true;
    }
  }
  return false;
}

}  // namespace

void StatementEmitter::statement(const Tree& tree) {
  const Node& node = *tree;
  if (node.line != 0) out_.from(node.line);
  switch (node.kind) {
    case Kind::block:
    case Kind::fallback:
      for (const Tree& child : node.children) statement(child);
      return;
    case Kind::if_:
      return conditional(node);
    case Kind::while_:
    case Kind::do_until:
      return tested_loop(node);
    case Kind::for_range:
    case Kind::for_columns:
      return for_loop(node);
    case Kind::counted:
      return counted_loop(tree);
    case Kind::guarded:
      return guarded(node);
    default: {
      // A temporary that outlived its statement would share an array, and force a copy at the next write.
      const std::size_t first = out_.size();
      simple_statement(node);
      out_.enclose(first);
    }
  }
}

void StatementEmitter::simple_statement(const Node& node) {
  switch (node.kind) {
    case Kind::assign:
      return set_variable(*node[0], expressions_.final_value(node[1]), node[1]->type);
    case Kind::store:
      return store(*node[0], node[1]);
    case Kind::store_slice:
      return store_slice(*node[0], node[1]);
    case Kind::assign_results:
      return assign_results(node);
    case Kind::evaluate: {
      const bool is_call = node[0]->kind == Kind::call || node[0]->kind == Kind::octave_call;
      return out_.line(is_call ? expressions_.results(node[0], 0) + ";"
                               : "static_cast<void>(" + expressions_.final_value(node[0]) + ");");
    }
    case Kind::break_:
      return out_.line("break;");
    case Kind::continue_:
      return out_.line("continue;");
    default:
      return out_.line(return_statement_);
  }
}

void StatementEmitter::set_variable(const Node& variable, const std::string& value, Type type) {
  out_.line(cpp_variable(variable.name) + " = " +
            cpp_conversion(value, type, variable.type, "'" + variable.name + "'") + ";");
}

void StatementEmitter::store(const Node& element, const Tree& value) {
  const std::string array = cpp_variable(element[0]->name);
  if (element.access == Access::checked) {
    const std::string subscripts = expressions_.checked_subscripts(element);
    return out_.line(array + ".set(" + expressions_.value(value) + ", " + subscripts + ");");
  }
  const std::string cell = expressions_.cell(element);
  const std::string stored = expressions_.value(value);
  if (element.access == Access::unchecked) out_.line(array + ".own();");
  out_.line(cell + " = " + stored + ";");
}

void StatementEmitter::store_slice(const Node& slice, const Tree& value) {
  const std::string array = cpp_variable(slice[0]->name);
  const std::string subscripts = expressions_.checked_subscripts(slice);
  const std::string stored = expressions_.boxed(value);
  const std::string head =
      slice[0]->type.is_untyped() ? "tymrt::store_slice(" + array + ", " : array + ".store(";
  out_.line(head + subscripts + ", " + stored + ");");
}

void StatementEmitter::assign_results(const Node& node) {
  const std::size_t wanted = node.children.size() - 1;
  const std::string results = expressions_.keep(expressions_.results(node[0], wanted));
  for (std::size_t position = 0; position < wanted; ++position) {
    const std::string at = std::to_string(position);
    const Node& result = *node[position + 1];
    set_variable(
        result,
        node[0]->kind == Kind::call ? "std::get<" + at + ">(" + results + ")" : results + "(" + at + ")",
        result.type);
  }
}

/// The condition's value, with its temporaries already gone.
std::string StatementEmitter::test(const Tree& condition) {
  if (is_harmless(condition)) return expressions_.value(condition);
  std::string name = expressions_.fresh_name();
  out_.line("bool " + name + ";");
  const std::size_t first = out_.size();
  out_.line(name + " = " + expressions_.final_value(condition) + ";");
  out_.enclose(first);
  return name;
}

void StatementEmitter::conditional(const Node& node) {
  out_.open("if (" + test(node[0]) + ")");
  statement(node[1]);
  if (!node[2]->children.empty()) {
    out_.otherwise();
    statement(node[2]);
  }
  out_.close();
}

void StatementEmitter::tested_loop(const Node& node) {
  if (node.kind == Kind::while_) {
    out_.open("for (;; tymrt::poll())");
    out_.line("if (!" + test(node[0]) + ") break;");
    statement(node[1]);
  } else {
    // The test comes first in the text, so that `continue` reaches it.
    const std::string again = expressions_.fresh_name();
    out_.open("for (bool " + again + " = false;; " + again + " = true, tymrt::poll())");
    out_.open("if (" + again + ")");
    out_.line("if (" + test(node[1]) + ") break;");
    out_.close();
    statement(node[0]);
  }
  out_.close();
}

void StatementEmitter::for_loop(const Node& node) {
  const bool is_range = node.kind == Kind::for_range;
  out_.open("");
  const std::string values =
      expressions_.keep(is_range ? "tymrt::Steps<" + cpp_type(node[1]->type) + ">(" +
                                       comma_list(expressions_.values(node.after_first().first(3))) + ")"
                                 : "tymrt::Columns(" + expressions_.boxed(node[1]) + ")");
  const std::string at = expressions_.fresh_name();
  out_.open("for (Index " + at + " = 0; " + at + " < " + values + ".count(); ++" + at + ", tymrt::poll())");
  set_variable(*node[0], values + "[" + at + "]", is_range ? node[1]->type : untyped);
  statement(node.children.back());
  out_.close();
  out_.close();
}

void StatementEmitter::counted_loop(const Tree& tree) {
  const Node& node = *tree;
  const std::string counter = cpp_variable(node.name);
  const std::string last = expressions_.fresh_name();
  const std::string step = expressions_.value(node[2]);
  std::string goes_on = counter + (node[2]->number > 0 ? " <= " : " >= ") + last;
  if (node[2]->kind != Kind::number) goes_on = step + " > 0 ? " + counter + " <= " + last + " : " + goes_on;
  out_.open("for (Index " + counter + " = " + expressions_.value(node[1]) + ", " + last + " = " +
            expressions_.value(node[3]) + "; " + goes_on + "; " + counter + " += " + step +
            (ends_soon(tree) ? ")" : ", tymrt::poll())"));
  set_variable(*node[0], counter, index_type);
  statement(node[4]);
  out_.close();
}

void StatementEmitter::guarded(const Node& node) {
  out_.open("");
  std::vector<std::string> conditions;
  std::vector<std::string> claimed;
  for (const Tree& check : node[0]->children) {
    const Node& part = *check;
    if (part.kind == Kind::claim) {
      claimed.push_back(expressions_.value(part[0]));
    } else if (part.kind == Kind::counter_span) {
      out_.line("const auto span_" + part.name + " = tymrt::Span::of_range(" + expressions_.span(part[0]) +
                ", " + expressions_.span(part[1]) + ", " + expressions_.span(part[2]) + ");");
      conditions.push_back("span_" + part.name + ".exact");
    } else {
      conditions.push_back(expressions_.span(part[1]) + ".below(" + expressions_.value(part[0]) + "." +
                           part.name + "())");
    }
  }
  out_.open("if (tymrt::all_hold(" + comma_list(conditions) + "))");
  for (const std::string& array : claimed) out_.line(array + ".own();");
  statement(node[1]);
  out_.otherwise();
  statement(node[2]);
  out_.close();
  out_.close();
}

}  // namespace hoist::tym
