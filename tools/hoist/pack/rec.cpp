#include "hoist/pack/rec.hpp"

#include <iostream>

#include "common/command.hpp"
#include "hoist/pack/native.hpp"

namespace hoist::cli {
namespace {

struct RecOptions {
  std::string file;
  bool native = false;
  std::uint64_t fuel = unlimited;
};

int run_rec(const RecOptions& options) {
  const pack::rec::Specification specification =
      pack::rec::load(options.file, {options.native ? pack::compile_natively() : nullptr});
  const Strategy<Term> normalise = specification.rules.innermost();
  for (const Term& term : specification.terms) {
    const RewriteResult<Term> result = run(normalise, term, {.fuel = options.fuel, .cancel = &cancel_flag()});
    if (result) {
      pack::rec::print(*result, [](std::string_view piece) { return std::cout << piece && !cancel_flag(); });
      std::cout << '\n';
    }
    if (!result || cancel_flag()) {
      std::cerr << "hoist: stopped: " << (result ? "cancelled" : result.failure().message()) << '\n';
      return exit_limit;
    }
  }
  return exit_done;
}

}  // namespace

void add_pack_rec(Commands& commands) {
  Command& command = commands.add("rec", "Print the normal forms of a REC specification's EVAL terms",
                                  "hoist rec examples/rec/sort.rec");
  auto& options = command.state<RecOptions>();
  command.positional("FILE", options.file, "A .rec file, with those that it includes beside it").required();
  command.flag("--native", options.native, "Build the rules with the system's C++ compiler, and cache them");
  command.option("--fuel", options.fuel, "Stop a term after this many steps").value_name("N");
  command.run([&options] { return run_rec(options); });
}

}  // namespace hoist::cli
