#include "hoist/rec/rec.hpp"

namespace hoist::pack::rec {

void print(const Term& term, const std::function<bool(std::string_view)>& write) {
  constexpr std::size_t piece_bytes = std::size_t{1} << 16;
  std::string piece;
  // For each open bracket, the arguments that are still to come.
  std::vector<std::span<const Term>> open{{&term, 1}};
  while (true) {
    const Term& next = open.back().front();
    open.back() = open.back().subspan(1);
    piece += next.name();
    if (next.arity() != 0) {
      piece += '(';
      open.push_back(next.children());
    } else {
      for (; open.size() > 1 && open.back().empty(); open.pop_back()) piece += ')';
      if (open.size() == 1) break;
      piece += ',';
    }
    if (piece.size() < piece_bytes) continue;
    if (!write(piece)) return;
    piece.clear();
  }
  write(piece);
}

}  // namespace hoist::pack::rec
