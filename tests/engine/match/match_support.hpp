#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/match/functions.hpp"
#include "hoist/match/matcher.hpp"
#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"

namespace match_test {

using hoist::Term;
using hoist::pack::Laws;

/// A condition is `test` or `pattern := value`.
inline std::shared_ptr<hoist::pack::Rule> make_rule(std::string_view left, std::string_view right,
                                                    const std::vector<std::string>& conditions = {},
                                                    std::vector<Laws> laws = {}) {
  using hoist::term::parse_pattern;
  auto rule = std::make_shared<hoist::pack::Rule>();
  rule->name = "tested";
  rule->left = parse_pattern(left);
  rule->right = parse_pattern(right);
  rule->laws = std::move(laws);
  rule->functions = hoist::pack::standard_functions();
  for (const std::string& text : conditions) {
    const std::size_t sign = text.find(":=");
    if (sign == std::string::npos) {
      rule->conditions.push_back({{}, parse_pattern(text), {}});
    } else {
      rule->conditions.push_back(
          {parse_pattern(text.substr(0, sign)), parse_pattern(text.substr(sign + 2)), {}});
    }
  }
  return rule;
}

inline Laws laws(std::string_view symbol, std::string_view which, std::string_view unit = {}) {
  return {hoist::term::Symbol(symbol), which.find('A') != std::string_view::npos,
          which.find('C') != std::string_view::npos, unit.empty() ? Term() : hoist::term::parse(unit)};
}

/// The result, printed; or "fails". The subject stands under binders named `outer` and `inner`.
inline std::string applied(const std::shared_ptr<const hoist::pack::Rule>& rule, std::string_view subject) {
  const std::vector<std::string> scope{"outer", "inner"};
  const auto result = hoist::pack::Matcher(rule).apply(hoist::term::parse(subject, {.scope = scope}));
  return result ? hoist::term::print(*result, {.scope = scope}) : "fails";
}

}  // namespace match_test
