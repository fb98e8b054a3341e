#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hoist::pack {
class Registry;
}

namespace hoist::array {

/// What a schedule needs to know of the processor that will run its code. The code is correct on any other.
struct Target {
  /// The width of a vector in bits: 128, 256 or 512.
  int vector_bits = 128;
  /// The number of vector registers.
  std::int64_t registers = 16;
  /// The bytes of data in the first level of cache that one core can use.
  std::int64_t l1 = std::int64_t{32} << 10;
  /// The same for the second level.
  std::int64_t l2 = std::int64_t{256} << 10;
  /// The same for the third level.
  std::int64_t l3 = std::int64_t{8} << 20;
  /// The number of threads that can run at once.
  std::int64_t threads = 4;

  /// The processor that this process runs on.
  [[nodiscard]] static Target native();
  /// A list such as `avx2,l2=512K,threads=8`: perhaps one of `native`, `sse`, `neon`, `avx2` and `avx512`,
  /// and then values for any of `vectorBits`, `registers`, `l1`, `l2`, `l3` and `threads`. Without a name,
  /// it starts from this machine. Throws `support::InputError`.
  [[nodiscard]] static Target parse(std::string_view text);
  /// What the variable `HOIST_TARGET` names, or else this machine.
  [[nodiscard]] static Target from_environment();

  /// All the values, as `parse` reads them.
  [[nodiscard]] std::string to_string() const;
};

/// Makes `forTarget(s)`, `$(target(vectorBits))` and the like speak of `target`, or, with none, of
/// `Target::from_environment()`.
void set_target(pack::Registry& registry, const std::optional<Target>& target);

}  // namespace hoist::array
