#pragma once

// Released under this name.
#include "hoist/lint/check.hpp"
