#pragma once

// For the few functions on the path of every node. Without optimisation, forcing them would only slow the
// compiler down and deepen the stack.
#if defined(__OPTIMIZE__)
#define HOIST_INLINE [[gnu::always_inline]] inline
#else
#define HOIST_INLINE inline
#endif
