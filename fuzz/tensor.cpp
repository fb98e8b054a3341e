// Any bytes are an array, which is written and read back the same, or are refused.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include <hoist/data/png.hpp>
#include <hoist/data/tensor.hpp>
#include <hoist/support/diagnostic.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hoist;
  const std::string bytes(data, data + size);
  lower::Tensor tensor;
  try {
    tensor = bytes.starts_with('\x93')   ? lower::parse_npy("input", bytes)
             : bytes.starts_with('\x89') ? lower::parse_png("input", bytes, size % 2 == 0)
             : bytes.starts_with('P')    ? lower::parse_pgm("input", bytes)
                                         : lower::parse_csv(support::decode_source("input", bytes));
  } catch (const support::InputError&) {
    return 0;
  }
  const lower::Tensor back = lower::parse_npy("again", lower::format_npy(tensor, array::Scalar::f64));
  const auto same = [](double left, double right) {
    return left == right || (std::isnan(left) && std::isnan(right));
  };
  if (back.shape != tensor.shape || !std::ranges::equal(back.values, tensor.values, same)) std::abort();
  return 0;
}
