#pragma once

/// \file
/// All that it takes to run a pack on your own tree, and to trace it. Link `hoist::builtin`, and have
/// Boost.Hana's headers at hand. `pack::embed` opens with a whole program.
///
/// | to | use |
/// |---|---|
/// | let strategies walk your tree | `Traversal`, which `Adapt` writes for you |
/// | name its nodes in packs | `pack::derive_mapping`, or a `pack::Mapping` by hand |
/// | load packs | `pack::Library`, with `builtin::registry` for the built-in ones |
/// | make a strategy, and apply it | `pack::embed` and `run` |
/// | trace it | `trace::MappedCodec`, `builtin::record_options` and `trace::record` |

#include "hoist/builtin.hpp"
#include "hoist/builtin/mapped_codec.hpp"
#include "hoist/builtin/replay.hpp"
#include "hoist/core.hpp"
#include "hoist/core/hierarchy.hpp"
#include "hoist/pack.hpp"
#include "hoist/pack/derive.hpp"
#include "hoist/trace/recorder.hpp"
