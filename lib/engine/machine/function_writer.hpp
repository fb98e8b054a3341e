#pragma once

#include "code_text.hpp"
#include "program.hpp"

namespace hoist::pack::engine {

/// Writes a program as C++ functions, and `call`, which enters them.
void write_functions(const Program& program, CodeText& out);

}  // namespace hoist::pack::engine
