#pragma once

// Released under this name.
#include "hoist/lint/document.hpp"
