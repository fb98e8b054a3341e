#include "hoist/loops/emit.hpp"

#include <algorithm>
#include <utility>

#include "emit_expression.hpp"
#include "helpers.hpp"
#include "index_arithmetic.hpp"

namespace hoist::loops {
namespace {

using detail::c_expression;
using detail::c_type;

/// One line that neither ends nor opens a comment, and holds no trigraph or line splice.
std::string comment_text(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const char last = safe.empty() ? ' ' : safe.back();
    if ((last == '*' && letter == '/') || (last == '/' && letter == '*') || (last == '?' && letter == '?')) {
      safe += ' ';
    }
    safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return safe;
}

std::string declarator(const Node& node) {
  std::string text = node.label().storage == Storage::internal ? "static " : "";
  text += c_type(node.type()) + " " + node.text();
  for (std::size_t index = 1; index < node.children().size(); ++index) {
    text += "[" + c_expression(node[index]) + "]";
  }
  if (node.label().storage == Storage::aligned) text += " __attribute__((aligned(64)))";
  return node[0] ? text + " = " + c_expression(node[0]) : text;
}

std::string loop_header(const Node& loop) {
  const Node& name = loop[0];
  const Node& step = loop[3];
  const Node rising = operation(Operator::lt, {name, loop[2]});
  const Node falling = operation(Operator::gt, {name, loop[2]});
  Node test = select(operation(Operator::gt, {step, integer(0)}), rising, falling);
  if (step.is(Kind::integer)) test = step.label().integer < 0 ? falling : rising;
  const bool by_one = step.is(Kind::integer) && step.label().integer == 1;
  return "for (" + c_type(name.type()) + " " + name.text() + " = " + c_expression(loop[1]) + "; " +
         c_expression(test) + "; " + name.text() + (by_one ? "++" : " += " + c_expression(step)) + ")";
}

class Emitter {
 public:
  std::string take() && { return std::move(text_); }

  void statement(const Node& node) {
    switch (node.kind()) {
      case Kind::none:
        return;
      case Kind::block:
        return nested_block(node);
      case Kind::declare:
        return line(declarator(node) + ";");
      case Kind::assign:
        return line(c_expression(node[0]) + " " + node.text() + " " + c_expression(node[1]) + ";");
      case Kind::evaluate:
        return line(c_expression(node[0]) + ";");
      case Kind::branch:
        return branches(node);
      case Kind::while_loop:
        return braces("while (" + c_expression(node[0]) + ") ", node[1]);
      case Kind::for_loop:
        return loop(node);
      case Kind::break_loop:
        return line("break;");
      case Kind::continue_loop:
        return line("continue;");
      case Kind::return_value:
        return line(node[0] ? "return " + c_expression(node[0]) + ";" : "return;");
      case Kind::comment:
        return line("/* " + comment_text(node.text()) + " */");
      case Kind::verbatim:
        return line(node.text());
      case Kind::prefetch:
        return line("hoist_prefetch(" + c_expression(node[0]) + ", " + c_expression(node[1]) + ");");
      case Kind::region:
        return region(node);
      case Kind::function:
        return definition(node);
      case Kind::file:
        return whole_file(node);
      default:
        text_ += c_expression(node);
    }
  }

 private:
  void line(std::string_view text) {
    text_.append(2 * indent_, ' ');
    text_ += text;
    text_ += '\n';
  }

  void indented(const Node& block) {
    ++indent_;
    for (const Node& child : block.children()) statement(child);
    --indent_;
  }

  void braces(const std::string& header, const Node& block) {
    line(header + "{");
    indented(block);
    line("}");
  }

  void nested_block(const Node& node) {
    if (std::ranges::any_of(node.children(), [](const Node& child) { return child.is(Kind::declare); })) {
      return braces("", node);
    }
    for (const Node& child : node.children()) statement(child);
  }

  void branches(const Node& first) {
    std::string opening = "if (";
    for (const Node* node = &first;; opening = "} else if (") {
      line(opening + c_expression((*node)[0]) + ") {");
      indented((*node)[1]);
      const Node& otherwise = (*node)[2];
      if (otherwise.children().empty()) return line("}");
      if (otherwise.children().size() > 1 || !otherwise[0].is(Kind::branch)) {
        return braces("} else ", otherwise);
      }
      node = &otherwise[0];
    }
  }

  void loop(const Node& node) {
    if (node.label().schedule == Schedule::parallel) {
      int loops = 1;
      Node steps = node[2];
      for (const Node* body = &node[4];
           body->children().size() == 1 && (*body)[0].label().schedule == Schedule::collapsed;
           body = &(*body)[0][4]) {
        ++loops;
        steps = operation(Operator::mul, {steps, (*body)[0][2]});
      }
      // One loop gives each thread a run of neighbouring rows. Tiles differ in cost, so they are dealt out,
      // in runs that are long enough for the dealing to cost little.
      const Node run = operation(
          Operator::add,
          {operation(Operator::div, {detail::Polynomial(steps).to_node(), integer(256)}), integer(1)});
      line(std::string(in_region_ ? "#pragma omp for" : "#pragma omp parallel for") +
           (loops > 1
                ? " collapse(" + std::to_string(loops) + ") schedule(dynamic, " + c_expression(run) + ")"
                : ""));
    }
    const bool was_in_region = std::exchange(in_region_, false);
    braces(loop_header(node) + " ", node[4]);
    in_region_ = was_in_region;
  }

  void region(const Node& node) {
    line("#pragma omp parallel");
    in_region_ = true;
    braces("", node[0]);
    in_region_ = false;
  }

  void definition(const Node& node) {
    std::string parameters;
    for (std::size_t index = 1; index < node.children().size(); ++index) {
      parameters += (index > 1 ? ", " : "") + declarator(node[index]);
    }
    const std::string header = (node.label().storage == Storage::internal ? "static " : "") +
                               c_type(node.type()) + " " + node.text() + "(" +
                               (parameters.empty() ? "void" : parameters) + ")";
    if (node[0]) return braces(header + " ", node[0]);
    line(header + ";");
  }

  /// The helpers go after the comments and directives that open the file.
  void whole_file(const Node& node) {
    const auto& items = node.children();
    auto item = items.begin();
    for (; item != items.end() && (item->is(Kind::comment) || item->is(Kind::verbatim)); ++item) {
      statement(*item);
    }
    for (const std::string& helper : detail::helpers_of(node)) {
      if (text_.find(helper) == std::string::npos) line(helper.starts_with("#i") ? helper : "\n" + helper);
    }
    bool wants_gap = true;
    for (bool after_comment = false; item != items.end(); ++item) {
      const bool defines = item->is(Kind::function) && (*item)[0];
      if (!*item) continue;
      if (!text_.empty() && !after_comment && (wants_gap || defines || item->is(Kind::comment)))
        text_ += '\n';
      statement(*item);
      wants_gap = defines;
      after_comment = item->is(Kind::comment);
    }
  }

  std::string text_;
  std::size_t indent_ = 0;
  bool in_region_ = false;
};

}  // namespace

std::string emit_c(const Node& node) {
  Emitter emitter;
  emitter.statement(node);
  return std::move(emitter).take();
}

}  // namespace hoist::loops
