#pragma once

// Released under this name.
#include "hoist/planner/planner.hpp"
