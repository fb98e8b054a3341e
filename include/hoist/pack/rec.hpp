#pragma once

// Released under this name.
#include "hoist/rec/rec.hpp"
