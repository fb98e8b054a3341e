#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>

namespace hoist {

/// The name of a rule or a strategy. Its text is interned for the life of the process, so a name is one
/// pointer and outlives what it names. Making one costs a hash lookup: do it once, not at every step.
class Name {
 public:
  Name() = default;
  /// The name with this text.
  explicit Name(std::string_view text) : entry_(text.empty() ? nullptr : intern(text)) {}

  /// Its text, which is valid for the life of the process.
  [[nodiscard]] std::string_view text() const {
    return entry_ != nullptr ? std::string_view(entry_->text) : std::string_view();
  }
  /// Whether its text is empty.
  [[nodiscard]] bool empty() const { return entry_ == nullptr; }
  /// The same for equal names, and different for others: a key for tables.
  [[nodiscard]] const void* key() const { return entry_; }
  /// Whether they have the same text. Compares one pointer.
  friend bool operator==(Name, Name) = default;

 private:
  struct Entry {
    std::string text;
    const Entry* next;
  };

  [[gnu::noinline]] static const Entry* intern(std::string_view text) {
    static std::array<std::atomic<const Entry*>, 2048> buckets{};
    auto& bucket = buckets[std::hash<std::string_view>{}(text) % buckets.size()];
    const Entry* first = bucket.load(std::memory_order_acquire);
    while (true) {
      for (const Entry* entry = first; entry != nullptr; entry = entry->next) {
        if (entry->text == text) return entry;
      }
      const Entry* added = new Entry{std::string(text), first};
      if (bucket.compare_exchange_strong(first, added, std::memory_order_acq_rel)) return added;
      delete added;
    }
  }

  const Entry* entry_ = nullptr;
};

}  // namespace hoist
