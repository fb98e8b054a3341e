#pragma once

// Released under this name.
#include "hoist/match/functions.hpp"
