// Runs a pack that was compiled with the program: it reads no file, and needs no compiler.

#include <hoist/pack/library.hpp>
#include <hoist/term.hpp>
#include <iostream>

// As the generated sorting.hoist.hpp declares it.
hoist::pack::Library load_sorting(hoist::pack::Registry registry = {});

int main() {
  const hoist::Strategy<hoist::Term> run = load_sorting().strategy("run");
  const hoist::RewriteResult<hoist::Term> sorted =
      run(hoist::term::parse("sort(item(next(zero), item(zero, end)))"));
  if (!sorted) return 1;
  std::cout << *sorted << '\n';
  return *sorted == hoist::term::parse("item(zero, item(next(zero), end))") ? 0 : 1;
}
