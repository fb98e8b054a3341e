#pragma once

// Released under this name.
#include "hoist/verify/sound.hpp"
