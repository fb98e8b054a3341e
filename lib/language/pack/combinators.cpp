#include "hoist/pack/detail/combinators.hpp"

#include <algorithm>
#include <array>

namespace hoist::pack::detail {

std::span<const Combinator> combinators() {
  static constexpr auto table = std::to_array<Combinator>({
      {"id", Operation::id, ""},
      {"fail", Operation::fail, ""},
      {"rules", Operation::rules, ""},
      {"try", Operation::try_, "s"},
      {"repeat", Operation::repeat, "s"},
      {"one", Operation::one, "s"},
      {"all", Operation::all, "s"},
      {"some", Operation::some, "s"},
      {"topdown", Operation::topdown, "s"},
      {"bottomup", Operation::bottomup, "s"},
      {"alltd", Operation::alltd, "s"},
      {"allbu", Operation::allbu, "s"},
      {"stoptd", Operation::stoptd, "s"},
      {"sometd", Operation::sometd, "s"},
      {"somebu", Operation::somebu, "s"},
      {"tryAll", Operation::try_all, "s"},
      {"norm", Operation::norm, "s"},
      {"innermost", Operation::innermost, "s"},
      {"not", Operation::not_, "s"},
      {"probe", Operation::probe, "s"},
      {"child", Operation::child, "ns"},
      {"ifThenElse", Operation::if_then_else, "sss"},
      {"repeatN", Operation::repeat_n, "ns"},
      {"downup", Operation::downup, "s"},
      {"contains", Operation::contains, "s"},
      {"best", Operation::best, "ss+"},
      {"size", Operation::size, ""},
      {"body", Operation::body, "s"},
      {"function", Operation::function, "s"},
      {"argument", Operation::argument, "s"},
      {"saturate", Operation::saturate, "sc"},
      {"reach", Operation::reach, "stc"},
  });
  return table;
}

const Combinator* find_combinator(std::string_view name) {
  const auto table = combinators();
  const auto found = std::ranges::find(table, name, &Combinator::name);
  return found == table.end() ? nullptr : &*found;
}

Signature Combinator::signature() const {
  Signature result;
  for (const char letter : parameters) {
    if (letter == '+') {
      result.variadic = true;
    } else {
      result.parameters.push_back(letter == 'n'   ? ParameterKind::integer
                                  : letter == 't' ? ParameterKind::term
                                                  : ParameterKind::strategy);
    }
  }
  return result;
}

}  // namespace hoist::pack::detail
