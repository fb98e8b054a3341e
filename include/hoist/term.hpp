#pragma once

#include "hoist/term/binders.hpp"
#include "hoist/term/parser.hpp"
#include "hoist/term/printer.hpp"
#include "hoist/term/term.hpp"
#include "hoist/term/traversal.hpp"
