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
  /// The symbol with this name.
  explicit Symbol(std::string_view name);

  /// Its name, which is valid for the life of the process.
  [[nodiscard]] std::string_view name() const;
  /// Whether its name is empty.
  [[nodiscard]] constexpr bool empty() const { return id_ == first_id; }

  /// Its number. The numbers are dense, and valid in this process only.
  [[nodiscard]] constexpr std::uint32_t id() const { return id_; }
  /// The symbol whose `id` this is.
  [[nodiscard]] static constexpr Symbol from_id(std::uint32_t id) {
    Symbol symbol;
    symbol.id_ = id;
    return symbol;
  }

  /// Whether they have the same name.
  friend constexpr bool operator==(Symbol, Symbol) = default;

  /// Smaller ids stand for the kinds of node that have no symbol.
  static constexpr std::uint32_t first_id = 16;

 private:
  std::uint32_t id_ = first_id;
};

}  // namespace hoist::term

/// Lets a symbol be the key of a hash table.
template <>
struct std::hash<hoist::term::Symbol> {
  /// The symbol's id.
  std::size_t operator()(hoist::term::Symbol symbol) const noexcept { return symbol.id(); }
};
