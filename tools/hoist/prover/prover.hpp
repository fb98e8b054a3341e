// Z3 is a large shared library, and loading it would slow every subcommand. So the command is linked twice:
// `hoist` with elsewhere.cpp, and `hoist-prove` with here.cpp. The first hands a run that needs Z3 over to
// the second.
#pragma once

#include <hoist/prove/prove.hpp>
#include <hoist/prove/termination.hpp>

namespace hoist::cli {

struct Prover {
  std::vector<pack::Proof> (*prove)(const pack::Library&, const pack::Pack&, const pack::ProveOptions&);
  pack::Termination (*check_termination)(const pack::Library&, const pack::Pack&, pack::TerminationOptions);
};

/// It may start the whole command again in another program, so ask before anything is read or printed.
/// Throws `support::InputError`, which says what to install, if there is none.
[[nodiscard]] Prover prover();

}  // namespace hoist::cli
