#include "hoist/term/symbol.hpp"

#include <array>
#include <bit>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

namespace hoist::term {
namespace {

/// Names sit in blocks of doubling size that never move, so reading one takes no lock.
class SymbolTable {
 public:
  SymbolTable() { intern(""); }

  std::uint32_t intern(std::string_view name) {
    const std::lock_guard lock(mutex_);
    if (auto found = ids_.find(name); found != ids_.end()) return found->second;
    const std::uint32_t id = next_id_;
    std::vector<std::string>& block = blocks_[std::bit_width(id)];
    if (block.empty()) block.resize(std::bit_floor(id));
    std::string& stored = block[id - std::bit_floor(id)];
    stored = name;
    ids_.emplace(stored, id);
    ++next_id_;
    return id;
  }

  [[nodiscard]] std::string_view name(std::uint32_t id) const {
    return blocks_[std::bit_width(id)][id - std::bit_floor(id)];
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string_view, std::uint32_t> ids_;
  std::array<std::vector<std::string>, 33> blocks_;
  std::uint32_t next_id_ = Symbol::first_id;
};

SymbolTable& symbol_table() {
  // Never destroyed: statics may print terms while the process ends.
  static auto* table = new SymbolTable;
  return *table;
}

}  // namespace

Symbol::Symbol(std::string_view name) : id_(symbol_table().intern(name)) {}

std::string_view Symbol::name() const { return symbol_table().name(id_); }

}  // namespace hoist::term
