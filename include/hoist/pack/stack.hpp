#pragma once

// Released under this name.
#include "hoist/match/stack.hpp"
