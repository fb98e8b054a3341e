#include <algorithm>

#include "features.hpp"
#include "hoist/lint/check.hpp"

namespace hoist::server {
namespace {

/// Throws `InputError` if a strategy of the pack cannot be built.
std::vector<pack::Finding> findings_of(const pack::Draft& draft) {
  if (draft.diagnostics.empty() && draft.pack != nullptr)
    return pack::check(draft.library, *draft.pack).findings;
  throw support::InputError(draft.diagnostics);
}

/// The place in the pack itself for a finding, which may be about a pack that it imports.
support::Place own_place(Project& project, const pack::Pack* own, const support::Place& place) {
  if (own == nullptr || !place.source) return {};
  if (place.source == own->source) return place;
  const std::string path = project.path_of(*place.source);
  const auto names_it = [&](const pack::Import& import) {
    return path.ends_with(import.target.substr(import.target.rfind('/') + 1) +
                          (import.is_path ? "" : ".hoist"));
  };
  auto import = std::ranges::find_if(own->imports, names_it);
  if (import == own->imports.end()) import = std::ranges::find(own->imports, nullptr, &pack::Import::pack);
  return import != own->imports.end() ? import->place : support::Place();
}

Json as_diagnostic(Project& project, Reading& reading, const pack::Finding& finding) {
  const support::Diagnostic& found = finding.diagnostic;
  const support::Place place = own_place(project, reading.draft.pack, found.place);
  const bool is_elsewhere =
      reading.draft.pack != nullptr && found.place.source && found.place.source != place.source;
  Json diagnostic = {{"range", reading.range_of(place)},
                     {"severity", static_cast<int>(found.severity) + 1},
                     {"source", "hoist"},
                     {"message", (is_elsewhere ? found.place.to_string() + ": " : "") + found.message +
                                     (found.fix.empty() ? "" : '\n' + found.fix)}};
  if (!finding.code.empty()) diagnostic["code"] = finding.code;
  const auto relate = [&](const support::Place& other, const std::string& message) {
    if (other.source)
      diagnostic["relatedInformation"].push_back(
          {{"location", project.location_of(reading, other)}, {"message", message}});
  };
  if (is_elsewhere) relate(found.place, found.message);
  for (const support::Note& note : found.notes) relate(note.place, note.message);
  return diagnostic;
}

}  // namespace

Json diagnostics(Project& project, const std::string& path) {
  const std::shared_ptr<Reading> reading = project.read(path);
  std::vector<pack::Finding> findings;
  try {
    findings = findings_of(reading->draft);
  } catch (const support::InputError& error) {
    for (const support::Diagnostic& diagnostic : error.diagnostics()) findings.push_back({"", diagnostic});
  }
  Json list = Json::array();
  for (const pack::Finding& finding : findings) list.push_back(as_diagnostic(project, *reading, finding));
  return list;
}

Json code_lenses(Project& project, const Json& params) {
  const std::shared_ptr<Reading> reading = project.read(document_path(params));
  Json lenses = Json::array();
  if (reading->draft.pack == nullptr) return lenses;
  for (const pack::Test& test : reading->draft.pack->tests) {
    if (test.broken) continue;
    const Json range = reading->range_of(test.place);
    const Json arguments = Json::array({params.at("textDocument").at("uri"), range["start"]["line"]});
    lenses.push_back(
        {{"range", range},
         {"command", {{"title", "Run test"}, {"command", run_test_command}, {"arguments", arguments}}}});
  }
  return lenses;
}

Json run_test(Project& project, const Json& arguments) {
  const std::shared_ptr<Reading> reading = project.read(path_of_uri(arguments.at(0).get<std::string>()));
  const pack::Draft& draft = reading->draft;
  if (!draft.diagnostics.empty() || draft.pack == nullptr)
    throw Refusal(Refusal::failed, "no test can run until the pack's errors are mended");
  const auto test = std::ranges::find_if(draft.pack->tests, [&](const pack::Test& one) {
    const Json range = reading->range_of(one.place);
    return range["start"]["line"] <= arguments.at(1) && arguments.at(1) <= range["end"]["line"];
  });
  if (test == draft.pack->tests.end()) throw Refusal(Refusal::failed, "there is no test on that line");
  for (const pack::Finding& finding : findings_of(draft)) {
    if (finding.code == "failed-test" && finding.diagnostic.place.offset == test->place.offset)
      return {{"passed", false}, {"message", "The test fails: " + finding.diagnostic.message}};
  }
  return {{"passed", true}, {"message", "The test passes."}};
}

}  // namespace hoist::server
