// LLVM's numbers as terms and back, for both adapters that use them.
#pragma once

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APInt.h>

#include <optional>

#include "hoist/term/term.hpp"

namespace hoist::graph {

inline Term integer_term(const llvm::APInt& number, bool is_signed = true) {
  if (is_signed && number.isSignedIntN(64)) return Term::integer(number.getSExtValue());
  const bool is_negative = is_signed && number.isNegative();
  const llvm::APInt magnitude = is_negative ? -number : number;
  return Term::from_limbs(is_negative, {magnitude.getRawData(), magnitude.getNumWords()});
}

/// The low bits of an integer, `true` or `false`.
inline std::optional<llvm::APInt> integer_bits(const Term& term, unsigned width) {
  if (term.is_symbol() && (term.name() == "true" || term.name() == "false"))
    return llvm::APInt(width, term.name() == "true" ? 1 : 0);
  if (term.is(term::Kind::integer))
    return llvm::APInt(64, static_cast<std::uint64_t>(term.as_integer()), true).sextOrTrunc(width);
  if (!term.is_integer()) return std::nullopt;
  const llvm::APInt magnitude(width, llvm::ArrayRef(term.limbs().data(), term.limbs().size()));
  return term.is_negative() ? -magnitude : magnitude;
}

/// Null if a double cannot hold it exactly.
inline Term real_term(llvm::APFloat number) {
  bool loses = false;
  number.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &loses);
  return loses ? Term() : Term::real(number.convertToDouble());
}

inline std::optional<double> real_number(const Term& term) {
  if (term.is(term::Kind::integer)) return static_cast<double>(term.as_integer());
  return term.is(term::Kind::real) ? std::optional(term.as_real()) : std::nullopt;
}

}  // namespace hoist::graph
