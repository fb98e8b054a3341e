#pragma once

// What the server answers. Each request has its name, its parameters and its result from the protocol, and
// may throw `Refusal`.

#include <string>

#include "project.hpp"

namespace hoist::server {

[[nodiscard]] inline std::string document_path(const Json& params) {
  return path_of_uri(params.at("textDocument").at("uri").get<std::string>());
}

// navigation.cpp
Json definition(Project& project, const Json& params);
Json references(Project& project, const Json& params);
Json prepare_rename(Project& project, const Json& params);
Json rename(Project& project, const Json& params);
Json document_symbols(Project& project, const Json& params);

// suggestions.cpp
Json hover(Project& project, const Json& params);
Json completion(Project& project, const Json& params);

// findings.cpp
inline constexpr const char* run_test_command = "hoist.runTest";
/// A pack's errors; or, if it has none, its failed tests and what the linter finds.
Json diagnostics(Project& project, const std::string& path);
Json code_lenses(Project& project, const Json& params);
/// The arguments are a URI and a line of the test. Gives `passed` and `message`.
Json run_test(Project& project, const Json& arguments);

}  // namespace hoist::server
