#pragma once

#include "hoist/pack/library.hpp"
#include "hoist/pack/registry.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term.hpp"
