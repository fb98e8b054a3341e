#pragma once

/// \file
/// Keeps a program from writing over a file that it has read. `read_bytes`, `read_source`, `write_file_whole`
/// and the trace's reader and recorder all take part, so only code that opens a file in another way needs
/// `note_input` and `refuse_to_replace_input`.

#include <string>

namespace hoist::support {

/// Turns the guard on for the rest of the process. It is off at first, since a library's user may well mean
/// to edit a file in place.
void protect_inputs();

/// Marks a file, or standard input for `-`, as one that must not be replaced.
void note_input(const std::string& path);

/// Throws `InputError` if `path` is a noted input, under any name or link.
void refuse_to_replace_input(const std::string& path);

}  // namespace hoist::support
