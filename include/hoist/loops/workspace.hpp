#pragma once

#include <string>
#include <string_view>

#include "hoist/loops/ir.hpp"

namespace hoist::loops {

/// What `with_workspace` appends to a function's name, for the form that takes a workspace.
inline constexpr std::string_view workspace_function_suffix = "_in";
/// The same, for the function that tells how large that should be.
inline constexpr std::string_view workspace_size_suffix = "_workspace_bytes";

/// A file that has been through `optimize`, in which the last function, `void f(parameters...)`, has two
/// others beside it:
///
///     long f_workspace_bytes(those parameters that are indices...);
///     void f_in(void* workspace, long bytes, parameters...);
///
/// `f_in` keeps its temporaries in the workspace, which may have any alignment. It allocates only what does
/// not fit there, and so nothing if `bytes` is what `f_workspace_bytes` gave for as many threads.
[[nodiscard]] Node with_workspace(const Node& optimized);

}  // namespace hoist::loops
