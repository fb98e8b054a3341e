#include "hoist/array/target.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <thread>
#include <utility>

#include "analysis.hpp"
#include "hoist/array/interpreter.hpp"
#include "hoist/pack/registry.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/support/system.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "measures.hpp"

namespace hoist::array {
namespace {

constexpr std::array<std::pair<std::string_view, std::int64_t Target::*>, 5> target_counts{{
    {"registers", &Target::registers},
    {"l1", &Target::l1},
    {"l2", &Target::l2},
    {"l3", &Target::l3},
    {"threads", &Target::threads},
}};

std::optional<Target> target_named(std::string_view name) {
  constexpr std::int64_t kibibyte = 1024;
  if (name == "native") return Target::native();
  if (name == "sse") return Target();
  if (name == "neon") return Target{.registers = 32, .l1 = 64 * kibibyte, .l2 = 1024 * kibibyte};
  if (name == "avx2") return Target{.vector_bits = 256, .l2 = 512 * kibibyte};
  if (name == "avx512") return Target{.vector_bits = 512, .registers = 32, .l2 = 1024 * kibibyte};
  return std::nullopt;
}

[[noreturn]] void refuse_target(std::string_view part, const std::string& why) {
  throw support::InputError({}, "the target's '" + std::string(part) + "' " + why,
                            "write one of native, sse, neon, avx2 and avx512, and then any of vectorBits, "
                            "registers, l1, l2, l3 and threads, as in avx2,l2=512K,threads=8");
}

void apply_setting(std::string_view setting, Target& target) {
  const std::size_t sign = setting.find('=');
  if (sign == std::string_view::npos) refuse_target(setting, "names no processor, or does not come first");
  const std::string_view name = setting.substr(0, sign);
  const char* const end = setting.data() + setting.size();
  std::int32_t number = 0;
  const auto [stop, error] = std::from_chars(setting.data() + sign + 1, end, number);
  const std::string_view unit(stop, static_cast<std::size_t>(end - stop));
  if (error != std::errc() || number < 1 || (!unit.empty() && unit != "K" && unit != "M"))
    refuse_target(setting, "needs a positive whole number, perhaps with K or M");
  const std::int64_t value = std::int64_t{number} << (unit == "K" ? 10 : unit == "M" ? 20 : 0);
  for (const auto& [known, member] : target_counts) {
    if (name != known) continue;
    target.*member = value;
    return;
  }
  if (name != "vectorBits") refuse_target(name, "is unknown");
  if (value != 128 && value != 256 && value != 512) refuse_target(setting, "must be 128, 256 or 512");
  target.vector_bits = number;
}

std::optional<Term> target_value(const Target& target, const Term& name) {
  if (!name.is_symbol()) return std::nullopt;
  if (name.name() == "vectorBits") return Term::integer(target.vector_bits);
  for (const auto& [known, member] : target_counts) {
    if (name.name() == known) return Term::integer(target.*member);
  }
  return std::nullopt;
}

/// The strategy that the argument of `forTarget` stands for, in a program whose numbers have this many bytes.
Strategy<Term> sized_call(const pack::Arguments& arguments, const Target& target, int scalar_bytes) {
  const Term filled = term::replace(arguments.term(0), [&](const Term& part, std::uint32_t /*binders*/) {
    if (part == Term::call("scalarBytes")) return Term::integer(scalar_bytes);
    if (part == Term::call("lanes")) return Term::integer(target.vector_bits / 8 / scalar_bytes);
    return target_value(target, part).value_or(Term());
  });
  const Term call = term::replace(filled, [&](const Term& part, std::uint32_t /*binders*/) {
    const detail::Builtin* builtin = detail::called_builtin(part);
    if (builtin == nullptr || builtin->primitive >= detail::Primitive::scalar) return Term();
    try {
      return evaluate(part);
    } catch (const support::InputError& error) {
      arguments.reject(0, "'" + term::print(part) + "' has no value: " + error.diagnostics().front().message);
    }
    return Term();  // GCC does not believe that a virtual function never returns
  });
  return arguments.parse(term::print(call));
}

}  // namespace

Target Target::native() {
  std::string_view name = "sse";
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx")) name = "avx2";
  if (__builtin_cpu_supports("avx512f")) name = "avx512";
#elif defined(__aarch64__)
  name = "neon";
#endif
  Target target = target_named(name).value_or(Target());
#ifdef _SC_LEVEL1_DCACHE_SIZE
  for (const auto& [level, bytes] :
       {std::pair(_SC_LEVEL1_DCACHE_SIZE, &target.l1), std::pair(_SC_LEVEL2_CACHE_SIZE, &target.l2),
        std::pair(_SC_LEVEL3_CACHE_SIZE, &target.l3)}) {
    if (const long found = sysconf(level); found > 0) *bytes = found;
  }
#endif
  target.threads = std::max(std::thread::hardware_concurrency(), 1U);
  return target;
}

Target Target::parse(std::string_view text) {
  Target target = native();
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view part = text.substr(start, text.find(',', start) - start);
    if (const auto named = start == 0 ? target_named(part) : std::nullopt) {
      target = *named;
    } else {
      apply_setting(part, target);
    }
    start += part.size() + 1;
  }
  return target;
}

Target Target::from_environment() { return parse(support::environment_value("HOIST_TARGET")); }

std::string Target::to_string() const {
  std::string text = "vectorBits=" + std::to_string(vector_bits);
  for (const auto& [name, member] : target_counts)
    text += "," + std::string(name) + "=" + std::to_string(this->*member);
  return text;
}

void set_target(pack::Registry& registry, const std::optional<Target>& target) {
  const auto chosen = [target] { return target ? *target : Target::from_environment(); };
  registry.add_function(
      {.name = term::Symbol("target"),
       .call = [chosen](std::span<const Term> names) { return target_value(chosen(), names[0]); },
       .only_computed = true});
  registry.add_strategy(
      "forTarget", {{pack::ParameterKind::term}},
      [chosen](const pack::Arguments& arguments) -> Strategy<Term> {
        const auto has_doubles = [](const Term& term, Context& /*context*/) {
          return detail::scalar_bytes(term) == 8 ? unchanged(term) : RewriteResult<Term>(Failure());
        };
        return if_then_else(Strategy<Term>(rule<Term>("", has_doubles)), sized_call(arguments, chosen(), 8),
                            sized_call(arguments, chosen(), 4));
      });
}

}  // namespace hoist::array
