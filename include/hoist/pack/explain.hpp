#pragma once

// Released under this name.
#include "hoist/lint/explain.hpp"
