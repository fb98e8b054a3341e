#pragma once

// Released under this name.
#include "hoist/data/tensor.hpp"
