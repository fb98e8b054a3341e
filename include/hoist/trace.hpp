#pragma once

/// \file
/// Writing, reading and replaying traces. To write one, <hoist/trace/recorder.hpp> is enough.

#include <hoist/trace/bisect.hpp>
#include <hoist/trace/diff.hpp>
#include <hoist/trace/export.hpp>
#include <hoist/trace/origin.hpp>
#include <hoist/trace/player.hpp>
#include <hoist/trace/recorder.hpp>
#include <hoist/trace/show.hpp>
#include <hoist/trace/stats.hpp>
#include <hoist/trace/trace.hpp>
#include <hoist/trace/verify.hpp>
