#include "application.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "hoist/support/nearest_name.hpp"

namespace hoist::mote {

Files folder(const std::string& path) {
  const auto find = [path](const std::string& name) -> support::SourcePtr {
    const std::filesystem::path file = std::filesystem::path(path) / name;
    std::error_code error;
    if (std::filesystem::symlink_status(file, error).type() == std::filesystem::file_type::not_found)
      return nullptr;
    return support::read_source(file.string(), std::size_t{64} << 20);
  };
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) {
    throw support::InputError({}, detail::in_quotes(path) + " is not a folder",
                              "give the folder that holds pipeline.py");
  }
  if (!find("pipeline.py"))
    throw support::InputError("there is no pipeline.py in " + detail::in_quotes(path));
  return find;
}

namespace detail {
namespace {

class ApplicationLoader {
 public:
  explicit ApplicationLoader(const Files& files) : files_(files) {}

  Application load() && {
    const support::SourcePtr pipeline = files_("pipeline.py");
    if (!pipeline) throw InputError("there is no pipeline.py");
    const Tree list = parse_pipeline(pipeline);
    if (list->kind != Kind::list) throw InputError(list->place, "the pipeline must be one list of stages");
    add_stages(list, {});
    if (const support::SourcePtr config = files_("config.json")) application_.headers = read_config(config);
    return std::move(application_);
  }

 private:
  using Stages = std::vector<std::size_t>;

  /// `sources` may go on to the list's first stage. Returns the stages that go on to whatever follows it.
  Stages add_stages(const Tree& list, Stages sources) {
    if (list->children.empty()) throw InputError(list->place, "a list of stages cannot be empty");
    Stages branch_ends;
    for (const Tree& entry : list->children) {
      if (entry->kind == Kind::list) {
        if (sources.empty() && !application_.stages.empty()) {
          throw InputError(entry->place, "no stage comes before this branch to choose it");
        }
        const Stages ends = add_stages(entry, sources);
        branch_ends.insert(branch_ends.end(), ends.begin(), ends.end());
        continue;
      }
      sources.insert(sources.end(), branch_ends.begin(), branch_ends.end());
      for (const std::size_t source : sources)
        application_.stages[source].successors.push_back(application_.stages.size());
      sources = {application_.stages.size()};
      branch_ends.clear();
      application_.stages.push_back(stage(entry));
    }
    if (branch_ends.empty()) return sources;
    if (list[0]->kind != Kind::list) branch_ends.insert(branch_ends.end(), sources.begin(), sources.end());
    return branch_ends;
  }

  StageSyntax stage(const Tree& entry) {
    const bool names_function = entry->kind == Kind::member;
    const Tree& module_name = names_function ? entry[0] : entry;
    if (module_name->kind != Kind::name)
      throw InputError(entry->place, "a stage is written as module.function");
    std::vector<const FunctionSyntax*> found;
    std::vector<std::string> names;
    for (const FunctionSyntax& function : load_module(module_name, 0).functions) {
      if (names_function ? function.name->text == entry->text : function.is_flow) found.push_back(&function);
      names.push_back(function.name->text);
    }
    const std::string module = "module " + in_quotes(module_name->text);
    if (names_function && found.empty()) {
      throw InputError(entry->place,
                       "unknown stage: " + module + " has no function " + in_quotes(entry->text),
                       support::did_you_mean(entry->text, names));
    }
    if (!names_function && found.size() != 1) {
      throw InputError(entry->place, module + " does not have exactly one @flow function",
                       "write module.function");
    }
    return {module_name->text, found.front(), entry->place};
  }

  const ModuleSyntax& load_module(const Tree& name, std::size_t depth) {
    if (const auto known = application_.modules.find(name->text); known != application_.modules.end())
      return known->second;
    if (depth > max_nesting)
      throw InputError(name->place, fmt::format("imports nest more than {} deep", max_nesting));
    if (name->text == "pipeline")
      throw InputError(name->place, "pipeline.py lists the stages, and is not a module");
    const support::SourcePtr source = files_(name->text + ".py");
    if (!source) {
      throw InputError(name->place, "unknown module " + in_quotes(name->text),
                       "put " + name->text + ".py beside pipeline.py");
    }
    const ModuleSyntax& module = application_.modules.emplace(name->text, parse_module(source)).first->second;
    for (const ImportSyntax& import : module.imports) load_module(import.name, depth + 1);
    application_.module_order.push_back(name->text);
    return module;
  }

  const Files& files_;
  Application application_;
};

}  // namespace

Application load_application(const Files& files) { return ApplicationLoader(files).load(); }

}  // namespace detail
}  // namespace hoist::mote
