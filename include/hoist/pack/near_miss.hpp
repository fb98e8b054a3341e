#pragma once

// Released under this name.
#include "hoist/match/near_miss.hpp"
