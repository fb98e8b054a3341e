#pragma once

// Released under this name.
#include "hoist/planner/csv.hpp"
