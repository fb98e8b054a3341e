#pragma once

/// \file
/// Rules, strategies and runs, for any tree that has a `Traversal`.

#include "hoist/core/best.hpp"
#include "hoist/core/children.hpp"
#include "hoist/core/choice.hpp"
#include "hoist/core/context.hpp"
#include "hoist/core/fix.hpp"
#include "hoist/core/norm.hpp"
#include "hoist/core/observer.hpp"
#include "hoist/core/repeat.hpp"
#include "hoist/core/result.hpp"
#include "hoist/core/rule.hpp"
#include "hoist/core/run.hpp"
#include "hoist/core/strategy.hpp"
#include "hoist/core/traversal.hpp"
#include "hoist/core/traversals.hpp"
