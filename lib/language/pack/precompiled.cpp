// Writing a pack's machine code ahead of time, and finding it again when the pack is loaded.

#include <algorithm>
#include <map>

#include "hoist/machine/detail/generator.hpp"
#include "hoist/pack/detail/on_machine.hpp"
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

/// The modules of one generated file, each once.
class Modules {
 public:
  void add(const std::string& definitions) {
    by_fingerprint_.try_emplace(fingerprint_of(definitions), definitions);
  }

  void add_machine_parts(const Library& library, const std::string& strategy) {
    for (const auto& code : detail::compile_parts(*library.plan(strategy), library.workspace()))
      add(code->definitions());
  }

  [[nodiscard]] std::string definitions() const {
    std::string text = "#include <hoist/pack/native.hpp>\n\n";
    for (const char* warning : {"label", "variable", "parameter", "but-set-variable"})
      text.append("#pragma GCC diagnostic ignored \"-Wunused-").append(warning).append("\"\n");
    text.append("\n").append(engine::native_interface_text()).append("\nnamespace {\n");
    for (const auto& [fingerprint, code] : by_fingerprint_)
      text.append("namespace ").append(scope_of(fingerprint)).append(" {\n").append(code).append("}\n\n");
    return text + "}\n\n";
  }

  /// Declares the variable `modules`.
  [[nodiscard]] std::string table() const {
    std::string text = "  const std::vector<hoist::pack::detail::PrecompiledModule> modules{\n";
    for (const auto& [fingerprint, code] : by_fingerprint_)
      text.append("      {\"")
          .append(fingerprint)
          .append("\", &")
          .append(scope_of(fingerprint))
          .append("::module},\n");
    return text + "  };\n";
  }

 private:
  static std::string scope_of(const std::string& fingerprint) { return "rules_" + fingerprint.substr(0, 16); }

  std::map<std::string, std::string> by_fingerprint_;
};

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

std::string detail::generate_native_code(const Library& library, std::span<const std::string> strategies,
                                         std::string_view name) {
  Modules modules;
  for (const std::string& strategy : strategies) modules.add_machine_parts(library, strategy);
  return std::string(generated_notice) + modules.definitions() + "std::shared_ptr<hoist::pack::NativeCode> " +
         std::string(name) + "() {\n" + modules.table() +
         "  return hoist::pack::detail::use_precompiled(modules);\n}\n";
}

std::string generate_source(const Library& library, std::span<const std::string> strategies,
                            std::string_view name) {
  Modules modules;
  for (const std::string& strategy : strategies) {
    modules.add_machine_parts(library, strategy);
    for (const RuleSet& rules : library.rule_sets(strategy)) {
      modules.add(engine::generate_module(rules.compiled()).definitions);
      if (const RuleSet* part = rules.first_order_part())
        modules.add(engine::generate_module(part->compiled()).definitions);
    }
  }
  std::string text = std::string(generated_notice) + "#include <hoist/pack/library.hpp>\n" +
                     modules.definitions() + declaration_of(name) + "\nhoist::pack::Library " +
                     std::string(name) + "(hoist::pack::Registry registry) {\n" + modules.table();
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
