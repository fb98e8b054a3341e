// Writing a pack's machine code ahead of time, and finding it again when the pack is loaded.

#include <algorithm>
#include <map>

#include "hoist/machine/detail/generator.hpp"
#include "hoist/pack/library.hpp"
#include "hoist/pack/native.hpp"
#include "hoist/support/c_literal.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/support/sha256.hpp"

namespace hoist::pack {
namespace {

/// Covers the interface too, so that code from another version of hoist is passed over, never misused.
std::string fingerprint_of(const std::string& definitions) {
  return support::sha256(std::string(engine::native_interface_text()) + definitions);
}

class PrecompiledCode final : public NativeCode {
 public:
  explicit PrecompiledCode(std::span<const detail::PrecompiledModule> modules)
      : modules_(modules.begin(), modules.end()) {}

  const void* load(const std::string& definitions) override {
    const auto found =
        std::ranges::find(modules_, fingerprint_of(definitions), &detail::PrecompiledModule::fingerprint);
    return found == modules_.end() ? nullptr : found->module;
  }

 private:
  std::vector<detail::PrecompiledModule> modules_;
};

bool is_qualified_identifier(std::string_view name) {
  const std::string_view first = name.substr(0, name.find("::"));
  const auto is_word_character = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
  };
  if (first.empty() || (first[0] >= '0' && first[0] <= '9') || !std::ranges::all_of(first, is_word_character))
    return false;
  return first.size() == name.size() || is_qualified_identifier(name.substr(first.size() + 2));
}

std::string declaration_of(std::string_view name) {
  if (!is_qualified_identifier(name)) {
    throw support::InputError({}, "'" + std::string(name) + "' is no C++ name",
                              "give one with --name, such as app::rules");
  }
  const std::size_t split = name.rfind("::");
  const bool is_global = split == std::string_view::npos;
  std::string function = "hoist::pack::Library " + std::string(is_global ? name : name.substr(split + 2)) +
                         "(hoist::pack::Registry registry = {});\n";
  return is_global ? function : "namespace " + std::string(name.substr(0, split)) + " {\n" + function + "}\n";
}

std::string saved_packs_text(const Library& library) {
  std::string text;
  for (const SavedPack& pack : library.save()) {
    const std::string body = pack.text ? "std::string(" + support::c_string_literal(*pack.text) + ", " +
                                             std::to_string(pack.text->size()) + ")"
                                       : "std::nullopt";
    text += "      {" + support::c_string_literal(pack.name) + ", " + body +
            (pack.in_scope ? ", true},\n" : ", false},\n");
  }
  return text;
}

constexpr std::string_view generated_notice =
    "// Written by `hoist generate`: change the pack, not this file.\n";

}  // namespace

std::shared_ptr<NativeCode> detail::use_precompiled(std::span<const PrecompiledModule> modules) {
  return std::make_shared<PrecompiledCode>(modules);
}

std::string generate_header(std::string_view name) {
  return std::string(generated_notice) + "#pragma once\n\n#include <hoist/pack/library.hpp>\n\n" +
         declaration_of(name);
}

std::string generate_source(const Library& library, std::span<const std::string> strategies,
                            std::string_view name) {
  std::map<std::string, std::string> modules;
  for (const std::string& strategy : strategies) {
    for (const RuleSet& rules : library.rule_sets(strategy)) {
      std::string definitions = engine::generate_module(rules.compiled()).definitions;
      modules.try_emplace(fingerprint_of(definitions), definitions);
    }
  }
  std::string text(generated_notice);
  text += "#include <hoist/pack/library.hpp>\n#include <hoist/pack/native.hpp>\n\n";
  for (const char* warning : {"label", "variable", "parameter", "but-set-variable"}) {
    text.append("#pragma GCC diagnostic ignored \"-Wunused-").append(warning).append("\"\n");
  }
  text.append("\n").append(engine::native_interface_text()).append("\nnamespace {\n");
  std::string table;
  for (const auto& [fingerprint, definitions] : modules) {
    const std::string scope = "rules_" + fingerprint.substr(0, 16);
    text.append("namespace ").append(scope).append(" {\n").append(definitions).append("}\n\n");
    table.append("      {\"").append(fingerprint).append("\", &").append(scope).append("::module},\n");
  }
  text += "}\n\n" + declaration_of(name) + "\nhoist::pack::Library " + std::string(name) +
          "(hoist::pack::Registry registry) {\n";
  text += "  const std::vector<hoist::pack::detail::PrecompiledModule> modules{\n" + table + "  };\n";
  text += "  const std::vector<hoist::pack::SavedPack> packs{\n" + saved_packs_text(library) + "  };\n";
  return text +
         "  hoist::pack::LibraryOptions options;\n"
         "  options.rules.native = hoist::pack::detail::use_precompiled(modules);\n"
         "  hoist::pack::Library library(std::move(registry), options);\n"
         "  library.restore(packs);\n"
         "  return library;\n"
         "}\n";
}

}  // namespace hoist::pack
