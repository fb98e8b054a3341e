// Loads a pack whose condition is written in C++. Run it in the folder of mine.hoist.

#include <hoist/builtin.hpp>
#include <hoist/pack.hpp>
#include <iostream>

int main() {
  try {
    hoist::pack::Registry registry = hoist::builtin::registry();
    registry.add_predicate("isEven", [](const hoist::Term& n) {
      return n.is(hoist::Term::Kind::integer) && n.as_integer() % 2 == 0;
    });

    hoist::pack::Library library(registry);
    library.load("mine.hoist");  // or load_text(name, text); throws support::InputError
    const hoist::Strategy<hoist::Term> simplify = library.strategy("norm(halve <+ arith.fold)");
    const auto result = simplify(hoist::term::parse("half(4 + 4)"));

    if (!result) return 1;
    std::cout << *result << '\n';
    return *result == hoist::term::parse("4") ? 0 : 1;
  } catch (const hoist::support::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
