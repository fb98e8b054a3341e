#pragma once

// Released under this name.
#include "hoist/match/rule.hpp"
