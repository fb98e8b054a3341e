#include <hoist/lower/tensor.hpp>

std::string use(const hoist::support::SourcePtr& source) {
  return hoist::lower::format_pgm(hoist::lower::parse_csv(source));
}
