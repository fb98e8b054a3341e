// A program as it was written, before names and types are resolved.
#pragma once

#include <string>
#include <vector>

#include <hoist/support/diagnostic.hpp>

#include "types.hpp"

namespace hoist::tym::syntax {

/// Brackets and blocks within each other.
inline constexpr std::size_t nesting_limit = 100;
/// Operators in a chain, and branches of one `if` or `switch`.
inline constexpr std::size_t chain_limit = 400;

struct Expression {
  enum class Kind {
    number,
    string,  // `number` holds the quote
    name,
    colon,      // a whole subscript
    end,        // in a subscript
    ignored,    // `~` as a result
    apply,      // `text(operands…)`: a call or an index
    operator_,  // `text` is the function that the operator stands for, or `&&` or `||`
    range,      // first, step, last
    matrix,     // its operands are rows
    row,
  };

  Kind kind;
  support::Place place;
  std::string text = {};
  std::vector<Expression> operands = {};
  double number = 0;
  std::size_t height = 1;
};

/// The directives in force.
struct Directives {
  bool zero_based_arrays = false;
  bool no_init_vars = false;
  bool no_check_ranges = false;
  bool no_saturation = false;
};

struct Statement {
  enum class Kind {
    assign,    // targets…, value
    update,    // target, value; `text` is the operator's function
    evaluate,  // expression
    if_,       // a branch each in `body`
    switch_,   // subject; a branch each in `body`
    branch,    // condition, or labels, or nothing for `else`
    while_,    // condition
    do_until,  // condition
    for_,      // variable, values
    break_,
    continue_,
    return_,
  };

  Kind kind;
  support::Place place;
  Directives directives;
  std::vector<Expression> expressions = {};
  std::vector<Statement> body = {};
  std::string text = {};
};

/// A parameter, a result or a declared local. Its type is unknown unless it is declared.
struct Declaration {
  std::string name;
  Type type;
  support::Place place;
};

struct Function {
  std::string name;
  support::Place place;
  std::vector<Declaration> parameters;
  std::vector<Declaration> results;
  std::vector<Declaration> locals;
  std::vector<Statement> body;
};

/// Throws `InputError` at the first mistake.
[[nodiscard]] std::vector<Function> parse(const support::SourcePtr& source,
                                          std::vector<support::Diagnostic>& warnings);

}  // namespace hoist::tym::syntax
