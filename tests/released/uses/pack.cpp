#include <hoist/pack.hpp>
#include <hoist/pack/check.hpp>
#include <hoist/pack/document.hpp>
#include <hoist/pack/functions.hpp>
#include <hoist/pack/matcher.hpp>
#include <hoist/pack/rec.hpp>
#include <hoist/pack/sound.hpp>

void use(const hoist::pack::Library& library, const hoist::pack::Pack& pack, const hoist::pack::Rule& rule) {
  static_cast<void>(hoist::pack::check(library, pack));
  static_cast<void>(hoist::pack::check_soundness(library, pack));
  static_cast<void>(hoist::pack::document(pack));
  static_cast<void>(hoist::pack::evaluate_constant(rule.right));
  static_cast<void>(hoist::pack::rec::load(pack.source));
  hoist::pack::validate(rule);
}
