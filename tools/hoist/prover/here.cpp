#include "prover.hpp"

namespace hoist::cli {

Prover prover() { return {pack::prove, pack::check_termination}; }

}  // namespace hoist::cli
