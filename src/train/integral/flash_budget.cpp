#include "train/integral/flash_budget.h"

#include <algorithm>

#include "base/errors.h"
#include "export_c/flash.h"
#include "propose/integral/family.h"
#include "propose/integral/pool.h"

namespace haarvest {

int learners_within_flash(const TrainOptions& options) {
  constexpr const char* kPurpose = "`flash_kilobytes` is for the C detector, which";
  require_option(std::max(options.window.width, options.window.height) <= kMostWindowSide,
                 "{} takes windows up to {} on a side; give a smaller `window`", kPurpose,
                 kMostWindowSide);
  require_option(!FeaturePool(options.window, *options.features, options.haar).has_tilted(),
                 "{} has no tilted features; leave them out of `haar.shapes`", kPurpose);
  require_option(!options.custom_learner,
                 "the size of a custom learner's models is not known, so `flash_kilobytes` cannot "
                 "be met; limit their count with `learners`");
  const NodeLayout layout{traits_of(*options.features).categorical(),
                          static_cast<std::size_t>(options.learner.bins), options.haar.free_middle};
  const std::size_t nodes = (std::size_t{1} << options.learner.depth) - 1;
  const std::size_t each = nodes * node_bytes(layout) + kStageBytes;
  const std::size_t fixed = kIntegralCodeBytes + kInverseRootBytes;
  require_flash(options.flash_kilobytes, fixed + each);
  return static_cast<int>((kKilobyte * options.flash_kilobytes - fixed) / each);
}

}  // namespace haarvest
