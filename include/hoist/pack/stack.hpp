#pragma once

// Released under this name.
#include "hoist/machine/stack.hpp"
