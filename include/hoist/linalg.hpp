#pragma once

/// \file
/// Lazy linear algebra. To extend or trace its optimiser, add <hoist/linalg/strategy.hpp>.

#include "hoist/linalg/errors.hpp"
#include "hoist/linalg/functions.hpp"
#include "hoist/linalg/matrix.hpp"
