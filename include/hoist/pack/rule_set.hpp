#pragma once

// Released under this name.
#include "hoist/machine/rule_set.hpp"
