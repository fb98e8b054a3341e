#pragma once

// Released under this name.
#include "hoist/match/matcher.hpp"
