#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace hoist::term {

/// An interned name: four bytes, compared in one instruction. Names live as long as the process.
/// Interning takes a lock, so keep the symbols that a hot rule needs in statics.
class Symbol {
 public:
  /// The empty name.
  constexpr Symbol() = default;
  explicit Symbol(std::string_view name);

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] constexpr bool empty() const { return id_ == first_id; }

  /// Dense, and valid in this process only.
  [[nodiscard]] constexpr std::uint32_t id() const { return id_; }
  [[nodiscard]] static constexpr Symbol from_id(std::uint32_t id) {
    Symbol symbol;
    symbol.id_ = id;
    return symbol;
  }

  friend constexpr bool operator==(Symbol, Symbol) = default;

  /// Smaller ids stand for the kinds of node that have no symbol.
  static constexpr std::uint32_t first_id = 16;

 private:
  std::uint32_t id_ = first_id;
};

}  // namespace hoist::term

template <>
struct std::hash<hoist::term::Symbol> {
  std::size_t operator()(hoist::term::Symbol symbol) const noexcept { return symbol.id(); }
};
