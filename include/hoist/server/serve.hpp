#pragma once

#include <iosfwd>

#include "hoist/pack/registry.hpp"

namespace hoist::server {

/// Speaks the Language Server Protocol about packs, until the client says `exit` or its stream ends. Packs
/// see the built-in packs, native rules and functions of `registry`. True if the client asked for a shutdown
/// first.
///
/// No message and no text ends it: a malformed message is answered with an error.
bool serve(std::istream& in, std::ostream& out, const pack::Registry& registry);

}  // namespace hoist::server
